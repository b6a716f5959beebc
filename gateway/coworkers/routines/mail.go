package routines

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/coworkers/channels"
)

// MailAddress is where a routine takes mail. It is empty unless the routine asks for mail and there is a mailbox.
func MailAddress(mailbox string, r db.Routine) string {
	if r.MailTag == "" {
		return ""
	}
	return strings.Replace(mailbox, "@", "+"+r.MailTag+"@", 1)
}

// TakeMail gives a routine a new address at which anybody's mail starts it, or takes its address away.
func (s *Service) TakeMail(ctx context.Context, person, id string, on bool) error {
	r, err := s.Get(ctx, person, id)
	if err != nil {
		return err
	}
	tag, says := "", "A routine no longer takes mail"
	if on {
		tag = strings.ToLower(rand.Text()[:16])
		says = "A routine got an address for mail"
	}
	return s.withLock(ctx, r.Routine, func(q *db.Queries, r db.Routine) error {
		if err := q.RoutineSetMailTag(ctx, db.RoutineSetMailTagParams{ID: r.ID, MailTag: tag}); err != nil {
			return err
		}
		return s.record(ctx, q, r, audit.RoutineUpdated, says)
	})
}

// DeliverMail starts the routine whose address has the tag, once for each key, with a mail as untrusted data.
func (s *Service) DeliverMail(ctx context.Context, tag, key, text string) error {
	r, err := s.Store.RoutineFindByMailTag(ctx, channels.Clean(tag))
	if db.Missing(err) {
		return errMissing
	} else if err != nil {
		return err
	}
	key = fmt.Sprintf("mail/%x", sha256.Sum256([]byte(key)))
	_, err = s.Deliver(ctx, Delivery{routine: r, key: key, payload: text, byMail: true})
	return err
}
