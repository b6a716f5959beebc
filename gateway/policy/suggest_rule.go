package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"openbot/gateway/base/fault"
)

// SuggestRule proposes a rule for an audit row, and its list: one that allows what no rule
// allowed, and otherwise one that denies.
func (s *Service) SuggestRule(ctx context.Context, id int64) (list string, rule Rule, err error) {
	row, err := s.audit.Get(ctx, id)
	if err == nil && row.DecisionID != 0 {
		row, err = s.audit.Get(ctx, row.DecisionID)
	}
	if err != nil {
		return "", Rule{}, err
	}
	var was recorded
	if json.Unmarshal(row.Payload, &was) != nil || len(was.Facts) == 0 {
		was.Facts = []Facts{
			{Tool: row.Tool, Coworker: row.CoworkerID, Actor: Actor{ID: row.ActorID}, Page: Page{Host: row.Host}},
		}
	}
	// The last effect matters most: the form that is sent, not the typing before it.
	clauses, subject := describe(was.Facts[len(was.Facts)-1])
	when, err := Names(nil).Build(clauses, true)
	if err != nil {
		return "", Rule{}, fault.New(fault.Invalid,
			"That row is not about an action, a host, a coworker or a person, so no rule can match it.")
	}
	list, verb := Deny, "Refuse "
	if was.Decision.Source == ByDefault {
		list = Allow
		verb = "Allow "
	}
	return list, Rule{Name: clip(verb+subject, maxName-1), When: when}, nil
}

var intentVerbs = map[string]string{
	"list_routines": "listing routines", "write_routine": "making routines",
	"delete_routine": "deleting routines", "handoff": "handing work",
	"playbook": "starting playbooks", "read_setup": "reading skills and coworkers",
	"write_setup": "saving skills and coworkers",
	"navigate":    "opening", "read": "reading", "activate": "pressing", "type": "typing into", "upload": "uploading",
	"list_files": "listing", "read_file": "reading", "write_file": "writing", "run_command": "running",
	"sign_in": "signing in", "read_tool": "calling", "write_tool": "calling",
	"read_knowledge": "reading knowledge", "remember": "remembering",
	"recall": "recalling", "forget": "forgetting", "show": "showing",
}

// describe returns the clauses that pick out actions like this one, and words for them.
func describe(f Facts) (clauses []Clause, subject string) {
	words := []string{intentVerbs[f.Intent]}
	add := func(field, test, value, said string) {
		if value != "" {
			clauses = append(clauses, Clause{field, test, value})
			words = append(words, said)
		}
	}
	switch programs := Programs(f.Command); {
	case f.Handoff != "":
		add("handoff.to", "is", f.Handoff, "to "+f.Handoff)
	case f.MCP.Server != "":
		add("mcp.tool", "is", f.MCP.Tool, f.MCP.Tool)
		add("mcp.server", "is", f.MCP.Server, "of "+f.MCP.Server)
	case f.Form.Submits:
		words = nil
		add("form.submits", "is", "true", "sending forms")
	case len(programs) > 0:
		program := programs[max(slices.IndexFunc(programs, isMainProgram), 0)]
		add("shell.programs", "contains", program, program)
	case f.Intent == "":
		add("tool.name", "is", f.Tool, f.Tool)
	case f.Intent != "navigate":
		add("intent", "is", f.Intent, "")
		add("file.path", "is", f.File.Path, f.File.Path)
		add("element.name", "is", f.Element.Name, "“"+clip(f.Element.Name, 40)+"”")
	}
	if site, err := siteAt("http://" + f.Page.Host); err == nil {
		said := "on " + site
		if f.Intent == "navigate" || f.Intent == "" {
			said = site
		}
		add("page.host", "is under", "http://"+site, said)
	}
	if clauses == nil && f.Coworker != "" {
		add("bot.id", "is", f.Coworker, "all that "+f.Coworker+" does")
	} else if clauses == nil {
		add("actor.id", "is", f.Actor.ID, "all that is done for "+cmp.Or(f.Actor.Email, f.Actor.ID))
	}
	return clauses, strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// isMainProgram reports whether a program does more than lead up to another.
func isMainProgram(program string) bool {
	_, launches := launchers[program]
	return !launches && program != "cd" && !slices.Contains(shells, program)
}
