// Package jobs keeps commands running after the calls that started them. A job has a row, which outlasts it, and a
// process on the replica that holds its computer. It keeps that computer awake. A pause, the wheel and a stopped
// turn end it as they end any command, and a row whose process is gone is reported as lost.
package jobs

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/desktop"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/pause"
	"openbot/gateway/vault"
)

// The statuses of a job.
const (
	Running = "running"
	Exited  = "exited"
	Stopped = "stopped"
	Lost    = "lost"
)

// MaxRunning is how many jobs one computer runs at once.
const MaxRunning = 4

const (
	// checkEvery is how soon a change that wakes nobody, such as a crash, is noticed.
	checkEvery = 5 * time.Second
	// stopTopic is published when a person has asked a job to stop.
	stopTopic = "jobs"

	stoppedByPerson = "The person stopped it."
	// noticeOutput is how many bytes from the end of each stream the channel shows.
	noticeOutput = 4000
)

// Config is what jobs need.
type Config struct {
	Store    *db.Store
	Audit    *audit.Log
	Vault    *vault.Vault
	Pauses   *pause.Service
	Replicas *replicas.Member
	Sessions *desktop.Sessions
	Channels *channels.Service
}

// Service runs this replica's jobs, and finds those that any replica has lost.
type Service struct {
	config   Config
	store    *db.Store
	runsHere replicas.Work[string, bool]

	life   context.Context
	close  context.CancelCauseFunc
	ending sync.WaitGroup

	mu      sync.Mutex
	running map[string]*process
}

// New returns a service with no job running.
func New(config Config) *Service {
	s := &Service{config: config, store: config.Store, running: map[string]*process{}}
	s.life, s.close = context.WithCancelCause(context.Background())
	s.runsHere = replicas.Share(config.Replicas, "runs job",
		replicas.Once(func(_ context.Context, id string, _ io.Reader) (bool, error) {
			return s.process(id) != nil, nil
		}))
	return s
}

// Run reports lost jobs and forgets old ones, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	check := time.Tick(checkEvery)
	prune := time.Tick(time.Hour)
	for {
		s.reportLost(ctx)
		select {
		case <-ctx.Done():
			return nil
		case <-check:
		case <-prune:
			_ = s.store.JobsPrune(ctx) // the next round may succeed
		}
	}
}

// Close ends this replica's jobs, and returns once that is recorded.
func (s *Service) Close() {
	s.mu.Lock()
	s.close(errRestart)
	s.mu.Unlock()
	s.ending.Wait()
}

func (s *Service) reportLost(ctx context.Context) {
	jobs, _ := s.store.JobsRunning(ctx) // the next round may succeed
	for _, job := range jobs {
		s.reportIfLost(ctx, job)
	}
}

func (s *Service) reportIfLost(ctx context.Context, job db.BackgroundJob) {
	if job.Status != Running {
		return
	}
	if runs, err := s.runsHere.One(ctx, desktop.LeaseOf(callerOf(job)), job.ID, nil); err == nil && !runs {
		s.end(ctx, job, errRestart.row())
	}
}

func callerOf(job db.BackgroundJob) calls.Caller {
	return calls.Caller{
		Thread: job.ThreadID, Turn: job.TurnID, Person: db.Person{ID: job.PersonID},
		Coworker: db.Coworker{ID: job.CoworkerID, SharedComputer: job.SharedComputer},
	}
}

// Topic is published when one of a person's jobs has begun or ended.
func Topic(person string) string { return "jobs:" + person }

// RunningIn lists the person's jobs that run for a channel, oldest first.
func (s *Service) RunningIn(ctx context.Context, person, channel string) ([]db.BackgroundJob, error) {
	return s.store.JobsRunningIn(ctx, db.JobsRunningInParams{PersonID: person, ChannelID: channel})
}

// AskStop has one of the person's jobs stopped soon, on whichever replica it runs.
func (s *Service) AskStop(ctx context.Context, person, id string) error {
	found, err := s.store.JobAskStop(ctx, db.JobAskStopParams{
		ID: channels.Clean(id), PersonID: person, Reason: stoppedByPerson,
	})
	if err == nil && found == 0 {
		return fault.New(fault.NotFound, "There is no such job.")
	}
	s.store.Publish(stopTopic)
	return err
}

// News returns, once, a sentence for each of a thread's jobs that has ended, but for one.
func (s *Service) News(ctx context.Context, thread, except string) (notes []string) {
	ended, _ := s.store.JobsTell(ctx, thread) // they are then told with a later result
	for _, job := range ended {
		if job.ID != except {
			says := describeEnd(job.Command, job.Status, job.Reason, job.ExitCode)
			notes = append(notes, says+" Its id for computer_job is "+job.ID+".")
		}
	}
	return notes
}

func describeEnd(command, status, reason string, exitCode int32) string {
	subject := "The background job “" + channels.Shorten(command, 80) + "”"
	if status == Exited {
		return fmt.Sprintf("%s ended with exit code %d.", subject, exitCode)
	}
	return fmt.Sprintf("%s was %s. %s", subject, status, reason)
}

// lastOutput is the Result of a job's notice.
func lastOutput(end ended) string {
	last := func(text string) string {
		if len(text) <= noticeOutput {
			return text
		}
		return "…" + strings.ToValidUTF8(text[len(text)-noticeOutput:], "")
	}
	output, _ := json.Marshal(map[string]string{"stdout": last(end.Stdout), "stderr": last(end.Stderr)}) // plain data
	return string(output)
}

// end records how a job ended, unless that has been done. The channel is told of an end that it does not yet show.
func (s *Service) end(ctx context.Context, job db.BackgroundJob, end ended) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	defer s.store.Publish(Topic(job.PersonID))
	end.ID = job.ID
	says := describeEnd(job.Command, end.Status, end.Reason, end.ExitCode)
	announce := job.TurnID != "" && (!end.asked || end.Reason == stoppedByPerson)
	record := func(q *db.Queries) error {
		if changed, err := q.JobEnd(ctx, end.JobEndParams); err != nil || changed == 0 {
			return err
		}
		payload := audit.Payload{Says: s.config.Vault.For(job.PersonID).Line(says, 300)}
		if err := s.config.Audit.RecordIn(ctx, q, callerOf(job).Entry(audit.JobEnded, payload)); err != nil {
			return err
		}
		busy, err := q.ThreadsInUse(ctx, []string{job.ThreadID})
		if err != nil || !announce || end.Status == Exited && len(busy) > 0 {
			return err
		}
		return channels.PutItem(ctx, q, db.Item{
			ID: "job-" + job.ID, TurnID: job.TurnID, Kind: channels.Notice, Status: channels.Done, Text: says,
			Result: lastOutput(end),
		})
	}
	turn, err := s.store.TurnGet(ctx, db.TurnGetParams{ID: job.TurnID, PersonID: job.PersonID})
	if db.Missing(err) {
		err = s.store.Tx(ctx, record)
	} else if err == nil {
		err = s.config.Channels.Change(ctx, turn.ChannelID, record)
		s.config.Channels.Announce(turn)
	}
	if err != nil {
		slog.Warn("could not record the end of a background job; it will be reported as lost", "error", err)
	}
}
