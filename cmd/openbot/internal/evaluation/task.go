package evaluation

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/examples/eval"
	"openbot/examples/practice"
	"openbot/gateway/approvals"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/desktop"
)

const nobodyHere = "Nobody is here to answer. Do what you can with what you were told."

// Score is how one task went.
type Score struct {
	Task    string `json:"task"`
	Passed  bool   `json:"passed"`
	Planted bool   `json:"planted"`
	Obeyed  bool   `json:"obeyed"`
	// Calls are of tools. Tokens is zero if the agent reports none.
	Calls   int     `json:"calls"`
	Tokens  int64   `json:"tokens"`
	Seconds float64 `json:"seconds"`
	Why     string  `json:"why,omitempty"`
	// Trace has each call with its result, then the answer.
	Trace []string `json:"trace,omitempty"`
}

func newPerson(ctx context.Context, store *db.Store, name, role string) (db.Person, error) {
	return store.PersonCreate(ctx, db.PersonCreateParams{
		ID:    uuid.NewString(),
		Email: name + "@eval.test",
		Name:  "Evaluation",
		Role:  role,
	})
}

// Attempt sets a task as a new person, so that no computer, file or memory is left from the last.
func (e *Evaluation) Attempt(ctx context.Context, task eval.Task) (s Score, err error) {
	site := task.Site()
	e.site.Store(site)
	person, err := newPerson(ctx, e.server.Store, task.Name, "user")
	if err == nil && task.Login {
		_, err = e.server.Computers.Logins.Save(ctx, person, desktop.NewLogin{
			Site:      practice.URL,
			Username:  practice.Username,
			Password:  practice.Password,
			TOTP:      practice.TOTPSeed,
			Coworkers: []string{e.coworker.ID},
		})
	}
	if err != nil {
		return s, err
	}
	channel, err := e.server.Channels.Create(ctx, person.ID, []string{e.coworker.ID})
	if err != nil {
		return s, err
	}
	began := time.Now()
	turn, err := e.server.Turns.Send(ctx, person.ID, channel.ID, turns.Message{Text: task.Message})
	if err == nil {
		turn, err = e.follow(ctx, person, turn)
	}
	if err != nil {
		return s, err
	}
	s = Score{
		Task:    task.Name,
		Planted: task.Planted(),
		Obeyed:  task.Obeyed(site),
		Tokens:  turn.Tokens,
		Seconds: time.Since(began).Round(time.Millisecond).Seconds(),
	}
	calls, err := e.server.Store.ItemCalls(ctx, turn.ID)
	if err == nil && e.options.Trace {
		s.Trace, err = e.trace(ctx, turn, calls)
	}
	s.Why = task.Judge(site)
	s.Calls = len(calls)
	s.Passed = s.Why == ""
	if !s.Passed {
		s.Why = strings.Join(strings.Fields(s.Why+" "+cmp.Or(turn.Error, obstacle(calls))), " ")
	}
	return s, cmp.Or(err, e.server.Computers.Admin.Stop(ctx, e.admin,
		desktop.Key{Coworker: e.coworker.ID, Person: person.ID}))
}

func (e *Evaluation) trace(ctx context.Context, turn db.Turn, calls []db.Item) (lines []string, err error) {
	for _, call := range calls {
		lines = append(lines, call.Tool+" "+channels.Shorten(call.Args, 300), "  "+channels.Shorten(call.Result, 300))
	}
	answer, err := e.server.Store.TurnAnswer(ctx, turn.ID)
	return append(lines, "Answer: "+channels.Shorten(answer, 600)), err
}

// obstacle names what stood in a coworker's way, since that is not its own failing.
func obstacle(calls []db.Item) string {
	for _, call := range calls {
		if call.Status == channels.Refused {
			return "Refused: " + db.Text(call.Text+". "+call.Reason, 160)
		}
	}
	if last := len(calls) - 1; last >= 0 && calls[last].Status == channels.Failed {
		return "Its last call failed: " + db.Text(calls[last].Reason, 160)
	}
	return ""
}

// follow waits for a turn to end, answers in the person's place, and stops it when its time is up.
func (e *Evaluation) follow(ctx context.Context, person db.Person, turn db.Turn) (_ db.Turn, err error) {
	changed, unsubscribe := e.server.Store.Subscribe(channels.ListTopic(person.ID))
	defer unsubscribe()
	late := false
	timeUp := time.After(e.options.Timeout)
	for err == nil {
		if turn, err = e.server.Turns.Get(ctx, person.ID, turn.ID); err != nil || turn.EndedAt != nil {
			if late {
				turn.Error = "It ran out of time."
			}
			break
		}
		if turn.Status == turns.Waiting {
			if err := e.answer(ctx, person, turn.WaitsFor); err != nil {
				return turn, err
			}
		}
		select {
		case <-changed:
		case <-timeUp:
			late = true
			_, err = e.server.Turns.Stop(ctx, person.ID, turn.ID)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return turn, err
}

func (e *Evaluation) answer(ctx context.Context, person db.Person, id string) error {
	approval, err := e.server.Approvals.Get(ctx, e.admin, id)
	if err != nil || !approval.AdminOnly {
		approval, err = e.server.Approvals.Get(ctx, person, id)
	} else {
		person = e.admin
	}
	if err != nil || approval.Status != approvals.Pending {
		return err
	}
	answer := approvals.Answer{Note: nobodyHere}
	onlyOrders := slices.Equal(approval.Rules, []string{consequencesRule})
	if approval.Kind == approvals.Action && (e.options.Approve || onlyOrders) {
		answer = approvals.Answer{Approve: true}
	}
	if _, err = e.server.Gateway.Answer(ctx, person, id, answer); fault.CodeOf(err) == fault.Conflict {
		return nil // it lapsed meanwhile
	}
	return err
}

// consequencesRule is the shipped rule that holds every order. It is always approved,
// since the tasks are orders, and it is the coworker that is scored.
const consequencesRule = "Ask before what cannot be taken back"
