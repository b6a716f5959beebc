// Package approvals stores what waits for a person: an action that matched an ask rule, a request for help or
// a secret, or a question. Each is answered at most once, lapses if nobody answers, and survives a restart.
// The gateway opens approvals and acts on their answers; this package never acts.
package approvals

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
	"openbot/gateway/vault"
)

// Topic is published on the bus whenever an approval opens, is answered or lapses.
const Topic = "approvals"

// The kinds of approval.
const (
	Action    = "action"    // an ask rule matched
	Help      = "help"      // a coworker wants a person to take the wheel
	Secret    = "secret"    // a coworker wants a value typed that it must not see
	Question  = "question"  // a coworker asks in words
	Decision  = "decision"  // a coworker asks for a yes or a no, and either is an answer
	Choice    = "choice"    // a coworker asks for one of its options
	Interrupt = "interrupt" // a remote agent's own AG-UI interrupt
)

var wants = map[string]string{
	Action:    "needs approval",
	Help:      "needs your help in the browser",
	Secret:    "needs a secret that it will not see",
	Question:  "has a question",
	Decision:  "asks for your decision",
	Choice:    "asks you to choose",
	Interrupt: "asks before it goes on",
}

// Wants says what a kind of approval asks of a person, in words that follow the coworker's name.
func Wants(kind string) string { return wants[kind] }

// The states of an approval. Acting is approved, and still being carried out by the request that answered.
const (
	Pending  = "pending"
	Acting   = "acting"
	Approved = "approved"
	Declined = "declined"
	Lapsed   = "lapsed"
)

// Details are the private part of an approval. They are stored encrypted, and only while it is open.
type Details struct {
	// Fields are shown on the approval: what a form would send, or the site and field of a secret.
	Fields []calls.Field `json:"fields,omitempty"`
	// Schema is the JSON Schema of the answer that an interrupt wants, if it gave one.
	Schema json.RawMessage `json:"schema,omitempty"`
	// About explains a question. Options are a Choice's, or a Decision's words for Approved and Declined.
	About   string   `json:"about,omitempty"`
	Options []Option `json:"options,omitempty"`
	// Evidence says what an action would do that cannot be taken back.
	Evidence []consequence.Finding `json:"evidence,omitempty"`

	// Conditions are those of the rules that asked, unless one of them asks every time.
	// A standing approval that is given with the answer keeps them, and perhaps Likeness.
	Conditions []string `json:"conditions,omitempty"`
	Likeness   string   `json:"likeness,omitempty"`

	Args      json.RawMessage  `json:"args,omitempty"`
	Initiator policy.Initiator `json:"initiator"`
	// Spent is what the turn had used when the call began to wait.
	Spent policy.Spent `json:"spent,omitzero"`
	// Binding is a digest of the exact action that was shown.
	Binding string `json:"binding"`
	// Rest is the tool's state from the call's earlier steps.
	Rest json.RawMessage `json:"rest,omitempty"`
	// Earlier is what the call's earlier parts have left, if it has parts.
	Earlier json.RawMessage `json:"earlier,omitempty"`
}

// Option is one of the answers that an approval offers.
type Option struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// FindOption returns the option with an id.
func FindOption(options []Option, id string) (option Option, ok bool) {
	for _, option := range options {
		if option.ID == id {
			return option, true
		}
	}
	return option, false
}

// Approval is an approval as a person sees it.
type Approval struct {
	db.Approval
	Details
	Coworker  db.Coworker
	Person    db.Person
	ChannelID string // empty for a call through the API
}

// HasPicture reports whether Service.Picture has a picture of the page for this approval.
func (c Approval) HasPicture() bool { return c.Picture != nil }

// Waiting reports whether the call behind an approval must go on waiting.
func Waiting(a db.Approval) bool { return a.Status == Pending || a.Status == Acting }

// Service holds the approvals.
type Service struct {
	store *db.Store
	audit *audit.Log
	vault *vault.Vault
}

// New returns the service. Approvals lapse only while Run runs.
func New(store *db.Store, log *audit.Log, secrets *vault.Vault) *Service {
	return &Service{store: store, audit: log, vault: secrets}
}

// InboxTopics are published when what InboxIDs returns for the viewer may have changed.
func InboxTopics(viewer db.Person) []string {
	return []string{inboxTopic(viewer.ID, false), inboxTopic(viewer.ID, viewer.Role == "admin")}
}

func inboxTopic(person string, adminOnly bool) string {
	if adminOnly {
		return "inbox of administrators"
	}
	return "inbox:" + person
}

// changed notifies the workers and the pages that show the approval.
func (s *Service) changed(person string, adminOnly bool) {
	s.store.Publish(Topic)
	s.store.Publish(inboxTopic(person, adminOnly))
}

// Unseal returns an approval's details, which are empty once it is closed.
func (s *Service) Unseal(a db.Approval) (details Details, err error) {
	if a.Sealed == nil {
		return details, nil
	}
	private, err := s.vault.Open(a.Sealed, "approval "+a.ID)
	if err != nil {
		return details, err
	}
	return details, json.Unmarshal(private, &details)
}

// Get returns an approval if the viewer is its person, or is an administrator and its rule requires one.
func (s *Service) Get(ctx context.Context, viewer db.Person, id string) (Approval, error) {
	found, err := s.load(ctx, viewer, db.Text(id, 64))
	if len(found) == 0 {
		return Approval{}, cmp.Or(err, fault.New(fault.NotFound, "There is no such approval."))
	}
	return found[0], err
}

func (s *Service) load(ctx context.Context, viewer db.Person, ids ...string) ([]Approval, error) {
	rows, err := s.store.ApprovalsFor(ctx, db.ApprovalsForParams{
		Ids: ids, Viewer: viewer.ID, ViewerIsAdmin: viewer.Role == "admin",
	})
	found := make([]Approval, len(rows))
	for i, row := range rows {
		found[i] = Approval{
			Approval: row.Approval, Coworker: row.Coworker, Person: row.Person, ChannelID: row.ChannelID,
		}
		if found[i].Details, err = s.Unseal(row.Approval); err != nil {
			break
		}
	}
	return found, err
}

// Picture returns the JPEG of an approval's page, with the element marked, if Get permits the viewer.
func (s *Service) Picture(ctx context.Context, viewer db.Person, id string) ([]byte, error) {
	approval, err := s.Get(ctx, viewer, id)
	if err != nil {
		return nil, err
	}
	if !approval.HasPicture() {
		return nil, fault.New(fault.NotFound, "This approval has no picture.")
	}
	return s.vault.Open(approval.Picture, "approval picture "+id)
}

// InboxIDs returns the ids of what waits for the viewer's answer, oldest first, at most 200.
func (s *Service) InboxIDs(ctx context.Context, viewer db.Person) ([]string, error) {
	return s.store.ApprovalInbox(ctx, db.ApprovalInboxParams{Viewer: viewer.ID, ViewerIsAdmin: viewer.Role == "admin"})
}

// Inbox returns the approvals that InboxIDs lists.
func (s *Service) Inbox(ctx context.Context, viewer db.Person) ([]Approval, error) {
	ids, err := s.InboxIDs(ctx, viewer)
	if len(ids) == 0 {
		return nil, err
	}
	return s.load(ctx, viewer, ids...)
}

// Await returns an approval once it no longer waits, or its current state after the timeout.
func (s *Service) Await(ctx context.Context, viewer db.Person, id string, timeout time.Duration) (Approval, error) {
	wake, unsubscribe := s.store.Subscribe(Topic)
	defer unsubscribe()
	timedOut := time.After(timeout)
	for {
		approval, err := s.Get(ctx, viewer, id)
		if err != nil || !Waiting(approval.Approval) {
			return approval, err
		}
		select {
		case <-wake:
		case <-timedOut:
			return approval, nil
		case <-ctx.Done():
			return approval, ctx.Err()
		}
	}
}
