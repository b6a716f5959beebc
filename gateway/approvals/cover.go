package approvals

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
)

// Ask is a step that ask rules hold.
type Ask struct {
	calls.Request
	Rules   []policy.Rule
	Host    string
	Effects []policy.Facts
	// Resume is the approval of this very step, if it has one.
	Resume *Resumption
	// Agreed says that the person supplied the step's value.
	Agreed bool
	// Spent is the standing approval that an earlier judgement of this step used, which is not used again.
	Spent string
}

// Cover returns the rules of a step that still need approval. A rule is covered by the approval that is resumed,
// or by Agreed unless it wants an administrator. If one standing approval covers all the rest, one of its uses is
// spent and its id returned. A resumed step never waits again: a rule left open is then an error.
func (s *Service) Cover(ctx context.Context, ask Ask) (open []policy.Rule, standing string, err error) {
	for _, rule := range ask.Rules {
		needsAdmin := rule.Approver == "admin"
		resumed := ask.Resume != nil && slices.Contains(ask.Resume.Rules, rule.Label()) &&
			(ask.Resume.AdminOnly || !needsAdmin)
		if !resumed && (needsAdmin || !ask.Agreed) {
			open = append(open, rule)
		}
	}
	if len(open) == 0 {
		return nil, "", nil
	}
	standing, err = s.useStanding(ctx, ask, open)
	switch {
	case err != nil:
		return nil, "", calls.StorageFailed(err)
	case standing != "":
		return nil, standing, nil
	case ask.Resume != nil:
		return nil, "", errRulesChanged
	}
	return open, "", nil
}

func (s *Service) useStanding(ctx context.Context, ask Ask, open []policy.Rule) (id string, err error) {
	if slices.ContainsFunc(open, func(rule policy.Rule) bool { return rule.EveryTime }) {
		return "", nil
	}
	if ask.Spent != "" {
		return ask.Spent, nil
	}
	wanted := db.StandingCandidatesParams{
		PersonID: ask.Person.ID, CoworkerID: ask.Coworker.ID, ThreadID: ask.Thread, TurnID: ask.Turn,
		Host: ask.Host, Tool: string(ask.Tool), Likeness: likeness(ask.Effects),
		Consequences: append([]string{}, consequence.Names(evidenceOf(ask.Effects))...),
	}
	if ask.Initiator.Kind == "routine" {
		wanted.RoutineID = ask.Initiator.ID
	}
	candidates, err := s.store.StandingCandidates(ctx, wanted)
	if err != nil {
		return "", err
	}
	for _, candidate := range candidates {
		leaves := func(rule policy.Rule) bool {
			return !slices.Contains(candidate.Conditions, rule.When) || rule.Approver == "admin" && !candidate.ByAdmin
		}
		if slices.ContainsFunc(open, leaves) {
			continue
		}
		used, err := s.store.StandingUse(ctx, candidate.ID)
		if err != nil {
			return "", err
		}
		if used == 1 {
			return candidate.ID, nil
		}
	}
	return "", nil
}

// evidenceOf returns the consequences of all of a step's effects, each once.
func evidenceOf(effects []policy.Facts) (all []consequence.Finding) {
	for _, effect := range effects {
		for _, finding := range effect.Evidence {
			if !slices.Contains(consequence.Names(all), string(finding.Kind)) {
				all = append(all, finding)
			}
		}
	}
	return all
}

// idInPath matches a query, and a segment of a path that has a digit.
var idInPath = regexp.MustCompile(`\?.*|/[^/?]*\d[^/?]*`)

// likeness is a digest that two steps share if they do the same to different things, such as deleting two rows.
func likeness(effects []policy.Facts) string {
	digest := sha256.New()
	for _, e := range effects {
		fmt.Fprintf(digest, "%q %q %q %q\n", e.Intent, e.Element.Role, idInPath.ReplaceAllString(e.Form.Action, "/"),
			policy.Programs(e.Command))
		fmt.Fprint(digest, e.Request.Method, e.Request.Operation)
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}
