package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const referenceHead = `# OpenBot's settings, each with its default. None is required.
# Copy this file to .env in the folder that you start the server from, and uncomment what you change.
# Variables in the environment win over the file, and an empty one counts as unset.
`

// computerProxies have a name for each coworker, and so are no flag.
const computerProxies = `
# A proxy for computers alone. EGRESS_PROXY_<BOT_ID> sets one for a single coworker.
#EGRESS_PROXY_DEFAULT=
`

// Reference returns every setting with its help and its default, as a .env file.
func Reference() string {
	var groups []string
	sections := map[string]string{}
	for _, flag := range kong.Must(&Settings{}).Model.Flags {
		if len(flag.Envs) == 0 {
			continue
		}
		help := flag.Help
		group := flag.Group.Title
		if len(flag.Envs) > 1 {
			help += " Also " + strings.Join(flag.Envs[1:], ", ") + "."
		}
		if flag.IsSlice() {
			help += " A list, with commas."
		}
		if !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
		value := flag.Default
		if flag.IsBool() && value == "" {
			value = "false"
		}
		sections[group] += fmt.Sprintf("\n# %s\n#%s=%s\n", help, flag.Envs[0], value)
	}
	sections["Network"] += computerProxies

	text := referenceHead
	for _, group := range groups {
		text += "\n\n## " + group + "\n" + sections[group]
	}
	return text
}
