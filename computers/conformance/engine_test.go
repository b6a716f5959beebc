//go:build containers

package conformance

import (
	"fmt"
	"io"
	"testing"

	"github.com/docker/docker/client"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	driver "openbot/computers/drivers/docker"
)

func engineConfig(t *testing.T) driver.Config {
	engine, err := client.NewClientWithOpts(client.FromEnv, client.WithAPIVersionNegotiation(),
		client.WithHost(docker(t, "context", "inspect", "-f", "{{.Endpoints.docker.Host}}")))
	require.NoError(t, err)
	return driver.Config{Engine: engine, Deployment: uuid.NewString(), Namespace: newName(t), Image: image, Memory: 256 << 20, CPUs: 0.5, Processes: 300}
}

func newDriver(t *testing.T, config driver.Config) *driver.Driver {
	d, err := driver.New(t.Context(), config)
	require.NoError(t, err)
	return d
}

func TestEnginePacksAVolumeIntoAnother(t *testing.T) {
	packsIntoAnother(t, newDriver(t, engineConfig(t)), newDriver(t, engineConfig(t)))
}

func TestEngineLacksTheRuntimeOrTheImage(t *testing.T) {
	config := engineConfig(t)
	config.Runtime = "absent"
	_, err := driver.New(t.Context(), config)
	assert.ErrorContains(t, err, "COMPUTER_RUNTIME")
	assert.NotErrorIs(t, err, driver.ErrAbsent, "nothing else may be used in its place")
	config.Image = config.Namespace
	_, err = driver.New(t.Context(), config)
	assert.ErrorIs(t, err, driver.ErrAbsent)
}

func TestEngineConfinesAContainerAndSaysWhyItEnded(t *testing.T) {
	config := engineConfig(t)
	d := newDriver(t, config)
	assert.Equal(t, "1000\nlo\nCapEff:\t0000000000000000\nCapBnd:\t0000000000000000\nNoNewPrivs:\t1\n",
		runOnce(t, d, `id -u; grep -l 0x9 /sys/class/net/*/flags | cut -d/ -f5; grep -E 'Cap(Eff|Bnd)|NoNewPrivs' /proc/self/status`))

	assert.Contains(t, runOnce(t, d, "fallocate -l 1M file"), "not supported", "the filter of every compartment holds here too")

	c, err := d.Start(t.Context(), computers.Spec{Key: key, Part: computers.Shell})
	require.NoError(t, err)
	id := docker(t, "ps", "-q", "-f", "name="+config.Namespace)
	assert.Equal(t, fmt.Sprint("none true ", 256<<20, " 500000000 300 none"), docker(t, "inspect", "-f",
		"{{with .HostConfig}}{{.NetworkMode}} {{.ReadonlyRootfs}} {{.Memory}} {{.NanoCPUs}} {{.PidsLimit}} {{.LogConfig.Type}}{{end}}", id))
	docker(t, "kill", id)
	_, _ = io.Copy(io.Discard, c)
	require.NoError(t, c.Close())
	assert.Equal(t, "it exited with status 137", c.Cause())
}

func TestEngineUsesANewImageOnTheOldVolume(t *testing.T) {
	config := engineConfig(t)
	config.Image = config.Namespace
	docker(t, "tag", image, config.Image)
	d := newDriver(t, config)
	runOnce(t, d, "echo kept >note")

	old := docker(t, "create", "--name", config.Namespace, "--network", "none", image)
	docker(t, "cp", "doc.go", old+":/opt/new")
	docker(t, "commit", old, config.Image)
	defer docker(t, "rmi", config.Image)
	assert.Equal(t, "kept\n/opt/new\n", runOnce(t, d, "cat note; ls /opt/new"))
}

func TestEngineLeavesWhatIsForeignAlone(t *testing.T) {
	config := engineConfig(t)
	first := newDriver(t, config)
	runOnce(t, first, "echo kept >note")
	unstarted := func(deployment string) string {
		return docker(t, "create", "--name", config.Namespace+deployment, "--label", "openbot.deployment="+deployment, "--network", "none", image)
	}
	foreign := unstarted(config.Deployment)

	// Only the start of an id is in a name, so this deployment wants the first one's names.
	config.Deployment += "-twin"
	docker(t, "run", "--name", config.Namespace+config.Deployment, "--label", "openbot.deployment="+config.Deployment, "--network", "none", "--entrypoint", "true", image)
	twin := newDriver(t, config)
	assert.Equal(t, foreign, docker(t, "ps", "-aq", "--no-trunc", "-f", "name="+config.Namespace))
	_, err := twin.Start(t.Context(), computers.Spec{Key: key, Part: computers.Shell})
	assert.ErrorContains(t, err, "did not make")
	assert.ErrorContains(t, twin.Wipe(t.Context(), key, computers.Shell), "did not make")
	stored, err := twin.List(t.Context())
	require.NoError(t, err)
	assert.Empty(t, stored)
	assert.Equal(t, "kept\n", runOnce(t, first, "cat note"))
}
