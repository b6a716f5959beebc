package computer

import (
	"context"
	"strings"
	"time"

	"openbot/computers/shell"
	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
	"openbot/gateway/tools/computer/jobs"
)

// runningOutput is how many bytes of each stream a job shows until it ends, since it may be asked many times.
const runningOutput = 4000

type jobArgs struct {
	ID     string `json:"id,omitempty" jsonschema:"leave out to list the jobs"`
	WaitMs int64  `json:"waitMs,omitempty" jsonschema:"first wait this long for its end, at most 600000"`
	Stop   bool   `json:"stop,omitempty"`
}

// startedJob is the result of a command that has been started in the background.
func (t *workspaceTools) startedJob(ctx context.Context, call *gateway.Call, id string) (calls.Fields, error) {
	job, err := t.jobs.Get(ctx, call.Thread, id)
	if err != nil {
		return nil, err
	}
	return t.jobResult(ctx, call, job, "computer_job reads its output, waits for it or stops it.")
}

// job is judged as a read. The command was judged when it began, and stopping it only takes something away.
func (t *workspaceTools) job(ctx context.Context, call *gateway.Call, args jobArgs) (result calls.Fields, err error) {
	switch {
	case args.WaitMs < 0 || args.WaitMs > shell.MaxTimeout.Milliseconds():
		return nil, calls.Stopf(calls.Invalid, "waitMs is at most %d.", shell.MaxTimeout.Milliseconds())
	case args.ID == "" && (args.Stop || args.WaitMs > 0):
		return nil, calls.Stopf(calls.Invalid, "Give the id of the job.")
	case args.ID == "":
		return t.listJobs(ctx, call)
	}
	var job db.BackgroundJob
	err = call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) (err error) {
			job, err = t.jobs.Get(ctx, call.Thread, args.ID)
			subject := strings.TrimSpace("the background job " + job.Command)
			plan.Do, plan.Did = "Check "+subject, "Checked "+subject
			if args.Stop && job.Status == jobs.Running {
				plan.Do, plan.Did = "Stop "+subject, "Stopped "+subject
			}
			plan.Effects = []policy.Facts{{Intent: "read"}}
			return err
		},
		Act: func(ctx context.Context) (err error) {
			wait := time.Duration(args.WaitMs) * time.Millisecond
			if args.Stop {
				t.jobs.Stop(job)
				wait = shell.MaxTimeout
			}
			job, err = t.jobs.Await(ctx, job, wait)
			return err
		},
	})
	if err != nil {
		return nil, err
	}
	return t.jobResult(ctx, call, job, "")
}

func (t *workspaceTools) listJobs(ctx context.Context, call *gateway.Call) (calls.Fields, error) {
	list := []calls.Fields{}
	plan := calls.Plan{
		Do: "List the background jobs", Did: "Listed the background jobs", Effects: []policy.Facts{{Intent: "read"}},
	}
	err := call.Simply(ctx, plan, func(ctx context.Context) error {
		rows, err := t.store.JobsOfThread(ctx, call.Thread)
		for _, job := range rows {
			list = append(list, calls.Fields{"id": job.ID, "command": db.Text(job.Command, 200), "status": job.Status})
		}
		return err
	})
	return calls.Fields{"jobs": list}, err
}

func (t *workspaceTools) jobResult(
	ctx context.Context, call *gateway.Call, job db.BackgroundJob, note string,
) (calls.Fields, error) {
	if err := call.Read(ctx, policy.Seen{}, &job.Stdout, &job.Stderr); err != nil {
		return nil, err
	}
	result := calls.Fields{"id": job.ID, "status": job.Status, "command": job.Command, "untrusted": calls.Untrusted}
	notes := t.news(ctx, call, job.ID)
	if job.EndedAt == nil {
		job.Truncated = job.Truncated || max(len(job.Stdout), len(job.Stderr)) > runningOutput
		job.Stdout = strings.ToValidUTF8(job.Stdout[max(0, len(job.Stdout)-runningOutput):], "")
		job.Stderr = strings.ToValidUTF8(job.Stderr[max(0, len(job.Stderr)-runningOutput):], "")
		notes = append(notes, note)
	} else {
		result["elapsedMs"] = job.EndedAt.Sub(job.StartedAt).Milliseconds()
		notes = append(notes, job.Reason)
	}
	result["stdout"] = job.Stdout
	result["stderr"] = job.Stderr
	result["truncated"] = job.Truncated
	if job.Status == jobs.Exited {
		result["exitCode"] = job.ExitCode
	}
	if job.Blocked != nil {
		result["blocked"] = job.Blocked
	}
	if notes = policy.Union(nil, notes); len(notes) > 0 {
		result["notes"] = notes
	}
	return result, nil
}
