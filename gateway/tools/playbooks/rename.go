package playbooks

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/base/edits"
)

// prepareReplace locks and checks the stored playbook that p replaces, and carries new names into its batches
// and routines. A renamed parameter keeps its default unless it is among the given ones.
func prepareReplace(ctx context.Context, q *db.Queries, person string, p *Playbook, given map[string]string) error {
	old, err := lockPlaybook(ctx, q, person, p.ID)
	if err != nil {
		return err
	}
	if err := edits.Check(p.Version, p.fields(), old.fields()); err != nil {
		return err
	}
	names := renames(old.Recipe, p.Recipe)
	for _, was := range old.Parameters {
		i := slices.IndexFunc(p.Parameters, func(now Parameter) bool { return now.Name == names[was.Name] })
		if _, set := given[names[was.Name]]; i >= 0 && !set {
			p.Parameters[i].Default = was.Default
		}
	}
	if len(names) > 0 {
		if err := q.BatchRowsRename(ctx, db.BatchRowsRenameParams{PlaybookID: p.ID, Names: encode(names)}); err != nil {
			return err
		}
	}
	routines, err := q.RoutineList(ctx, person)
	if err != nil {
		return err
	}
	for _, r := range routines {
		instruction := renamedIn(r.Instruction, old, slugify(p.Name, "-"), names)
		if instruction == r.Instruction {
			continue
		}
		params := db.RoutineSetInstructionParams{ID: r.ID, Instruction: instruction}
		if err := q.RoutineSetInstruction(ctx, params); err != nil {
			return err
		}
	}
	return nil
}

// lockPlaybook locks a playbook and its batches, so that no row begins while they change.
func lockPlaybook(ctx context.Context, q *db.Queries, person, id string) (Playbook, error) {
	row, err := q.PlaybookHold(ctx, db.PlaybookHoldParams{ID: id, PersonID: person})
	if db.Missing(err) {
		return Playbook{}, errMissing
	} else if err != nil {
		return Playbook{}, err
	}
	if err := q.BatchesHold(ctx, id); err != nil {
		return Playbook{}, err
	}
	return playbookOf(row)
}

// shape is the step without the names of its parameters.
func (s Step) shape() Step {
	for _, text := range s.texts() {
		*text = placeholder.ReplaceAllString(*text, "{{}}")
	}
	return s
}

func sameShape(a, b Step) bool { return a.shape() == b.shape() }

// renames maps each removed parameter to the new one that has its place in the same step.
// Otherwise a single removed parameter maps to a single added one, if they have the same use.
func renames(old, now Recipe) map[string]string {
	removed := namesOnlyIn(old, now)
	added := namesOnlyIn(now, old)
	names := map[string]string{}
	for _, before := range old.Steps {
		for _, after := range now.Steps {
			if !sameShape(before, after) {
				continue
			}
			was := before.parameters()
			is := after.parameters()
			for i := range min(len(was), len(is)) {
				from := slices.Index(removed, was[i])
				to := slices.Index(added, is[i])
				if from >= 0 && to >= 0 {
					names[was[i]] = is[i]
					removed = slices.Delete(removed, from, from+1)
					added = slices.Delete(added, to, to+1)
				}
			}
		}
	}
	if len(removed) == 1 && len(added) == 1 && sameUse(old, now, removed[0], added[0]) {
		names[removed[0]] = added[0]
	}
	return names
}

// sameUse reports whether two parameters are first used on one control, or by one kind of step that has none.
func sameUse(old, now Recipe, was, is string) bool {
	firstUse := func(r Recipe, name string) Step {
		i := slices.IndexFunc(r.Steps, func(s Step) bool { return slices.Contains(s.parameters(), name) })
		return r.Steps[i].shape()
	}
	a := firstUse(old, was)
	b := firstUse(now, is)
	return a.Name == b.Name && (a.Name != "" || a.Do == b.Do)
}

func namesOnlyIn(r, other Recipe) (names []string) {
	others := Recipe{Parameters: other.Used()}.values()
	for _, p := range r.Used() {
		if _, shared := others[p.Name]; !shared {
			names = append(names, p.Name)
		}
	}
	return names
}

// parameters are the names that the step uses, in their order.
func (s Step) parameters() (names []string) {
	for _, text := range s.texts() {
		for _, match := range placeholder.FindAllStringSubmatch(*text, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

var playMention = regexp.MustCompile(`(?i)/play\s+([\p{L}\p{M}\p{N}-]+)`)

// renamedIn rewrites each /play of a playbook in an instruction, with its new slug and its parameters' new names.
func renamedIn(instruction string, old Playbook, slug string, names map[string]string) string {
	var out strings.Builder
	for rest := instruction; ; {
		at := playMention.FindStringSubmatchIndex(rest)
		if at == nil {
			return out.String() + rest
		}
		named := rest[at[2]:at[3]]
		ours := named == old.ID || strings.ToLower(named) == old.Slug
		if ours && named != old.ID && slug != old.Slug {
			named = slug
		}
		out.WriteString(rest[:at[2]] + named)
		rest = rest[at[3]:]
		for ours {
			match := assignment.FindStringSubmatch(rest)
			if match == nil {
				break
			}
			rest = rest[len(match[0]):]
			if name, ok := names[match[1]]; ok {
				match[0] = strings.Replace(match[0], match[1], name, 1)
			}
			out.WriteString(match[0])
		}
	}
}
