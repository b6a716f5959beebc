package docker

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"testing"

	"github.com/docker/docker/api/types/volume"
	"github.com/docker/docker/client"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
)

func TestANewNamespaceDoesNotStrandTheOldVolumes(t *testing.T) {
	key := computers.Key{Coworker: "clerk", Person: "ann"}
	old := &volume.Volume{Name: "old-12345678-" + key.ID() + "-shell", Labels: map[string]string{coworkerLabel: key.Coworker, personLabel: key.Person, partLabel: "shell"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "volumes", path.Base(r.URL.Path))
		assert.Contains(t, r.FormValue("filters"), deploymentLabel+"=123456789")
		_ = json.NewEncoder(w).Encode(volume.ListResponse{Volumes: []*volume.Volume{old}})
	}))
	defer server.Close()
	engine, err := client.NewClientWithOpts(client.WithHost("tcp://" + server.Listener.Addr().String()))
	require.NoError(t, err)
	d := &Driver{engine: engine, config: Config{Deployment: "123456789", Namespace: "old"}}
	assert.NoError(t, d.checkNamespace(t.Context()))
	d.config.Namespace = "new"
	assert.ErrorContains(t, d.checkNamespace(t.Context()), "volumes are under old:")
}
