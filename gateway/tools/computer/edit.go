package computer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"openbot/computers"
	"openbot/computers/shell"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/vault"
)

type editArgs struct {
	Path     string `json:"path"`
	Old      string `json:"old" jsonschema:"exact text that the file has in only one place"`
	New      string `json:"new" jsonschema:"empty to delete it"`
	Encoding string `json:"encoding,omitempty" jsonschema:"only if an error asks for it"`
}

// editFile is judged as a read too, since its answer tells what the file holds.
func (t *workspaceTools) editFile(ctx context.Context, call *gateway.Call, args editArgs) (calls.Fields, error) {
	switch {
	case args.Old == "" || len(args.Old)+len(args.New) > shell.MaxWrite:
		return nil, calls.Stopf(calls.Invalid,
			"old cannot be empty, and old and new have at most %d bytes together.", shell.MaxWrite)
	case args.Old == args.New:
		return nil, calls.Stopf(calls.Invalid, "old and new are the same, so there is nothing to change.")
	}
	session := t.sessions.Begin(call.Caller, computers.Shell)
	defer session.End()
	search := shell.Search{Text: args.Old, Encoding: args.Encoding}
	var result calls.Fields
	err := call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) (err error) {
			plan.Do = "Edit " + args.Path
			plan.Did = "Edited " + args.Path
			plan.Shows = []calls.Field{{Label: "Replace", Value: args.Old}, {Label: "With", Value: args.New}}
			if search.Place, err = session.Locate(ctx, args.Path, "write_file", plan); err != nil {
				return err
			}
			read, err := session.Locate(ctx, args.Path, "read_file", plan)
			if err == nil && read != search.Place {
				return calls.Stopf(calls.Stale, "%s is a link that has just been moved. Try again.", args.Path)
			}
			return err
		},
		Act: func(ctx context.Context) error {
			found, err := shell.Find.Call(ctx, session.Conn, search)
			if err != nil {
				return session.Explain(err, false)
			}
			match, err := onlyMatch(found.Matches, call.Secrets(), search.Path)
			if err != nil {
				return err
			}
			editing := shell.Editing{Search: search, Digest: found.Digest, Offset: match.Offset, New: args.New}
			err = session.Change(ctx, func() error {
				saved, err := shell.Edit.Call(ctx, session.Conn, editing)
				result = calls.Fields{"path": search.Path, "line": match.Line, "bytes": saved.Bytes}
				return err
			}, search.Place)
			return session.Explain(err, true)
		},
	})
	return result, err
}

// onlyMatch passes over the places that touch a stored secret. Edits could otherwise guess it, or cut it
// into pieces that are not masked.
func onlyMatch(matches []shell.Match, secrets vault.Finder, file string) (shell.Match, error) {
	more := len(matches) >= shell.MaxMatches
	matches = slices.DeleteFunc(matches, func(m shell.Match) bool {
		return secrets.ScrubPart(m.Before, m.Text, m.After) != m.Text
	})
	switch {
	case len(matches) == 1 && !more:
		return matches[0], nil
	case len(matches) == 0 && !more:
		return shell.Match{}, calls.Stopf(calls.Failed, "%s does not have that text, so nothing was changed. "+
			"Read the file, and copy old from it exactly, with its spaces.", file)
	}
	var lines []string
	for _, match := range matches {
		lines = append(lines, fmt.Sprint(match.Line))
	}
	if more {
		lines = append(lines, "perhaps more")
	}
	return shell.Match{}, calls.Stopf(calls.Failed, "%s has that text in several places (lines %s), "+
		"so nothing was changed. Add some of the text around it to old and new.", file, strings.Join(lines, ", "))
}
