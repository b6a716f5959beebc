// Package playbooks repeats work without a model. A playbook is a list of steps, made from a turn or from
// a recording of a person's actions. Playing one is an ordinary turn in which each step is a call through
// the gateway, so rules, approvals, Stop and recovery after a crash work as they do for an agent.
package playbooks

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/base/edits"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/desktop"
	"openbot/gateway/pause"
	"openbot/gateway/vault"
)

const (
	maxPlaybooks = 200
	// PageSize is how many plays, or rows of a batch, are listed at a time.
	PageSize = 100
)

var errMissing = fault.New(fault.NotFound, "There is no such playbook.")

// Config is what playbooks need.
type Config struct {
	Gateway    *gateway.Gateway
	Store      *db.Store
	Audit      *audit.Log
	Vault      *vault.Vault
	Pauses     *pause.Service
	Roster     *roster.Roster
	Channels   *channels.Service
	Turns      *turns.Service
	Wheels     *desktop.Wheels
	Recordings *desktop.Recordings
	Documents  *desktop.Documents
	Janitor    *desktop.Janitor
}

// Service stores and plays playbooks. Another person's playbook is NotFound.
type Service struct {
	Config
}

// New returns the service, and registers it as the turns' script and end hook.
func New(config Config) *Service {
	s := &Service{Config: config}
	s.Turns.SetScript(s.nextStep)
	s.Turns.OnEnd("", s.onTurnEnd)
	return s
}

// Playbook is a named recipe. One with no ID is a draft.
type Playbook struct {
	ID       string `json:"id" readOnly:"true" doc:"Empty in a draft."`
	Name     string `json:"name"`
	Slug     string `json:"slug" readOnly:"true"`
	Coworker string `json:"agentId"`
	Person   string `json:"-"`
	Recipe
	// Notes say what a draft had to leave out or change.
	Notes []string `json:"notes,omitempty" readOnly:"true" doc:"What a draft had to leave out or change."`
	// Version is the playbook's version when editing began, so that saving cannot undo a later change.
	Version string `json:"version,omitempty" doc:"Send it back with a change, for a 409 if that would undo a later one."`
}

func (p *Playbook) fields() []edits.Field {
	var steps, defaults []string
	for i, step := range p.Steps {
		steps = append(steps, fmt.Sprintf("%d. %s", i+1, step))
	}
	for _, parameter := range p.Parameters {
		defaults = append(defaults, parameter.Name+": "+parameter.Default)
	}
	return []edits.Field{
		{Label: "Name", Value: &p.Name},
		{Label: "Coworker", Value: &p.Coworker},
		{Label: "Steps", Value: &p.Steps, Shown: strings.Join(steps, "\n")},
		{Label: "Parameters", Value: &p.Parameters, Shown: cmp.Or(strings.Join(defaults, "\n"), "none")},
	}
}

// Merge brings an edit up to date with what has been saved since it began, and lists that.
func (p *Playbook) Merge(stored Playbook) []edits.Change {
	p.Parameters = append([]Parameter{}, p.Parameters...) // none is an empty list, as it is stored
	changes := edits.Merge(p.Version, p.fields(), stored.fields())
	p.Version = stored.Version
	return changes
}

func playbookOf(row db.Playbook) (Playbook, error) {
	p := Playbook{ID: row.ID, Name: row.Name, Slug: row.Slug, Coworker: row.CoworkerID, Person: row.PersonID}
	err := json.Unmarshal(row.Recipe, &p.Recipe)
	p.Version = edits.Version(p.fields())
	return p, err
}

// List returns a person's playbooks.
func (s *Service) List(ctx context.Context, person string) ([]Playbook, error) {
	rows, err := s.Store.PlaybookList(ctx, person)
	list := make([]Playbook, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		list[i], err = playbookOf(rows[i])
	}
	return list, err
}

// Get returns one of a person's playbooks, by id or slug.
func (s *Service) Get(ctx context.Context, person, id string) (Playbook, error) {
	return get(ctx, s.Store.Queries, person, id)
}

func get(ctx context.Context, q *db.Queries, person, id string) (Playbook, error) {
	row, err := q.PlaybookGet(ctx, db.PlaybookGetParams{PersonID: person, ID: channels.Clean(id)})
	if db.Missing(err) {
		return Playbook{}, errMissing
	} else if err != nil {
		return Playbook{}, err
	}
	return playbookOf(row)
}

var notWord = regexp.MustCompile(`[^\p{L}\p{M}\p{N}]+`)

// slugify returns the words of a text in lower case, joined by mark.
func slugify(text, mark string) string {
	return strings.Trim(notWord.ReplaceAllString(strings.ToLower(text), mark), mark)
}

// Save stores a draft, or replaces the playbook with its ID.
func (s *Service) Save(ctx context.Context, person string, p Playbook) (Playbook, error) {
	given := p.values()
	p.Name, p.Parameters = channels.Clean(strings.Join(strings.Fields(p.Name), " ")), p.Used()
	if err := s.check(ctx, person, p); err != nil {
		return p, err
	}
	var row db.Playbook
	err := s.change(ctx, person, func(q *db.Queries) (err error) {
		if p.ID != "" {
			if err := prepareReplace(ctx, q, person, &p, given); err != nil {
				return err
			}
		}
		row, err = q.PlaybookPut(ctx, db.PlaybookPutParams{
			ID: cmp.Or(p.ID, uuid.NewString()), PersonID: person, CoworkerID: p.Coworker,
			Name: p.Name, Slug: slugify(p.Name, "-"), Recipe: encode(p.Recipe),
		})
		if db.Duplicate(err) {
			return fault.New(fault.Conflict, "You already have a playbook of that name.")
		} else if err != nil {
			return err
		}
		return s.record(ctx, q, person, row.ID, p.Coworker, audit.PlaybookSaved, "Saved the playbook “"+p.Name+"”")
	})
	if err != nil {
		return p, err
	}
	return playbookOf(row)
}

func (s *Service) check(ctx context.Context, person string, p Playbook) error {
	if err := cmp.Or(fault.Length("name", p.Name, true, 80), p.check()); err != nil {
		return err
	}
	if slugify(p.Name, "-") == "" {
		return fault.New(fault.Invalid, "The name needs a letter or a digit.")
	}
	if err := s.noSecrets(person, p.Recipe); err != nil {
		return err
	}
	if _, err := s.Roster.Get(ctx, person, p.Coworker); err != nil {
		return err
	}
	if p.ID != "" {
		_, err := s.Get(ctx, person, p.ID)
		return err
	}
	all, err := s.Store.PlaybookList(ctx, person)
	if len(all) >= maxPlaybooks {
		return fault.New(fault.Conflict, "You have reached the limit of %d playbooks. Delete one first.", maxPlaybooks)
	}
	return err
}

func (s *Service) noSecrets(person string, r Recipe) error {
	secrets := s.Vault.For(person)
	if slices.ContainsFunc(r.Steps, func(step Step) bool { return secrets.Holds(step.Value) }) ||
		slices.ContainsFunc(r.Parameters, func(p Parameter) bool { return secrets.Holds(p.Default) }) {
		return fault.New(fault.Invalid, "A value holds a stored secret. Use a step that enters a saved login instead.")
	}
	return nil
}

// Delete removes a playbook with its history, and stops what plays it.
func (s *Service) Delete(ctx context.Context, p Playbook) error {
	return s.change(ctx, p.Person, func(q *db.Queries) error {
		if err := q.PlaybookDelete(ctx, p.ID); err != nil {
			return err
		}
		return s.record(ctx, q, p.Person, p.ID, p.Coworker, audit.PlaybookDeleted, "Deleted the playbook “"+p.Name+"”")
	})
}

func (s *Service) record(
	ctx context.Context, q *db.Queries, person, id, coworker string, event audit.Type, says string,
) error {
	return s.Audit.RecordIn(ctx, q, audit.Entry{
		Type: event, Actor: person, Coworker: coworker, TargetType: "playbook",
		TargetID: id, Payload: audit.Payload{Says: s.Vault.For(person).Line(says, 300)},
	})
}

func (s *Service) change(ctx context.Context, person string, f func(*db.Queries) error) error {
	defer s.Store.Publish(channels.ListTopic(person))
	return s.Store.Tx(ctx, f)
}

// Changes signals when a person's playbooks, or any of their turns, have changed.
func (s *Service) Changes(person string) (<-chan struct{}, func()) {
	return s.Store.Subscribe(channels.ListTopic(person))
}

// History returns a playbook's plays before an id (zero for the newest), newest first.
func (s *Service) History(ctx context.Context, p Playbook, before int64) ([]db.PlayListRow, error) {
	return s.Store.PlayList(ctx, db.PlayListParams{
		PlaybookID: p.ID, Before: cmp.Or(before, math.MaxInt64), Most: PageSize,
	})
}

func encode(plain any) []byte {
	encoded, _ := json.Marshal(plain) // plain data
	return encoded
}
