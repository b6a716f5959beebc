package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/docker/docker/client"
	"github.com/google/uuid"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"openbot/computers"
	"openbot/computers/drivers/docker"
	"openbot/computers/drivers/kube"
	"openbot/computers/drivers/local"
	"openbot/computers/drivers/plain"
	"openbot/db"
)

type driverSettings struct {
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

func (s driverSettings) check() error {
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

// openDriver opens the driver that the first start chose. Only one that opens is fixed as that choice.
func openDriver(ctx context.Context, s settings, store *db.Store, dataDir string) (computers.Driver, error) {
	fixed, err := store.DeploymentGet(ctx)
	if db.Missing(err) {
		first := db.DeploymentFixParams{ID: uuid.NewString()}
		if _, first.Driver, err = chooseDriver(ctx, s, first.ID, dataDir); err == nil {
			fixed, err = store.DeploymentFix(ctx, first)
		}
	}
	if err != nil {
		return nil, err
	}
	name := s.Driver.Name
	if name != "auto" && name != fixed.Driver {
		return nil, fmt.Errorf("COMPUTER_DRIVER is %s, but this deployment's computers are kept by the %s driver; docs/deployment.md says how to change it", name, fixed.Driver)
	}
	s.Driver.Name = fixed.Driver
	driver, _, err := chooseDriver(ctx, s, fixed.ID, dataDir)
	return driver, err
}

// trialDriver is the driver that a first start would choose, for a deployment that is not kept.
// Its id never changes, so that one trial clears away what another has left.
func trialDriver(ctx context.Context, s settings, dataDir string) (computers.Driver, error) {
	driver, _, err := chooseDriver(ctx, s, "trial", dataDir)
	return driver, err
}

func chooseDriver(ctx context.Context, s settings, deployment, dataDir string) (_ computers.Driver, name string, err error) {
	d := s.Driver
	if err := d.check(); err != nil {
		return nil, "", err
	}
	if d.Name == "kube" {
		driver, err := d.kube(ctx, deployment)
		if err != nil {
			return nil, "", err
		}
		return driver, "kube", nil
	}
	if d.Name != "local" {
		driver, err := d.docker(ctx, deployment)
		if err == nil {
			return driver, "docker", nil
		}
		// Whoever names an engine, an image or a runtime gets that, or an error. Only Linux has the local driver.
		if d.Name == "docker" || runtime.GOOS != "linux" || !errors.Is(err, docker.ErrAbsent) || cmp.Or(d.Socket, d.Image, d.Runtime) != "" {
			return nil, "", err
		}
	}
	if d.Runtime != "" {
		return nil, "", errors.New("COMPUTER_RUNTIME needs the docker or the kube driver, and this deployment has the local one")
	}
	dir := filepath.Join(dataDir, "computers")
	if plain.Fits() {
		driver, err := plain.New(plain.Config{Dir: dir, Memory: d.MemoryBytes, Processes: d.Processes})
		return driver, "local", err
	}
	// In a throw-away deployment, the real one's folder is another.
	kept, _ := s.Storage.folder()
	driver, err := local.New(local.Config{Dir: dir, Browser: s.Computers.Browser, Hide: slices.DeleteFunc([]string{dataDir, kept, s.Agents.GrantFile}, func(path string) bool { return path == "" })})
	if err != nil {
		return nil, "", err
	}
	return driver, "local", nil
}

func (s driverSettings) docker(ctx context.Context, deployment string) (*docker.Driver, error) {
	options := []client.Opt{client.FromEnv, client.WithAPIVersionNegotiation()}
	if strings.Contains(s.Socket, "://") {
		options = append(options, client.WithHost(s.Socket))
	} else if s.Socket != "" {
		options = append(options, client.WithHost("unix://"+s.Socket))
	}
	engine, err := client.NewClientWithOpts(options...)
	if err != nil {
		return nil, fmt.Errorf("DOCKER_SOCKET or DOCKER_HOST: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	return docker.New(ctx, docker.Config{
		Engine: engine, Deployment: deployment, Namespace: s.Namespace, Image: s.Image, Runtime: s.Runtime,
		Memory: s.MemoryBytes, CPUs: s.CPUs, Processes: s.Processes,
	})
}

func (s driverSettings) kube(ctx context.Context, deployment string) (*kube.Driver, error) {
	klog.SetSlogLogger(slog.Default())
	// The cluster that kubectl last used is never assumed.
	cluster, err := rest.InClusterConfig()
	if s.Kubeconfig != "" {
		files := &clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(s.Kubeconfig)}
		cluster, err = clientcmd.BuildConfigFromKubeconfigGetter("", files.Load)
	}
	if err != nil {
		return nil, fmt.Errorf("the kube driver needs a server that runs in a cluster, or a KUBECONFIG that names one: %w", err)
	}
	return kube.New(ctx, kube.Config{
		Cluster: cluster, Deployment: deployment, Namespace: s.Namespace, Image: s.Image, RuntimeClass: s.Runtime,
		StorageClass: s.StorageClass, VolumeBytes: s.VolumeBytes, Memory: s.MemoryBytes, CPUs: s.CPUs, Processes: s.Processes,
	})
}
