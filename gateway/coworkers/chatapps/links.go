package chatapps

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"regexp"
	"strings"

	"openbot/db"
	"openbot/gateway/audit"
)

// A person proves both sides of a link: they make a code while signed in here, and send it from the account.
var linkCode = regexp.MustCompile(`(?i)\blink-[a-z2-7]{20}\b`)

// HasLinkCode reports whether a message holds something like the code that links an account.
func HasLinkCode(text string) bool { return linkCode.MatchString(text) }

func hashCode(code string) []byte {
	sum := sha256.Sum256([]byte(strings.ToLower(code)))
	return sum[:]
}

// NewLinkCode returns a code that links the account from which it is sent to the person, once, within 15 minutes.
func (s *Service) NewLinkCode(ctx context.Context, person, name string) (string, error) {
	app, err := s.App(name)
	if err != nil {
		return "", err
	}
	if !s.IsSetUp(name) {
		return "", notSetUp(app)
	}
	code := "link-" + strings.ToLower(rand.Text()[:20])
	return code, s.store.ChatCodePut(ctx, db.ChatCodePutParams{App: name, PersonID: person, Hash: hashCode(code)})
}

// Links returns the person's linked accounts.
func (s *Service) Links(ctx context.Context, person string) ([]db.ChatLink, error) {
	return s.store.ChatLinkList(ctx, person)
}

// Linked reports whether the person has linked an account of an app.
func (s *Service) Linked(ctx context.Context, person, app string) (bool, error) {
	if !s.IsSetUp(app) {
		return false, nil
	}
	_, err := s.store.ChatLinkGet(ctx, db.ChatLinkGetParams{App: app, PersonID: person})
	return found(err)
}

// Linked reports whether an account belongs to a person.
func (a appService) Linked(ctx context.Context, account string) (bool, error) {
	_, err := a.store.ChatLinkFind(ctx, db.ChatLinkFindParams{App: a.app.Name, Account: db.Text(account, maxID)})
	return found(err)
}

func found(err error) (bool, error) {
	if db.Missing(err) {
		return false, nil
	}
	return err == nil, err
}

// Unlink ends the person's link. Nothing more is taken from that account, or sent to it.
func (s *Service) Unlink(ctx context.Context, person, name string) error {
	app, err := s.App(name)
	if err != nil {
		return err
	}
	return s.store.Tx(ctx, func(q *db.Queries) error {
		deleted, err := q.ChatLinkDelete(ctx, db.ChatLinkDeleteParams{App: name, PersonID: person})
		if err != nil || deleted == 0 {
			return err
		}
		return s.record(ctx, q, person, "chat_account_unlinked", "Unlinked their account at "+app.Title)
	})
}

// link uses up the code in a message, and returns what to tell its sender. That is empty for a mail with
// a spent code, which may be a stranger's or only quote the code, and is taken like any other.
func (a appService) link(ctx context.Context, q *db.Queries, event Event) (reply string, err error) {
	person, err := q.ChatCodeTake(ctx, db.ChatCodeTakeParams{
		App: a.app.Name, Hash: hashCode(linkCode.FindString(event.Text)),
	})
	switch {
	case db.Missing(err) && !a.app.Interactive:
		return "", nil
	case db.Missing(err):
		return "That code has been used, or is more than 15 minutes old. Make a new one.", nil
	case err != nil:
		return "", err
	case event.Room != "":
		return "Others can read that code, so it is void. Make a new one, and send it in a direct message.", nil
	}
	owner, err := q.ChatLinkOwner(ctx, db.ChatLinkOwnerParams{App: a.app.Name, Account: event.Account})
	switch {
	case db.Missing(err):
		// The person's earlier account ends here, with all that was kept for it.
		_, err = q.ChatLinkDelete(ctx, db.ChatLinkDeleteParams{App: a.app.Name, PersonID: person.ID})
	case err == nil && owner != person.ID:
		return "This account is linked to somebody else, who must unlink it first.", nil
	}
	if err != nil {
		return "", err
	}
	err = q.ChatLinkPut(ctx, db.ChatLinkPutParams{
		App: a.app.Name, PersonID: person.ID, Account: event.Account,
		AccountName: db.Text(event.AccountName, 200), Direct: event.Direct,
	})
	if err != nil {
		return "", err
	}
	reply = "This account is now linked to " + person.Email + ". Write here to give a coworker work."
	return reply, a.record(ctx, q, person.ID, "chat_account_linked",
		"Linked the account "+event.Account+" at "+a.app.Title)
}

func (s *Service) record(ctx context.Context, q *db.Queries, person, change, says string) error {
	return s.config.Audit.RecordIn(ctx, q, audit.Entry{
		Type: audit.ConfigurationChanged, Actor: person, TargetType: "person", TargetID: person,
		Payload: audit.Payload{Change: change, Says: says},
	})
}
