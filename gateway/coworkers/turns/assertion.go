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

// Assertion says for whom a turn acts. The agent gets it signed, and sends it back with each callback.
type Assertion struct {
	Coworker string `json:"botId"`
	Person   string `json:"actorId"`
	Turn     string `json:"runId"`
	Expires  int64  `json:"exp"` // in Unix milliseconds
	// The remaining fields are only information for the agent.
	Thread    string           `json:"threadId"`
	Depth     int32            `json:"depth"`
	Initiator policy.Initiator `json:"initiator"`
}

func (t *activeTurn) assertion() string {
	encoded, _ := json.Marshal(Assertion{
		Coworker: t.row.CoworkerID, Person: t.row.PersonID, Turn: t.row.ID, Thread: t.row.ThreadID,
		Expires: time.Now().Add(assertionLife).UnixMilli(), Depth: t.row.Depth, Initiator: t.caller.Initiator,
	})
	body := base64.RawURLEncoding.EncodeToString(encoded)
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

// Verify returns the claims of a signed assertion, or a fault.Unauthorized.
func (s *Service) Verify(signed string) (claims Assertion, err error) {
	body, signature, _ := strings.Cut(signed, ".")
	encoded, _ := base64.RawURLEncoding.DecodeString(body) // The signature covers it.
	genuine := hmac.Equal([]byte(signature), []byte(s.signature(body)))
	if !genuine || json.Unmarshal(encoded, &claims) != nil || time.Now().UnixMilli() > claims.Expires {
		return Assertion{}, fault.New(fault.Unauthorized,
			"The run assertion is not valid or has expired. Send forwardedProps.openbotRun untouched, as run.")
	}
	return claims, nil
}

// Caller returns who acts in an assertion's turn, or a fault.Unauthorized if the turn is not running.
func (s *Service) Caller(ctx context.Context, claims Assertion) (calls.Caller, error) {
	over := fault.New(fault.Unauthorized, "The run is no longer under way.")
	turn, err := s.store.TurnGet(ctx, db.TurnGetParams{ID: claims.Turn, PersonID: claims.Person})
	if db.Missing(err) || err == nil && (turn.Status != Running || turn.StopReason != "") {
		return calls.Caller{}, over
	} else if err != nil {
		return calls.Caller{}, err
	}
	t := activeTurn{Service: s, row: turn}
	if err = t.loadCaller(ctx); isEnding(err) {
		err = over
	}
	t.caller.Spent = policy.Spent{Tokens: turn.Tokens}
	return t.caller, err
}

// CountCallback counts an agent's callback towards its turn's limit of calls, and for run.actions.
func (s *Service) CountCallback(ctx context.Context, caller *calls.Caller) (err error) {
	caller.Spent.Actions, err = s.store.CallbackCount(ctx, caller.Turn)
	if err == nil && caller.Spent.Actions >= maxCalls {
		err = fault.New(fault.TooMany, "The turn has reached its limit of %d tool calls.", maxCalls)
	}
	return err
}
