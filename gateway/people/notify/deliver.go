package notify

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/base/fault"
)

const (
	pollInterval = 2 * time.Second
	// The delay doubles with each attempt, so the last is made after about eleven hours.
	firstRetry  = 5 * time.Second
	maxAttempts = 14
	day         = 24 * time.Hour
)

// Run delivers notices until ctx ends. While nobody wants any, it only waits for somebody to.
func (s *Service) Run(ctx context.Context) error {
	changed, cancel := s.store.Subscribe(choicesTopic)
	defer cancel()
	for wanted := false; ; {
		var err error
		if !wanted {
			wanted, err = s.store.NotificationsWanted(ctx)
		}
		if wanted {
			err = s.DeliverDue(ctx)
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("could not deliver notifications", "error", err)
		}
		var poll <-chan time.Time
		if wanted || err != nil {
			poll = time.After(pollInterval)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
			wanted = false
		case <-poll:
		}
	}
}

// DeliverDue makes one attempt at each notice that is due. Replicas claim different ones.
func (s *Service) DeliverDue(ctx context.Context) error {
	for {
		due, err := s.store.NotificationsClaim(ctx)
		if len(due) == 0 {
			return err
		}
		failures := make([]error, len(due))
		var sending sync.WaitGroup
		for i, row := range due {
			sending.Go(func() { failures[i] = s.attempt(ctx, row) })
		}
		sending.Wait()
		if err := errors.Join(failures...); err != nil {
			return err
		}
	}
}

// attempt delivers a notice, drops it, or puts it off.
func (s *Service) attempt(ctx context.Context, row db.Notification) error {
	wait, err := s.deliver(ctx, &row)
	if err != nil {
		slog.Warn("a notification was not delivered", "person", row.PersonID, "error", err)
		wait = max(wait, firstRetry<<row.Attempts)
		row.Attempts++
	}
	ctx = context.WithoutCancel(ctx)
	if wait == 0 || row.Attempts >= maxAttempts {
		done := db.NotificationDeleteParams{PersonID: row.PersonID, Kind: row.Kind, SubjectID: row.SubjectID}
		return s.store.NotificationDelete(ctx, done)
	}
	return s.store.NotificationPostpone(ctx, db.NotificationPostponeParams{
		PersonID: row.PersonID, Kind: row.Kind, SubjectID: row.SubjectID,
		Seconds: wait.Seconds(), Attempts: row.Attempts, Reached: row.Reached,
	})
}

// deliver returns how long to wait before the next attempt. With no error, zero means that none is needed.
func (s *Service) deliver(ctx context.Context, row *db.Notification) (wait time.Duration, err error) {
	choice, err := s.Choice(ctx, row.PersonID)
	if err != nil || choice.Way == "" {
		return 0, err
	}
	notice, ownTurn, err := s.noticeOf(ctx, *row)
	if db.Missing(err) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if s.config.Apps != nil && ownTurn != "" {
		if carried, err := s.config.Apps.Carry(ctx, ownTurn); carried || err != nil {
			return 0, err
		}
	}
	person, err := s.store.PersonGet(ctx, row.PersonID)
	if err != nil {
		return 0, err
	}
	if quiet := quietFor(choice, person.TimeZone, s.config.Now()); quiet > 0 {
		return quiet, nil
	}
	wait, err = s.send(ctx, choice, notice, &row.Reached)
	if fault.CodeOf(err) == fault.NotFound {
		return 0, nil // The person has no device or account left.
	}
	return wait, err
}

func (s *Service) send(
	ctx context.Context, choice db.NotificationChoice, notice Notice, reached *[]string,
) (wait time.Duration, err error) {
	ways, err := s.Ways(ctx, choice.PersonID)
	if err != nil {
		return 0, err
	}
	// The account may have been unlinked since it was chosen, which leaves the person's devices.
	if choice.Way == Push || !has(ways, choice.Way) {
		return s.push(ctx, choice.PersonID, notice, reached)
	}
	return 0, s.config.Apps.Send(ctx, choice.PersonID, choice.Way, notice)
}

// noticeOf words a notice, and names its turn if that is the person's own. One that is out of date is db.Missing.
func (s *Service) noticeOf(ctx context.Context, row db.Notification) (notice Notice, ownTurn string, err error) {
	if row.Kind == "turn" {
		turn, err := s.store.NotificationOfTurn(ctx, row.SubjectID)
		notice = Notice{
			ID: row.SubjectID, Title: turn.CoworkerName + " has finished", Body: "Read the answer.",
			Link: s.config.PublicURL + "/channel/" + turn.ChannelID, Lasts: day,
		}
		if turn.Status != "succeeded" {
			notice.Title = turn.CoworkerName + " could not finish"
			notice.Body = "See what went wrong."
		}
		return notice, row.SubjectID, err
	}
	which := db.NotificationOfApprovalParams{ID: row.SubjectID, PersonID: row.PersonID}
	approval, err := s.store.NotificationOfApproval(ctx, which)
	notice = Notice{
		ID: row.SubjectID, Title: approval.CoworkerName + " " + approvals.Wants(approval.Kind),
		Body: "Open it to answer.", Link: s.config.PublicURL + "/approvals/" + row.SubjectID,
		Lasts: time.Until(approval.ExpiresAt), IsApproval: true,
	}
	if !approval.AdminOnly {
		ownTurn = approval.TurnID
	}
	return notice, ownTurn, err
}

// Test sends a notice at once, whatever the hour, in the way that the person has chosen.
func (s *Service) Test(ctx context.Context, person string) error {
	choice, err := s.Choice(ctx, person)
	if err != nil {
		return err
	}
	if choice.Way == "" {
		return fault.New(fault.Conflict, "Choose how you are told, and save that first.")
	}
	notice := Notice{
		ID: rand.Text(), Title: "This is a test", Body: "You will be told like this when a coworker needs you.",
		Link: s.config.PublicURL + "/inbox", Lasts: time.Minute,
	}
	_, err = s.send(ctx, choice, notice, new([]string))
	return err
}
