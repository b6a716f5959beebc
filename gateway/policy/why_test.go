package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhyGivesEachConditionsValue(t *testing.T) {
	p, err := Load([]byte(`{"mode": "enforce", "allow": ["true"], "deny": [
		"intent == 'activate' && !has(mcp.server) && (args.n > 1 || seen.hosts.exists(h, under(h, 'a.example')))",
		"count('submit', '1h') > 3"]}`))
	require.NoError(t, err)
	facts := &Facts{Intent: "activate", Seen: Seen{Hosts: []string{"b.example"}}}

	why := p.why(replayScope(facts), "")
	require.Len(t, why.Reasons, 3)
	assert.Equal(t, Part{Text: "true", Truth: True}, why.Reasons[0].Part)
	assert.Equal(t, Part{Text: "all of", Truth: Unknown, Parts: []Part{
		{Text: `intent == "activate"`, Truth: True, Values: []string{`intent is "activate"`}},
		{Text: "not", Truth: True, Parts: []Part{
			{Text: "has(mcp.server)", Truth: False, Values: []string{`mcp.server is ""`}},
		}},
		{Text: "any of", Truth: Unknown, Parts: []Part{
			{Text: "args.n > 1", Truth: Unknown},
			{
				Text: `seen.hosts.exists(h, under(h, "a.example"))`, Truth: False,
				Values: []string{`seen.hosts is ["b.example"]`},
			},
		}},
	}}, why.Reasons[1].Part)
	assert.Equal(t, Unknown, why.Reasons[2].Truth)
}

func TestAReviewerIsAskedOnlyWhenNeededAndCanOnlyAsk(t *testing.T) {
	for _, list := range []string{Allow, Deny} {
		_, err := Load([]byte(`{"mode": "enforce", "` + list + `": ["!reviewer.doubts"]}`))
		assert.ErrorContains(t, err, "Only an ask rule")
	}
	p, err := Load([]byte(`{"mode": "enforce", "allow": ["true"], "ask": ["form.submits && reviewer.doubts"]}`))
	require.NoError(t, err)
	reviews := 0
	facts := Facts{Review: func() bool {
		reviews++
		return true
	}}
	assert.Equal(t, Allow, p.Decide(t.Context(), &facts).Verdict)
	assert.Zero(t, reviews)
	facts.Form.Submits = true
	assert.Equal(t, Ask, p.Decide(t.Context(), &facts).Verdict)
}
