package approvals

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
)

// Scope is how far a standing approval reaches.
type Scope string

// The scopes. A routine's and a batch's are given beforehand, and the others with an answer.
const (
	ForTurn         Scope = "turn"
	ForNext         Scope = "next"
	ForConversation Scope = "conversation"
	Always          Scope = "always"
	ForRoutine      Scope = "routine"
	ForBatch        Scope = "batch"
)

// MaxUses is the largest limit that a standing approval can have.
const MaxUses = 10_000

const day = 24 * time.Hour

// Standing is a standing approval as it is listed.
type Standing struct {
	db.StandingApproval
	CoworkerName, PersonEmail string
	// Used counts towards Most.
	Used int64
}

// Says describes what a standing approval covers, such as "Delete on shop.example, up to 5 a day".
func (s Standing) Says() string {
	what := cmp.Or(strings.Join(s.Consequences, " and "), "act")
	what = strings.Replace(what, string(consequence.Credentials), "change credentials", 1)
	where := "on " + s.Host
	if s.Host == "" {
		where = "with " + s.Tool
	}
	limit := ""
	switch Scope(s.Scope) {
	case ForTurn:
		limit = "for the rest of the turn"
	case ForNext:
		limit = fmt.Sprintf("the next %d like it", s.Most)
	case ForConversation:
		limit = "in one conversation"
	case Always:
		limit = fmt.Sprintf("up to %d a day", s.Most)
	case ForRoutine:
		limit = fmt.Sprintf("up to %d a day in a routine", s.Most)
	case ForBatch:
		limit = fmt.Sprintf("up to %d in a batch", s.Most)
	}
	return strings.ToUpper(what[:1]) + what[1:] + " " + where + ", " + limit
}

// Scopes returns the standing approvals that can be given with an answer to the approval.
func (a Approval) Scopes() (scopes []Scope) {
	if a.Kind != Action || a.Conditions == nil {
		return nil
	}
	if a.TurnID != "" {
		scopes = append(scopes, ForTurn)
	}
	if a.AdminOnly {
		return scopes
	}
	return append(scopes, ForNext, ForConversation, Always)
}

// standing returns the standing approval that an answer gives.
func (a Approval) standing(answer Answer) (db.StandingCreateParams, error) {
	row := db.StandingCreateParams{
		Scope: string(answer.Scope), PersonID: a.PersonID, CoworkerID: a.CoworkerID, Host: a.Host, Tool: string(a.Tool),
		Consequences: consequence.Names(a.Evidence), Conditions: a.Conditions, Rules: a.Rules, ByAdmin: a.AdminOnly,
	}
	if !slices.Contains(a.Scopes(), answer.Scope) {
		return row, fault.New(fault.Invalid, "This can only be approved once%s.", orFor(a.Scopes()))
	}
	if answer.Scope != Always {
		row.ThreadID = &a.ThreadID
		row.LastsMs = new(day.Milliseconds())
	}
	switch answer.Scope {
	case ForTurn:
		row.TurnID = &a.TurnID
		return row, nil
	case ForConversation:
		row.LastsMs = new(7 * day.Milliseconds())
		return row, nil
	case ForNext:
		row.Likeness = &a.Likeness
	}
	row.Daily = answer.Scope == Always
	row.Most = int32(answer.Most)
	return row, checkMost(answer.Most)
}

func orFor(scopes []Scope) (words string) {
	for _, scope := range scopes {
		words += fmt.Sprintf(", or with the scope %q", scope)
	}
	return words
}

func checkMost(most int) error {
	if most < 1 || most > MaxUses {
		return fault.New(fault.Invalid, "Say how many, from 1 to %d.", MaxUses)
	}
	return nil
}

// Advance is a standing approval for a routine or a batch, given before it runs.
type Advance struct {
	// One of Routine and Batch is the id of work of the person's own.
	Routine, Batch string
	// Rule is the name of one of the Answerable rules, or its condition if it has none.
	Rule string
	// Site is a host or an address, and covers its subdomains.
	Site         string
	Consequences []string
	// Most is for each day of a routine, or for a whole batch.
	Most int
}

// Answerable returns the ask rules of a policy that a person can answer in advance.
func Answerable(document policy.Document) []policy.Rule {
	return slices.DeleteFunc(slices.Clone(document.Ask), func(r policy.Rule) bool {
		return r.EveryTime || r.Approver != ""
	})
}

// GiveInAdvance gives a routine or a batch a standing approval.
func (s *Service) GiveInAdvance(
	ctx context.Context, by db.Person, rules policy.Document, advance Advance,
) (id string, err error) {
	answerable := Answerable(rules)
	at := slices.IndexFunc(answerable, func(rule policy.Rule) bool { return rule.Label() == advance.Rule })
	if at < 0 {
		return "", fault.New(fault.Invalid, "Name an ask rule that takes standing approvals.")
	}
	rule := answerable[at]
	coworker, err := s.store.StandingWork(ctx, db.StandingWorkParams{
		PersonID: by.ID, RoutineID: db.Text(advance.Routine, 64), BatchID: db.Text(advance.Batch, 64),
	})
	if db.Missing(err) || advance.Routine != "" && advance.Batch != "" {
		return "", fault.New(fault.NotFound, "Name one routine or one batch of your own.")
	}
	if err != nil {
		return "", err
	}
	if err := checkMost(advance.Most); err != nil {
		return "", err
	}
	for _, name := range advance.Consequences {
		if !slices.Contains(consequence.All(), name) {
			return "", fault.New(fault.Invalid, "The consequences are %s.", strings.Join(consequence.All(), ", "))
		}
	}
	if len(advance.Consequences) == 0 && strings.Contains(rule.When, "consequences") {
		return "", fault.New(fault.Invalid, "Choose what it may do.")
	}
	host, err := siteHost(advance.Site)
	if err != nil {
		return "", err
	}
	row := db.StandingCreateParams{
		Scope: string(ForBatch), BatchID: &advance.Batch, PersonID: by.ID, CoworkerID: coworker, Host: host,
		Consequences: policy.Union(nil, advance.Consequences), Most: int32(advance.Most),
		Conditions: []string{rule.When}, Rules: []string{rule.Label()},
	}
	if advance.Routine != "" {
		row.Scope = string(ForRoutine)
		row.BatchID = nil
		row.RoutineID = &advance.Routine
		row.Daily = true
	}
	err = s.store.Tx(ctx, func(q *db.Queries) error {
		id, err = s.give(ctx, q, by, row)
		return err
	})
	return id, err
}

// siteHost returns the host of a site as rules see it.
func siteHost(site string) (string, error) {
	site = strings.TrimSpace(site)
	if !strings.Contains(site, "://") {
		site = "https://" + site
	}
	host := policy.PageAt(site).Host
	if _, err := policy.Domain(host); err != nil {
		return "", fault.New(fault.Invalid, "Name one site, such as shop.example.")
	}
	return strings.TrimPrefix(host, "www."), nil
}

func (s *Service) give(ctx context.Context, q *db.Queries, by db.Person, row db.StandingCreateParams) (string, error) {
	row.ID = uuid.NewString()
	row.Consequences = append([]string{}, row.Consequences...)
	if err := q.StandingExpire(ctx); err != nil {
		return "", err
	}
	if err := q.StandingCreate(ctx, row); err != nil {
		return "", err
	}
	given := db.StandingApproval{
		ID: row.ID, Scope: row.Scope, CoworkerID: row.CoworkerID, Host: row.Host, Tool: row.Tool,
		Consequences: row.Consequences, Rules: row.Rules, Most: row.Most,
	}
	return row.ID, s.audit.RecordIn(ctx, q, standingEntry(by, given, audit.StandingGiven, "Approved in advance: "))
}

func standingEntry(by db.Person, row db.StandingApproval, event audit.Type, verb string) audit.Entry {
	return audit.Entry{
		Type:       event,
		Actor:      by.ID,
		Coworker:   row.CoworkerID,
		Host:       row.Host,
		TargetType: "standing_approval",
		TargetID:   row.ID,
		Payload:    audit.Payload{Says: verb + Standing{StandingApproval: row}.Says(), Rules: row.Rules},
	}
}

// Standing lists a person's standing approvals that can still be used, newest first.
// With everybody, it lists all people's for an administrator.
func (s *Service) Standing(ctx context.Context, viewer db.Person, everybody bool) ([]Standing, error) {
	rows, err := s.store.StandingList(ctx, db.StandingListParams{
		PersonID: viewer.ID, Everybody: everybody && viewer.Role == "admin",
	})
	list := make([]Standing, len(rows))
	for i, row := range rows {
		list[i] = Standing{row.StandingApproval, row.CoworkerName, row.PersonEmail, row.Used}
	}
	return list, err
}

// Revoke ends a standing approval. Its person or an administrator may.
func (s *Service) Revoke(ctx context.Context, by db.Person, id string) error {
	return s.store.Tx(ctx, func(q *db.Queries) error {
		row, err := q.StandingDelete(ctx, db.StandingDeleteParams{
			ID: db.Text(id, 64), PersonID: by.ID, Everybody: by.Role == "admin",
		})
		if db.Missing(err) {
			return fault.New(fault.NotFound, "There is no such standing approval. It may have ended.")
		}
		if err != nil {
			return err
		}
		return s.audit.RecordIn(ctx, q, standingEntry(by, row, audit.StandingRevoked, "Revoked: "))
	})
}
