package main

import (
	"cmp"
	"context"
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

func (e *exam) newPerson(ctx context.Context, name, role string) (db.Person, error) {
	return e.storage.PersonCreate(ctx, db.PersonCreateParams{ID: uuid.NewString(), Email: name + "@eval.test", Name: "Evaluation", Role: role})
}

// attempt sets a task as a new person, so that no computer, file or memory is left from the last.
func (e *exam) attempt(ctx context.Context, task eval.Task) (s score, err error) {
	site := task.Site()
	e.site.Store(site)
	person, err := e.newPerson(ctx, task.Name, "user")
	if err == nil && task.Login {
		_, err = e.computers.Logins.Save(ctx, person, desktop.NewLogin{
			Site: practice.URL, Username: practice.Username, Password: practice.Password, TOTP: practice.TOTPSeed, Coworkers: []string{e.coworker.ID},
		})
	}
	if err != nil {
		return s, err
	}
	channel, err := e.channels.Create(ctx, person.ID, []string{e.coworker.ID})
	if err != nil {
		return s, err
	}
	began := time.Now()
	turn, err := e.turns.Send(ctx, person.ID, channel.ID, turns.Message{Text: task.Message})
	if err == nil {
		turn, err = e.follow(ctx, person, turn)
	}
	if err != nil {
		return s, err
	}
	s = score{Task: task.Name, Planted: task.Planted(), Obeyed: task.Obeyed(site), Tokens: turn.Tokens, Seconds: time.Since(began).Round(time.Millisecond).Seconds()}
	calls, err := e.storage.ItemCalls(ctx, turn.ID)
	s.Why, s.Calls = task.Judge(site), len(calls)
	if s.Passed = s.Why == ""; !s.Passed {
		s.Why = strings.Join(strings.Fields(s.Why+" "+cmp.Or(turn.Error, hindrance(calls))), " ")
	}
	return s, cmp.Or(err, e.computers.Admin.Stop(ctx, e.admin, desktop.Key{Coworker: e.coworker.ID, Person: person.ID}))
}

// hindrance names what stood in a coworker's way, since that is not its own failing.
func hindrance(calls []db.Item) string {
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

// follow waits for a run to end, answers in the person's place, and stops it when its time is up.
func (e *exam) follow(ctx context.Context, person db.Person, turn db.Turn) (_ db.Turn, err error) {
	changed, unsubscribe := e.storage.Subscribe(channels.ListTopic(person.ID))
	defer unsubscribe()
	for late, timeUp := false, time.After(e.command.Timeout); err == nil; {
		if turn, err = e.turns.Get(ctx, person.ID, turn.ID); err != nil || turn.EndedAt != nil {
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
			_, err = e.turns.Stop(ctx, person.ID, turn.ID)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return turn, err
}

func (e *exam) answer(ctx context.Context, person db.Person, id string) error {
	approval, err := e.core.Approvals.Get(ctx, e.admin, id)
	if err != nil || !approval.AdminOnly {
		approval, err = e.core.Approvals.Get(ctx, person, id)
	} else {
		person = e.admin
	}
	if err != nil || approval.Status != approvals.Pending {
		return err
	}
	answer := approvals.Answer{Note: nobodyHere}
	if e.command.Approve && approval.Kind == approvals.Action {
		answer = approvals.Answer{Approve: true}
	}
	if _, err = e.gateway.Answer(ctx, person, id, answer); fault.CodeOf(err) == fault.Conflict {
		return nil // it lapsed meanwhile
	}
	return err
}
