package turns

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/policy"
)

const assertionLife = 10 * time.Minute

// Assertion says for whom a run acts. An agent gets it signed, and hands it back when it calls a tool.
type Assertion struct {
	Coworker string `json:"botId"`
	Person   string `json:"actorId"`
	Turn     string `json:"runId"`
	Expires  int64  `json:"exp"` // in Unix milliseconds
	// The rest is for the agent to read.
	Thread    string           `json:"threadId"`
	Depth     int32            `json:"depth"`
	Initiator policy.Initiator `json:"initiator"`
}

func (t *activeTurn) assertion() string {
	claims, _ := json.Marshal(Assertion{t.row.CoworkerID, t.row.PersonID, t.row.ID, time.Now().Add(assertionLife).UnixMilli(), t.row.ThreadID, t.row.Depth, t.caller.Initiator})
	body := base64.RawURLEncoding.EncodeToString(claims)
	return body + "." + t.signature(body)
}

func (s *Service) signature(body string) string {
	return base64.RawURLEncoding.EncodeToString(sign(sign(s.config.Secret, "openbot run assertion"), body))
}

func sign(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// Verify returns what a signed assertion says, or a fault.Unauthorized.
func (s *Service) Verify(signed string) (said Assertion, err error) {
	body, signature, _ := strings.Cut(signed, ".")
	claims, _ := base64.RawURLEncoding.DecodeString(body) // The signature covers it.
	if !hmac.Equal([]byte(signature), []byte(s.signature(body))) || json.Unmarshal(claims, &said) != nil || time.Now().UnixMilli() > said.Expires {
		return Assertion{}, fault.New(fault.Unauthorized, "The run assertion is not valid or has expired. Send forwardedProps.openbotRun untouched, as run.")
	}
	return said, nil
}

// Caller returns who acts in an assertion's run, or a fault.Unauthorized unless that is under way.
func (s *Service) Caller(ctx context.Context, said Assertion) (calls.Caller, error) {
	over := fault.New(fault.Unauthorized, "The run is no longer under way.")
	turn, err := s.store.TurnGet(ctx, db.TurnGetParams{ID: said.Turn, PersonID: said.Person})
	if db.Missing(err) || err == nil && (turn.Status != Running || turn.StopReason != "") {
		return calls.Caller{}, over
	} else if err != nil {
		return calls.Caller{}, err
	}
	t := activeTurn{Service: s, row: turn}
	if err = t.identify(ctx); isEnding(err) {
		err = over
	}
	t.caller.Spent = policy.Spent{Tokens: turn.Tokens}
	return t.caller, err
}

// CountCallback counts a call that an agent makes by itself towards its run's limit, and for run.actions.
func (s *Service) CountCallback(ctx context.Context, caller *calls.Caller) (err error) {
	if caller.Spent.Actions, err = s.store.CallbackCount(ctx, caller.Turn); err == nil && caller.Spent.Actions >= maxCalls {
		err = fault.New(fault.TooMany, "The turn has reached its limit of %d tool calls.", maxCalls)
	}
	return err
}
