package computer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"openbot/computers"
	"openbot/computers/shell"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/pictures"
	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/outbound"
	"openbot/gateway/policy"
	"openbot/gateway/tools/computer/jobs"
)

type listArgs struct {
	Path string `json:"path,omitempty"`
}

type readArgs struct {
	Path     string `json:"path"`
	Offset   int64  `json:"offset,omitempty" jsonschema:"a result's nextOffset"`
	Encoding string `json:"encoding,omitempty" jsonschema:"only if an error asks for it"`
}

type writeArgs struct {
	Path     string `json:"path"`
	Contents string `json:"contents"`
	Append   bool   `json:"append,omitempty"`
	Encoding string `json:"encoding,omitempty" jsonschema:"if not UTF-8"`
}

type commandArgs struct {
	Command    string `json:"command"`
	TimeoutMs  int64  `json:"timeoutMs,omitempty" jsonschema:"default 120000, max 600000"`
	Background bool   `json:"background,omitempty" jsonschema:"runs on for 1 hour by default, max 24"`
}

// fileTools use the workspace.
func (t *workspaceTools) fileTools() []*gateway.Tool {
	return []*gateway.Tool{
		gateway.NewTool(toolname.ListFiles, "List the files in the workspace, or in a folder of it.", t.listFiles),
		gateway.NewTool(toolname.ReadFile,
			"Read a workspace file: text, PDF, Office, mail, a scan or a picture.", t.readFile),
		gateway.NewTool(toolname.WriteFile, "Write a text file in the workspace.", t.writeFile),
		gateway.NewTool(toolname.EditFile,
			"Change one exact place in a text file of the workspace, and leave the rest as it is.", t.editFile),
		gateway.NewTool(toolname.GiveFile,
			"Hand over a finished file of the workspace, as a card in the channel with a download and a preview.",
			t.giveFile),
	}
}

// shellTools run commands.
func (t *workspaceTools) shellTools() []*gateway.Tool {
	const about = "Run bash in the workspace. Only files outlast it. $API_KEYS names variables that hold keys. " +
		"To make an office file, first cat $SKILLS/{workbook,letter,deck}.md."
	run := gateway.NewTool(toolname.RunCommand, about, t.runCommand)
	run.Frees = true
	job := gateway.NewTool(toolname.Job,
		"Read the output of a command that runs in the background, wait for it, or stop it.", t.job)
	job.Frees = true
	return []*gateway.Tool{run, job}
}

// atPath takes the one step of a file tool. plan has its words, and what a card should show.
func (t *workspaceTools) atPath(
	ctx context.Context, call *gateway.Call, typed, intent string, plan calls.Plan,
	act func(*desktop.Session, shell.Place) error,
) error {
	session := t.sessions.Begin(call.Caller, computers.Shell)
	defer session.End()
	var place shell.Place
	return call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, p *calls.Plan) (err error) {
			*p = plan
			place, err = session.Locate(ctx, typed, intent, p)
			return err
		},
		Act: func(ctx context.Context) error {
			if err := act(session, place); err != nil || intent == "write_file" {
				return session.Explain(err, intent == "write_file")
			}
			// Another thread may have written there since the step was resolved.
			marks, err := session.Marks(ctx, place)
			return cmp.Or(err, call.Read(ctx, marks))
		},
	})
}

func (t *workspaceTools) listFiles(
	ctx context.Context, call *gateway.Call, args listArgs,
) (result calls.Fields, err error) {
	folder := cmp.Or(args.Path, "the workspace")
	plan := calls.Plan{Do: "List the files in " + folder, Did: "Listed the files in " + folder}
	typed := cmp.Or(args.Path, ".")
	err = t.atPath(ctx, call, typed, "list_files", plan, func(session *desktop.Session, place shell.Place) error {
		listing, err := shell.List.Call(ctx, session.Conn, shell.Folder{Place: place})
		if err != nil {
			return err
		}
		names := make([]*string, len(listing.Entries))
		for i := range names {
			names[i] = &listing.Entries[i].Path
		}
		err = call.Read(ctx, policy.Seen{}, names...)
		result = calls.Fields{
			"path": place.Path, "entries": append([]shell.Entry{}, listing.Entries...), "truncated": listing.Truncated,
			"untrusted": calls.Untrusted,
		}
		if slices.ContainsFunc(listing.Entries, func(entry shell.Entry) bool { return entry.Folded }) {
			result["notes"] = []string{"To see into a folded folder, list it by its path."}
		}
		return err
	})
	return result, err
}

const maskedFileNote = "[REDACTED] here masks a secret that is in the file. Do not write this text back: " +
	"append to the file, or change its other parts with computer_edit_file."

func (t *workspaceTools) readFile(
	ctx context.Context, call *gateway.Call, args readArgs,
) (result calls.Fields, err error) {
	plan := calls.Plan{Do: "Read " + args.Path, Did: "Read " + args.Path}
	err = t.atPath(ctx, call, args.Path, "read_file", plan, func(session *desktop.Session, place shell.Place) error {
		if pictures.Named(place.Path) && args.Encoding == "" && args.Offset == 0 {
			if err := showPicture(ctx, call, session, place); err != nil {
				return err
			}
		}
		reading := shell.Reading{Place: place, Offset: args.Offset, Encoding: args.Encoding}
		if call.Turn != "" {
			reading.Limit = 16_000 // a model is given only so much of one result
		}
		text, err := shell.Read.Call(ctx, session.Conn, reading)
		if err != nil {
			return err
		}
		if shown := call.Secrets().ScrubPart(text.Before, text.Text, text.After); shown != text.Text {
			text.Text = shown
			text.Note = strings.TrimSpace(text.Note + " " + maskedFileNote)
		}
		err = call.Read(ctx, policy.Seen{}, &text.Text, &text.Note)
		result = calls.Fields{
			"path": place.Path, "text": text.Text, "truncated": text.NextOffset > 0, "bytes": text.Bytes,
			"untrusted": calls.Untrusted,
		}
		if text.NextOffset > 0 {
			result["nextOffset"] = text.NextOffset
		}
		if text.Encoding != "" {
			result["encoding"] = text.Encoding
		}
		if text.Note != "" {
			result["notes"] = []string{text.Note}
		}
		return err
	})
	return result, err
}

// showPicture makes a file the call's picture. What the compartment draws is encoded again, since it is not trusted.
func showPicture(ctx context.Context, call *gateway.Call, session *desktop.Session, place shell.Place) error {
	drawn, err := shell.Draw.Call(ctx, session.Conn, shell.Preview{Place: place, Number: 1})
	if err != nil {
		return err
	}
	if call.Image, err = pictures.ToJPEG(drawn.JPEG); err != nil {
		return calls.Stopf(calls.Failed, "This file cannot be shown: %v.", err)
	}
	return nil
}

func (t *workspaceTools) writeFile(
	ctx context.Context, call *gateway.Call, args writeArgs,
) (result calls.Fields, err error) {
	if len(args.Contents) > shell.MaxWrite {
		return nil, calls.Stopf(calls.Invalid,
			"One call writes at most %d bytes. Write the rest with append.", shell.MaxWrite)
	}
	plan := calls.Plan{
		Do: "Write " + args.Path, Did: "Wrote " + args.Path,
		Shows: []calls.Field{{Label: "Contents", Value: args.Contents}},
	}
	if args.Append {
		plan.Do = "Append to " + args.Path
		plan.Did = "Appended to " + args.Path
	}
	err = t.atPath(ctx, call, args.Path, "write_file", plan, func(session *desktop.Session, place shell.Place) error {
		writing := shell.Writing{Place: place, Contents: args.Contents, Append: args.Append, Encoding: args.Encoding}
		write := func() error {
			saved, err := shell.Write.Call(ctx, session.Conn, writing)
			result = calls.Fields{"path": place.Path, "bytes": saved.Bytes, "appended": args.Append}
			return err
		}
		if args.Append {
			return session.Change(ctx, write, place)
		}
		return session.Replace(ctx, write, place)
	})
	return result, err
}

func (t *workspaceTools) runCommand(ctx context.Context, call *gateway.Call, args commandArgs) (calls.Fields, error) {
	var kept rest
	if call.Resumes(&kept) && kept.Held != nil {
		requests := t.outbound.Collect(ctx, call.Thread)
		defer requests.End()
		return calls.Fields{"sent": true}, requests.Step(ctx, call, kept.Held, func(*calls.Plan) {})
	}
	command := shell.Command{Line: args.Command, Timeout: time.Duration(args.TimeoutMs) * time.Millisecond}
	if args.Background {
		command.Job = jobs.NewID()
	}
	switch _, longest := command.Timeouts(); {
	case strings.TrimSpace(args.Command) == "" || len(args.Command) > shell.MaxCommand:
		return nil, calls.Stopf(calls.Invalid,
			"A command has between 1 and %d bytes. Write a longer script to a file.", shell.MaxCommand)
	case args.TimeoutMs < 0 || args.TimeoutMs > longest.Milliseconds():
		return nil, calls.Stopf(calls.Invalid, "timeoutMs is at most %d.", longest.Milliseconds())
	}
	session := t.sessions.Begin(call.Caller, computers.Shell)
	defer session.End()
	var exit shell.Exit
	effects := []policy.Facts{{Intent: "run_command", Command: args.Command}}
	err := call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) (err error) {
			plan.Do = "Run " + args.Command
			plan.Did = "Ran " + args.Command
			plan.Effects = effects
			plan.Shows = []calls.Field{{Label: "Command", Value: args.Command}}
			if args.Background {
				plan.Do = "Run in the background: " + args.Command
				plan.Did = "Started in the background: " + args.Command
			}
			plan.Seen, err = session.MarksForCommand(ctx)
			return cmp.Or(session.CheckWheel(), err)
		},
		Act: func(ctx context.Context) (err error) {
			cause := &outbound.Gesture{Facts: effects[0], Counted: policy.Tallies(&effects[0]), Approved: call.Approved}
			if args.Background {
				return t.jobs.Start(ctx, call.Caller, command, cause)
			}
			if err := session.Open(ctx); err != nil {
				return err
			}
			ctx, done := session.UntilDriven(ctx)
			defer done()
			exit, err = session.Run(ctx, command, cause)
			if err != nil && errors.Is(context.Cause(ctx), desktop.ErrDriven) {
				return desktop.ErrDriven
			}
			return session.Explain(err, true)
		},
	})
	if err != nil {
		return nil, err
	}
	if args.Background {
		return t.startedJob(ctx, call, command.Job)
	}
	exit.Stdout = call.Secrets().ScrubPart(exit.BeforeStdout, exit.Stdout, "")
	exit.Stderr = call.Secrets().ScrubPart(exit.BeforeStderr, exit.Stderr, "")
	if err := call.Read(ctx, policy.Seen{}, &exit.Stdout, &exit.Stderr, &args.Command); err != nil {
		return nil, err
	}
	result := calls.Fields{
		"command": args.Command, "exitCode": exit.Code, "stdout": exit.Stdout, "stderr": exit.Stderr,
		"truncated": exit.Truncated, "timedOut": exit.TimedOut, "elapsedMs": exit.Elapsed.Milliseconds(),
		"untrusted": calls.Untrusted,
	}
	if notes := policy.Union(t.news(ctx, call, ""), []string{exit.Note}); len(notes) > 0 {
		result["notes"] = notes
	}
	session.ReportRefused(call, result)
	return result, nil
}

// news is what the coworker has yet to hear of its thread's requests, and of the ends of its jobs but for one.
func (t *workspaceTools) news(ctx context.Context, call *gateway.Call, job string) []string {
	requests := t.outbound.Collect(ctx, call.Thread)
	defer requests.End()
	notes, _ := requests.News()
	notes = append(notes, t.jobs.News(ctx, call.Thread, job)...)
	for i := range notes {
		notes[i] = call.Secrets().Scrub(notes[i])
	}
	return notes
}
