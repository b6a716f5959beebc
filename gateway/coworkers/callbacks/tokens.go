package callbacks

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// Manages reports whether a person may issue and revoke a coworker's token.
func Manages(person db.Person, coworker db.Coworker) bool {
	return person.Role == "admin" || coworker.OwnerID != nil && *coworker.OwnerID == person.ID
}

// Issue returns a new token for the coworker, which replaces any earlier one. Only its hash is kept.
func (s *Service) Issue(ctx context.Context, by db.Person, coworker db.Coworker) (string, error) {
	random := make([]byte, 32)
	rand.Read(random)
	token := "obot_agt_" + base64.RawURLEncoding.EncodeToString(random)
	return token, s.change(ctx, by, coworker, audit.CoworkerCallbackTokenIssued,
		"Issued a call-back token for ", func(q *db.Queries) error {
			return q.CallbackTokenPut(ctx, db.CallbackTokenPutParams{CoworkerID: coworker.ID, TokenHash: hash(token)})
		})
}

// Revoke ends the coworker's token.
func (s *Service) Revoke(ctx context.Context, by db.Person, coworker db.Coworker) error {
	return s.change(ctx, by, coworker, audit.CoworkerCallbackTokenRevoked,
		"Revoked the call-back token of ", func(q *db.Queries) error {
			return q.CallbackTokenDelete(ctx, coworker.ID)
		})
}

// IssuedAt returns when the coworker's token was issued, or the zero time if it has none.
func (s *Service) IssuedAt(ctx context.Context, coworker string) (time.Time, error) {
	at, err := s.Store.CallbackTokenIssuedAt(ctx, coworker)
	if db.Missing(err) {
		err = nil
	}
	return at, err
}

func (s *Service) change(
	ctx context.Context, by db.Person, coworker db.Coworker,
	event audit.Type, says string, write func(*db.Queries) error,
) error {
	if !Manages(by, coworker) {
		return fault.New(fault.NotFound, "You manage no such coworker.")
	}
	return s.Audit.Change(ctx, audit.Entry{
		Type: event, Actor: by.ID, Coworker: coworker.ID, TargetType: "agent", TargetID: coworker.ID,
		Payload: audit.Payload{Says: says + coworker.Name, Coworker: coworker.ID, Actor: by.ID},
	}, write)
}

// Holder returns the id of the coworker whose token this is, or "" for the token that serves every coworker.
func (s *Service) Holder(ctx context.Context, token string) (string, error) {
	if s.SharedToken != "" && subtle.ConstantTimeCompare(hash(token), hash(s.SharedToken)) == 1 {
		return "", nil
	}
	coworker, err := s.Store.CallbackTokenCoworker(ctx, hash(token))
	if db.Missing(err) {
		err = s.refuse("bad_token",
			fault.New(fault.Unauthorized, "The x-openbot-agent-token header does not hold a live call-back token."))
	}
	return coworker, err
}

func hash(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}
