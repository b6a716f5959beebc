package tenant_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/tenant"
)

// Any text in place of one of a package's files gives a package that holds together, or mistakes that name their files.
func FuzzLoad(f *testing.F) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(sample)), func(name string) bool {
		return strings.Contains(name, "/.") || strings.HasSuffix(name, ".md")
	})
	for i, name := range names {
		f.Add(uint8(i), sample[name])
	}
	for _, text := range []string{
		"\xff\xfea\x00:\x00 \x00\x00\xd8", "%YAML 1.2\n---\n? [a]\n: !!binary /w==\n...\n---\n",
		"agents: &a [*a, {<<: *a}]", "agents:\n- id: \"\\xff\\0\"\n  ? >2-\n",
		"agents: !!seq\nb: !!map\nc: !!str\n<<: [!!null ]", "a: ${A:-${B}}\n${C}: |+\n\n",
	} {
		f.Add(uint8(0), text)
	}
	f.Fuzz(func(t *testing.T, file uint8, text string) {
		changed := files{names[int(file)%len(names)]: text}
		p, err := load(changed, map[string]string{"RISK_URL": "https://risk.example"})
		if err != nil {
			require.Equal(t, fault.Invalid, fault.CodeOf(err))
			for mistake := range strings.SplitSeq(err.Error(), "\n") {
				require.Regexp(t, `^[\w/]+\.(yaml|css)(:\d+)?: \S`, mistake)
			}
			return
		}
		require.NotEmpty(t, p.ID)
		require.NotRegexp(t, `(?i)[<\\"'@]|url\(`, p.Theme)
		stored, err := json.Marshal(p)
		require.NoError(t, err)
		require.NotRegexp(t, `\\u0000|\\ufffd`, strings.ReplaceAll(string(stored), `\\`, ""),
			"PostgreSQL takes neither NUL nor what is not UTF-8")

		var agents []string
		for _, agent := range p.Coworkers {
			require.NotContains(t, agents, agent.ID)
			require.Regexp(t, `^[\w-]{1,64}$`, agent.ID)
			require.NotEqual(t, agent.Endpoint == "", agent.SystemPrompt == "", "a coworker is remote or built in")
			for _, slug := range agent.Skills {
				require.True(t, slices.ContainsFunc(p.Skills, func(skill tenant.Skill) bool {
					return skill.Slug == slug
				}))
			}
			agents = append(agents, agent.ID)
		}
		for _, channel := range p.Channels {
			require.Subset(t, agents, channel.PermittedCoworkers)
		}
	})
}
