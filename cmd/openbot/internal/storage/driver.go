package storage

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

	"openbot/cmd/openbot/internal/config"
	"openbot/computers"
	"openbot/computers/drivers/docker"
	"openbot/computers/drivers/kube"
	"openbot/computers/drivers/local"
	"openbot/computers/drivers/plain"
	"openbot/db"
)

// OpenDriver opens the driver that the first start chose. Only one that opens is fixed as that choice.
func OpenDriver(ctx context.Context, s config.Settings, store *db.Store, dataDir string) (computers.Driver, error) {
	fixed, err := store.DeploymentGet(ctx)
	if db.Missing(err) {
		first := db.DeploymentFixParams{ID: uuid.NewString()}
		_, first.Driver, err = ChooseDriver(ctx, s, first.ID, dataDir)
		if err == nil {
			fixed, err = store.DeploymentFix(ctx, first)
		}
	}
	if err != nil {
		return nil, err
	}
	name := s.Driver.Name
	if name != "auto" && name != fixed.Driver {
		return nil, fmt.Errorf("COMPUTER_DRIVER is %s, but this deployment's computers are kept by the %s driver; "+
			"docs/deployment.md says how to change it", name, fixed.Driver)
	}
	s.Driver.Name = fixed.Driver
	driver, _, err := ChooseDriver(ctx, s, fixed.ID, dataDir)
	return driver, err
}

// ChooseDriver opens the driver that the settings name or, for "auto", the first that works here.
func ChooseDriver(
	ctx context.Context, s config.Settings, deployment, dataDir string,
) (_ computers.Driver, name string, err error) {
	d := s.Driver
	if err := d.Check(); err != nil {
		return nil, "", err
	}
	if d.Name == "kube" {
		driver, err := openKube(ctx, d, deployment)
		if err != nil {
			return nil, "", err
		}
		return driver, "kube", nil
	}
	if d.Name != "local" {
		driver, err := openDocker(ctx, d, deployment)
		if err == nil {
			return driver, "docker", nil
		}
		// Whoever names an engine, an image or a runtime gets that, or an error. Only Linux has the local driver.
		named := d.Name == "docker" || cmp.Or(d.Socket, d.Image, d.Runtime) != ""
		if named || runtime.GOOS != "linux" || !errors.Is(err, docker.ErrAbsent) {
			return nil, "", err
		}
	}
	if d.Runtime != "" {
		return nil, "", errors.New("COMPUTER_RUNTIME needs the docker or the kube driver, " +
			"and this deployment has the local one")
	}
	dir := filepath.Join(dataDir, "computers")
	if plain.Fits() {
		driver, err := plain.New(plain.Config{Dir: dir, Memory: d.MemoryBytes, Processes: d.Processes})
		return driver, "local", err
	}
	// In a throw-away deployment, the real one's folder is another.
	kept, _ := s.Storage.Folder()
	hidden := slices.DeleteFunc([]string{dataDir, kept, s.Agents.GrantFile},
		func(path string) bool { return path == "" })
	driver, err := local.New(local.Config{Dir: dir, Browser: s.Computers.Browser, Hide: hidden})
	if err != nil {
		return nil, "", err
	}
	return driver, "local", nil
}

func openDocker(ctx context.Context, s config.Driver, deployment string) (*docker.Driver, error) {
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

func openKube(ctx context.Context, s config.Driver, deployment string) (*kube.Driver, error) {
	klog.SetSlogLogger(slog.Default())
	// The cluster that kubectl last used is never assumed.
	cluster, err := rest.InClusterConfig()
	if s.Kubeconfig != "" {
		files := &clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(s.Kubeconfig)}
		cluster, err = clientcmd.BuildConfigFromKubeconfigGetter("", files.Load)
	}
	if err != nil {
		return nil, fmt.Errorf("the kube driver needs a server that runs in a cluster, "+
			"or a KUBECONFIG that names one: %w", err)
	}
	return kube.New(ctx, kube.Config{
		Cluster: cluster, Deployment: deployment, Namespace: s.Namespace, Image: s.Image, RuntimeClass: s.Runtime,
		StorageClass: s.StorageClass,
		VolumeBytes:  s.VolumeBytes,
		Memory:       s.MemoryBytes,
		CPUs:         s.CPUs,
		Processes:    s.Processes,
	})
}
