package examples_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples"
	"openbot/gateway/coworkers/tenant"
)

func TestEveryCoworkerIsThereWithOrWithoutAManagedAgent(t *testing.T) {
	for _, endpoint := range []string{"", "https://agent.example/run"} {
		p, err := tenant.Load(examples.Tenant(), func(string) (string, bool) { return endpoint, true })
		require.NoError(t, err)
		require.Len(t, p.Coworkers, 13)
		risk := p.Coworkers[2]
		assert.Equal(t, "risk-analyst", risk.ID)
		assert.Equal(t, endpoint, risk.Endpoint)
		assert.Equal(t, endpoint == "", risk.SystemPrompt != "")
		for _, channel := range p.Channels {
			assert.Len(t, channel.PermittedCoworkers, 1)
		}
	}
}
