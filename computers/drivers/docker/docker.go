// Package docker runs each compartment as a container with no network, no capabilities,
// an ordinary user and limits, and keeps its lasting folder in a volume. A container lasts
// for one run, so every start uses the current image. It uses only the Engine API, and
// touches only what is labelled with its own deployment.
package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/volume"
	"github.com/docker/docker/client"

	"openbot/computers"
)

const (
	deploymentLabel = "openbot.deployment"
	coworkerLabel   = "openbot.bot"
	personLabel     = "openbot.person"
	partLabel       = "openbot.part"
)

var (
	homes = map[computers.Part]string{computers.Browser: "/profile", computers.Shell: "/workspace"}
	// The shell reaps for itself. An init above it would hold the link where a command could open it.
	entrypoints = map[computers.Part][]string{
		computers.Browser: {"tini", "--", computers.Program},
		computers.Shell:   {computers.Program},
	}
	validName   = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_.-]{0,62}$`)
	containerID = regexp.MustCompile(`/containers/([0-9a-f]{64})/hostname /etc/hostname `)
)

// ErrAbsent means that no engine answers, or that it does not have the image.
var ErrAbsent = errors.New("the docker driver cannot be used")

// Config is what a Driver needs. The limits are those of each compartment.
type Config struct {
	Engine     *client.Client
	Deployment string
	Namespace  string // the start of every name
	Image      string // by default the image that the server runs in, or else "openbot"
	Runtime    string // by default the engine's
	Memory     int64
	CPUs       float64
	Processes  int64
}

// Driver is a computers.Driver on a Docker engine.
type Driver struct {
	config Config
	engine *client.Client
	// measuring is held while the engine measures volumes, which older ones do for one caller at a time.
	measuring sync.Mutex
}

// New checks the engine, the image and the runtime, and removes the containers that a crash left behind.
func New(ctx context.Context, config Config) (*Driver, error) {
	d := &Driver{engine: config.Engine}
	if !validName.MatchString(config.Namespace) {
		return nil, errors.New("COMPUTER_NAMESPACE must be up to 63 letters, digits, dots, hyphens and underscores")
	}
	info, err := d.engine.Info(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: install and start Docker (on macOS, Docker Desktop), "+
			"mount its socket or set DOCKER_SOCKET (%w)", ErrAbsent, err)
	}
	if config.Image == "" {
		config.Image = cmp.Or(d.ownImage(ctx), "openbot")
	}
	if _, err := d.engine.ImageInspect(ctx, config.Image); err != nil {
		return nil, fmt.Errorf("%w: run `docker build -t %s .` in OpenBot's source or unpacked archive, "+
			"or set COMPUTER_IMAGE (%w)", ErrAbsent, config.Image, err)
	}
	config.Runtime = cmp.Or(config.Runtime, info.DefaultRuntime)
	if _, ok := info.Runtimes[config.Runtime]; !ok {
		return nil, fmt.Errorf("COMPUTER_RUNTIME is %q, but the Docker engine has no such runtime", config.Runtime)
	}
	if !info.MemoryLimit || !info.CPUCfsQuota || !info.PidsLimit {
		slog.Warn("this Docker engine cannot enforce every limit on a computer", "memory", info.MemoryLimit, "cpu",
			info.CPUCfsQuota, "processes", info.PidsLimit)
	}
	config.CPUs = min(config.CPUs, float64(info.NCPU))
	if !info.CPUCfsQuota {
		config.CPUs = 0
	}
	d.config = config
	if err := d.checkNamespace(ctx); err != nil {
		return nil, err
	}

	idle := d.labelFilter(filters.Arg("status", "created"), filters.Arg("status", "exited"),
		filters.Arg("status", "dead"))
	left, err := d.engine.ContainerList(ctx, container.ListOptions{All: true, Filters: idle})
	for _, c := range left {
		// Another replica may be starting one that was created just now.
		if c.State != container.StateCreated || time.Since(time.Unix(c.Created, 0)) > engineTimeout {
			err = errors.Join(err, d.remove(ctx, c.ID))
		}
	}
	return d, err
}

// checkNamespace refuses a namespace other than that of the deployment's volumes, which backups and erasure would then
// miss.
func (d *Driver) checkNamespace(ctx context.Context) error {
	found, err := d.engine.VolumeList(ctx, volume.ListOptions{Filters: d.labelFilter()})
	for _, v := range found.Volumes {
		key := computers.Key{Coworker: v.Labels[coworkerLabel], Person: v.Labels[personLabel]}
		if name := d.name(key, computers.Part(v.Labels[partLabel])); name != v.Name {
			was := strings.TrimSuffix(v.Name, strings.TrimPrefix(name, d.config.Namespace))
			return fmt.Errorf("COMPUTER_NAMESPACE is %s, but this deployment's volumes are under %s: set that, "+
				"or remove the volumes labelled %s=%s",
				d.config.Namespace, was, deploymentLabel, d.config.Deployment)
		}
	}
	return err
}

// ownImage is the image of the container that this process runs in, if the engine runs that.
func (d *Driver) ownImage(ctx context.Context) string {
	mounts, _ := os.ReadFile("/proc/self/mountinfo")
	if match := containerID.FindSubmatch(mounts); match != nil {
		if self, err := d.engine.ContainerInspect(ctx, string(match[1])); err == nil {
			return self.Image
		}
	}
	return ""
}

// Site is the engine, which has the volumes.
func (d *Driver) Site(ctx context.Context) (string, error) {
	info, err := d.engine.Info(ctx)
	return info.ID, err
}

// Isolation names the confinement.
func (d *Driver) Isolation() string {
	if d.config.Runtime == "runsc" {
		return "gVisor container"
	}
	return "Docker container (" + d.config.Runtime + ")"
}

// Start makes a container on the compartment's volume, and attaches to it.
func (d *Driver) Start(ctx context.Context, spec computers.Spec) (computers.Compartment, error) {
	// A request that is cut off may still be carried out, and would leave a container behind.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
	defer cancel()
	config, err := d.prepare(ctx, spec)
	if err != nil {
		return nil, err
	}
	name := d.name(spec.Key, spec.Part)
	if err := d.evict(ctx, name); err != nil {
		return nil, err
	}
	c, err := d.launch(ctx, spec, config, name)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// prepare makes the compartment's volume if it is missing, and describes a container for it.
func (d *Driver) prepare(ctx context.Context, spec computers.Spec) (*container.Config, error) {
	name := d.name(spec.Key, spec.Part)
	labels := map[string]string{
		deploymentLabel: d.config.Deployment,
		coworkerLabel:   spec.Key.Coworker,
		personLabel:     spec.Key.Person,
		partLabel:       string(spec.Part),
	}
	home, err := d.engine.VolumeCreate(ctx, volume.CreateOptions{Name: name, Labels: labels})
	if err != nil {
		return nil, err
	}
	if err := d.checkOurs(name, home.Labels); err != nil {
		return nil, err
	}
	return &container.Config{
		Image: d.config.Image, Labels: labels, User: "1000:1000", Hostname: "computer",
		Entrypoint:  entrypoints[spec.Part],
		Cmd:         []string{string(spec.Part), "--home", homes[spec.Part]},
		Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
		// Stdin closes when the server's connection does, for whatever reason, and that ends the compartment.
		OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
	}, nil
}

func (d *Driver) hostConfig(volume, home string) *container.HostConfig {
	return &container.HostConfig{
		NetworkMode:    "none",
		IpcMode:        container.IPCModePrivate,
		CapDrop:        []string{"ALL"},
		SecurityOpt:    []string{"no-new-privileges"},
		ReadonlyRootfs: true,
		Runtime:        d.config.Runtime,
		AutoRemove:     true,
		LogConfig:      container.LogConfig{Type: "none"}, // Stdout is the link, and carries secrets.
		Mounts:         []mount.Mount{{Type: mount.TypeVolume, Source: volume, Target: home}},
		Tmpfs:          map[string]string{"/tmp": fmt.Sprintf("exec,mode=1777,size=%d", d.config.Memory/2)},
		Resources: container.Resources{
			Memory:     d.config.Memory,
			MemorySwap: d.config.Memory,
			NanoCPUs:   int64(d.config.CPUs * 1e9),
			PidsLimit:  &d.config.Processes,
		},
	}
}

// List finds and measures this deployment's volumes.
func (d *Driver) List(ctx context.Context) (stored []computers.Stored, err error) {
	d.measuring.Lock()
	defer d.measuring.Unlock()
	usage, err := d.engine.DiskUsage(ctx, types.DiskUsageOptions{Types: []types.DiskUsageObject{types.VolumeObject}})
	for _, v := range usage.Volumes {
		if v.Labels[deploymentLabel] != d.config.Deployment {
			continue
		}
		s := computers.Stored{
			Key:  computers.Key{Coworker: v.Labels[coworkerLabel], Person: v.Labels[personLabel]},
			Part: computers.Part(v.Labels[partLabel]),
		}
		if v.UsageData != nil {
			s.Bytes = max(v.UsageData.Size, 0)
		}
		stored = append(stored, s)
	}
	return stored, err
}

// Wipe removes a compartment's volume.
func (d *Driver) Wipe(ctx context.Context, key computers.Key, part computers.Part) error {
	name := d.name(key, part)
	home, err := d.engine.VolumeInspect(ctx, name)
	if err != nil {
		return unlessMissing(err)
	}
	if err := d.checkOurs(name, home.Labels); err != nil {
		return err
	}
	if err := d.evict(ctx, name); err != nil {
		return err
	}
	return d.engine.VolumeRemove(ctx, name, false)
}

// evict ends the container of a killed server, which may still be saving its cookies.
func (d *Driver) evict(ctx context.Context, name string) error {
	old, err := d.engine.ContainerInspect(ctx, name)
	if err != nil {
		return unlessMissing(err)
	}
	if err := d.checkOurs(name, old.Config.Labels); err != nil {
		return err
	}
	grace := int(computers.Grace.Seconds())
	_ = d.engine.ContainerStop(ctx, old.ID, container.StopOptions{Timeout: &grace}) // Removal kills it otherwise.
	return d.remove(ctx, old.ID)
}

// remove kills a container and returns when it is gone.
func (d *Driver) remove(ctx context.Context, id string) error {
	err := d.engine.ContainerRemove(ctx, id, container.RemoveOptions{Force: true})
	if cerrdefs.IsConflict(err) { // The engine is removing it already.
		removed, failed := d.engine.ContainerWait(ctx, id, container.WaitConditionRemoved)
		select {
		case <-removed:
			return nil
		case err = <-failed:
		}
	}
	return unlessMissing(err)
}

// name is that of a compartment's container, and of its volume.
func (d *Driver) name(key computers.Key, part computers.Part) string {
	return fmt.Sprintf("%s-%.8s-%s-%s", d.config.Namespace, d.config.Deployment, key.ID(), part)
}

func (d *Driver) labelFilter(also ...filters.KeyValuePair) filters.Args {
	return filters.NewArgs(append(also, filters.Arg("label", deploymentLabel+"="+d.config.Deployment))...)
}

func (d *Driver) checkOurs(name string, labels map[string]string) error {
	if labels[deploymentLabel] != d.config.Deployment {
		return fmt.Errorf("the name %s is taken by something that this deployment did not make", name)
	}
	return nil
}

func unlessMissing(err error) error {
	if cerrdefs.IsNotFound(err) {
		return nil
	}
	return err
}
