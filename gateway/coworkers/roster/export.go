package roster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"openbot/db"
)

// Export writes a coworker as a file for a tenant package's agents folder. It holds no key.
func (r *Roster) Export(ctx context.Context, reader db.Person, coworker db.Coworker) ([]byte, error) {
	d, err := r.DraftOf(ctx, reader, coworker)
	if err != nil {
		return nil, err
	}
	packaged, err := r.store.CoworkerPackagedSkills(ctx, coworker.ID)
	return export(coworker, d, packaged), err
}

func export(coworker db.Coworker, d Draft, packaged []string) []byte {
	var file []byte
	// A package replaces ${NAME} before it parses, so that is spelt with an escape.
	quote := func(text string) string { return strings.ReplaceAll(strconv.Quote(text), "${", `\u0024{`) }
	field := func(key, text string) {
		if text != "" {
			file = fmt.Appendf(file, "%s: %s\n", key, quote(text))
		}
	}
	field("id", strings.Replace(coworker.ID, "agent_", "coworker_", 1)) // the original keeps its own
	field("name", d.Name)
	field("title", d.Title)
	field("role_description", d.RoleDescription)
	field("avatar_seed", coworker.AvatarSeed)
	field("type", d.Type)
	if d.Type == BuiltIn {
		d.SystemPrompt = cmp.Or(d.SystemPrompt, d.RoleDescription) // a package requires one
	}
	field("system_prompt", d.SystemPrompt)
	switch {
	case d.Type == BuiltIn:
	case d.Endpoint == "":
		file = append(file, "endpoint: ${MANAGED_AGENT_AG_UI_URL}\n"...)
	case d.Endpoint == coworker.Endpoint:
		field("endpoint", d.Endpoint)
	default:
		file = append(file, "endpoint: ${COWORKER_ENDPOINT}\n"...)
	}
	field("model", d.Model)
	if !coworker.Public {
		file = append(file, "visibility: private # for administrators only\n"...)
	}
	if coworker.SharedComputer {
		field("computer", "shared")
	}
	if coworker.FullBrowser {
		field("browser", "full")
	}
	list := func(key string, names []string) {
		if len(names) > 0 {
			file = fmt.Appendf(file, "%s: [\"%s\"]\n", key, strings.Join(names, `", "`))
		}
	}
	list("withheld_tools", d.Withheld)
	list("skills", packaged)
	others := slices.DeleteFunc(d.Skills, func(slug string) bool { return slices.Contains(packaged, slug) })
	list("# Add these to skills.yaml, and then to skills", others)
	if coworker.AuthHeader != "" {
		file = append(file, "# Its agent needs a header with a key, which a package cannot hold.\n"...)
	}
	return file
}
