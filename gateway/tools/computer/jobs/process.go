package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"openbot/computers"
	"openbot/computers/link"
	"openbot/computers/shell"
	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/outbound"
	"openbot/gateway/ops/replicas"
)

// process is a job that runs on this replica.
type process struct {
	job     db.BackgroundJob
	lease   replicas.Key
	session *desktop.Session
	stop    context.CancelCauseFunc
	// done is closed once its end is recorded.
	done chan struct{}
}

// interruption is why a job is ended before its command has exited.
type interruption struct {
	status, reason string
	// asked is set if the person or the coworker asked for it, and so knows.
	asked bool
}

func (i *interruption) Error() string { return i.reason }

func (i *interruption) row() ended {
	return ended{db.JobEndParams{Status: i.status, Reason: i.reason, ExitCode: -1}, i.asked}
}

// ended is how a job ended.
type ended struct {
	db.JobEndParams
	asked bool
}

const inPart = " It may have taken effect in part, and is not run again."

var errRestart = &interruption{status: Lost, reason: "The server that ran it stopped or was restarted." + inPart}

func (s *Service) process(id string) *process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running[id]
}

// NewID returns an id for a job, short enough for a model to repeat.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// Start runs a permitted command that has a Job, and returns once it has begun.
func (s *Service) Start(
	ctx context.Context, caller calls.Caller, command shell.Command, cause *outbound.Gesture,
) error {
	life, stop := context.WithCancelCause(s.life)
	p := &process{
		lease: desktop.LeaseOf(caller), session: s.config.Sessions.Begin(caller, computers.Shell),
		stop: stop, done: make(chan struct{}),
	}
	// The process is listed for as long as its row says that it runs, so that it is never taken for lost.
	if err := s.add(command.Job, p); err != nil {
		stop(nil)
		return err
	}
	if err := s.prepare(ctx, p, command); err != nil {
		s.remove(command.Job, p)
		return err
	}
	s.store.Publish(Topic(caller.Person.ID))
	go func() {
		defer s.remove(command.Job, p)
		s.end(life, p.job, s.run(life, p, command, cause))
	}()
	for {
		if printed, _ := shell.Output.Call(ctx, p.session.Conn, command.Job); printed.Running {
			return nil
		}
		select {
		case <-p.done:
			return nil
		case <-ctx.Done():
			stop(&interruption{status: Stopped, reason: "The call that started it was stopped.", asked: true})
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (s *Service) add(id string, p *process) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	others := 0
	for _, other := range s.running {
		if other.lease == p.lease {
			others++
		}
	}
	switch {
	case s.life.Err() != nil:
		return calls.Stopf(calls.Failed, "The server is shutting down, so the job was not started.")
	case others >= MaxRunning:
		return calls.Stopf(calls.Failed, "This computer already runs %d background jobs, which is the limit. "+
			"Wait for one, or stop one, with computer_job.", MaxRunning)
	}
	s.running[id] = p
	s.ending.Add(1)
	return nil
}

func (s *Service) remove(id string, p *process) {
	p.stop(nil)
	p.session.End()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.running, id)
	close(p.done)
	s.ending.Done()
}

func (s *Service) prepare(ctx context.Context, p *process, command shell.Command) (err error) {
	if err := p.session.OpenApart(ctx); err != nil {
		return err
	}
	caller := p.session.Caller
	p.job, err = s.store.JobAdd(ctx, db.JobAddParams{
		ID: command.Job, ThreadID: caller.Thread, TurnID: caller.Turn, SharedComputer: caller.Coworker.SharedComputer,
		Command: channels.Clean(s.config.Vault.For(caller.Person.ID).Scrub(command.Line)),
	})
	if err != nil {
		return calls.StorageFailed(err)
	}
	return nil
}

func (s *Service) run(life context.Context, p *process, command shell.Command, cause *outbound.Gesture) ended {
	ctx, unguard := s.config.Pauses.CancelOnPause(life, p.job.CoworkerID, p.job.PersonID)
	defer unguard()
	ctx, undriven := p.session.UntilDriven(ctx)
	defer undriven()
	go s.watch(ctx, p)

	// The command outlasts ctx for a moment, so that what it has printed can be kept.
	running, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	last := make(chan shell.Exit, 1)
	spare := context.AfterFunc(ctx, func() {
		defer kill()
		soon, cancel := context.WithTimeout(running, 2*time.Second)
		defer cancel()
		printed, _ := shell.Output.Call(soon, p.session.Conn, command.Job) // it may have ended
		last <- printed.Exit
	})
	exit, err := p.session.Run(running, command, cause)
	var end ended
	switch interrupted := !spare(); {
	case err == nil:
		end = endOf(exit)
	case interrupted:
		exit = <-last
		end = interruptionOf(context.Cause(ctx)).row()
	case errors.Is(err, link.ErrBroken):
		reason := "The computer's shell ended (" + p.session.Cause() + "), as it does in a restart." + inPart
		end = (&interruption{status: Lost, reason: reason}).row()
	default:
		end = (&interruption{status: Stopped, reason: db.Text(err.Error(), 2000)}).row()
	}
	s.addOutput(&end.JobEndParams, p, exit)
	return end
}

func endOf(exit shell.Exit) (end ended) {
	end.Status = Exited
	end.ExitCode = int32(exit.Code)
	end.Reason = db.Text(exit.Note, 2000)
	if exit.TimedOut {
		end.Reason = "It reached its time limit, which timeoutMs sets."
	}
	if exit.Code == -1 {
		end.Status = Stopped
	}
	return end
}

func interruptionOf(cause error) *interruption {
	if known, ok := errors.AsType[*interruption](cause); ok {
		return known
	}
	if errors.Is(cause, desktop.ErrDriven) {
		return &interruption{status: Stopped, reason: "A person took the wheel." + inPart}
	}
	return &interruption{status: Stopped, reason: "An administrator paused this work." + inPart}
}

// addOutput adds what a job has printed, without stored secrets, and the connections that it was refused.
func (s *Service) addOutput(to *db.JobEndParams, p *process, exit shell.Exit) {
	secrets := s.config.Vault.For(p.job.PersonID)
	to.Stdout = channels.Clean(secrets.ScrubPart(exit.BeforeStdout, exit.Stdout, ""))
	to.Stderr = channels.Clean(secrets.ScrubPart(exit.BeforeStderr, exit.Stderr, ""))
	to.Truncated = exit.Truncated
	if blocked := p.session.Blocked(); len(blocked) > 0 {
		to.Blocked, _ = json.Marshal(blocked) // plain data
	}
}

// watch stops a job once the database says that it may not go on.
func (s *Service) watch(ctx context.Context, p *process) {
	wake, cancel := s.store.Subscribe(stopTopic, channels.ListTopic(p.job.PersonID))
	defer cancel()
	check := time.Tick(checkEvery)
	for {
		// After any other error, the next round may succeed.
		if reason, err := s.store.JobStopReason(ctx, p.job.ID); reason != "" || db.Missing(err) {
			p.stop(&interruption{status: Stopped, reason: cmp.Or(reason, "Its channel was deleted."), asked: true})
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-check:
		}
	}
}

// Get returns one of a thread's jobs.
func (s *Service) Get(ctx context.Context, thread, id string) (db.BackgroundJob, error) {
	job, err := s.store.JobGet(ctx, db.JobGetParams{ID: channels.Clean(id), ThreadID: thread})
	if db.Missing(err) {
		return job, calls.Stopf(calls.Invalid, "This conversation has no job %.40q. Leave out id to list them.", id)
	}
	return job, err
}

// Stop ends a job for its coworker.
func (s *Service) Stop(job db.BackgroundJob) {
	if p := s.process(job.ID); p != nil {
		p.stop(&interruption{status: Stopped, reason: "The coworker stopped it.", asked: true})
	}
}

// Await returns a job as it stands when it has ended or the time has passed, with what it has printed so far.
func (s *Service) Await(ctx context.Context, job db.BackgroundJob, most time.Duration) (db.BackgroundJob, error) {
	p := s.process(job.ID)
	if p == nil {
		s.reportIfLost(ctx, job)
		return s.Get(ctx, job.ThreadID, job.ID)
	}
	select {
	case <-p.done:
		return s.Get(ctx, job.ThreadID, job.ID)
	case <-ctx.Done():
	case <-time.After(most):
	}
	if printed, err := shell.Output.Call(ctx, p.session.Conn, job.ID); err == nil && printed.Running {
		var now db.JobEndParams
		s.addOutput(&now, p, printed.Exit)
		job.Stdout, job.Stderr, job.Truncated, job.Blocked = now.Stdout, now.Stderr, now.Truncated, now.Blocked
		return job, nil
	}
	select {
	case <-p.done:
		return s.Get(ctx, job.ThreadID, job.ID)
	case <-ctx.Done():
		return job, ctx.Err()
	}
}
