package config

import (
	"errors"
	"fmt"
	"slices"
)

// Driver says what runs the computers.
type Driver struct {
	Name        string  `name:"computer-driver" env:"COMPUTER_DRIVER" default:"auto" help:"auto, local, docker or kube. It is fixed at first start."`
	Socket      string  `name:"docker-socket" env:"DOCKER_SOCKET" help:"The Docker engine. DOCKER_HOST or the usual socket by default."`
	Image       string  `name:"computer-image" env:"COMPUTER_IMAGE" help:"The computers' image. With Docker, the server's own, or else openbot, by default."`
	Runtime     string  `name:"computer-runtime" env:"COMPUTER_RUNTIME" help:"The containers' runtime, such as runsc for gVisor, or the pods' runtime class."`
	Namespace   string  `name:"computer-namespace" env:"COMPUTER_NAMESPACE" default:"openbot" help:"What the names of containers and volumes begin with, or the pods' namespace."`
	MemoryBytes int64   `name:"computer-memory-bytes" env:"COMPUTER_MEMORY_BYTES" default:"2147483648" help:"The memory of a browser or a shell, in a container."`
	CPUs        float64 `name:"computer-cpus" env:"COMPUTER_CPUS" default:"2" help:"Its cores, with the docker and kube drivers."`
	Processes   int64   `name:"computer-processes" env:"COMPUTER_PROCESSES" default:"1024" help:"Its processes and threads, in a container."`

	Kubeconfig   string `env:"KUBECONFIG" help:"The kube driver's cluster. The one that the server runs in by default."`
	StorageClass string `name:"computer-storage-class" env:"COMPUTER_STORAGE_CLASS" help:"The class of its volume claims. The cluster's by default."`
	VolumeBytes  int64  `name:"computer-volume-bytes" env:"COMPUTER_VOLUME_BYTES" default:"6442450944" help:"The size of a new claim."`
}

// Check reports the first setting that is out of range.
func (s Driver) Check() error {
	switch {
	case !slices.Contains([]string{"auto", "local", "docker", "kube"}, s.Name):
		return fmt.Errorf("COMPUTER_DRIVER is %q, but must be auto, local, docker or kube", s.Name)
	case s.MemoryBytes < 128<<20:
		return errors.New("COMPUTER_MEMORY_BYTES is in bytes, and must be at least 134217728")
	case !(s.CPUs >= 0.1):
		return errors.New("COMPUTER_CPUS must be at least 0.1")
	case s.Processes < 256:
		return errors.New("COMPUTER_PROCESSES counts threads too, and must be at least 256")
	case s.VolumeBytes < 128<<20:
		return errors.New("COMPUTER_VOLUME_BYTES is in bytes, and must be at least 134217728")
	}
	return nil
}
