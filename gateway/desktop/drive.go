package desktop

import (
	"context"
	"io"
	"slices"

	"openbot/computers/browser"
	"openbot/computers/link"
	"openbot/computers/shell"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/desktop/outbound"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/policy"
)

// Input is one event from a person who drives.
type Input = browser.Input

const maxInputs = 500

// Inputs applies what the person at the wheel does with their mouse and keyboard.
type Inputs struct {
	wheels   *Wheels
	outbound *outbound.Service
	log      activityLog

	drive work[[]Input, none]
	stage work[browser.File, string]
}

func newInputs(m *replicas.Member, wheels *Wheels, requests *outbound.Service, log activityLog) *Inputs {
	in := &Inputs{wheels: wheels, outbound: requests, log: log}
	in.drive = shareWork(m, "drive", in.driveHere)
	in.stage = shareWork(m, "stage", in.stageHere)
	return in
}

// Drive applies the input of the person who holds the wheel, in order. What it does to the page is recorded first.
func (in *Inputs) Drive(ctx context.Context, caller calls.Caller, inputs []Input) error {
	if len(inputs) > maxInputs {
		return fault.New(fault.TooLarge, "Send at most %d inputs at a time.", maxInputs)
	}
	_, err := in.drive(ctx, caller, inputs, nil)
	return err
}

func (in *Inputs) driveHere(ctx context.Context, caller calls.Caller, inputs []Input, _ io.Reader) (none, error) {
	s, err := in.wheels.drive(ctx, caller)
	if err != nil {
		return none{}, err
	}
	defer s.End()
	return none{}, in.apply(ctx, s, inputs)
}

func (in *Inputs) apply(ctx context.Context, s *Session, inputs []Input) (err error) {
	batch := browser.Driving{Thread: s.Caller.Thread, Epoch: s.PolicyVersion(), Locale: s.Locale()}
	send := func() (err error) {
		if len(batch.Inputs) > 0 {
			_, err = browser.Drive.Call(ctx, s.Conn, batch)
		}
		batch.Inputs = nil
		batch.Gesture = 0
		return forPeople(err)
	}
	for _, input := range inputs {
		if input.Type == "open" {
			if input.Text, err = WebAddress(input.Text); err != nil {
				return fault.New(fault.Invalid, "%v", err)
			}
		}
		if says := in.describe(s.Caller, input); says != "" {
			if err := send(); err != nil {
				return err
			}
			if batch.Gesture, err = in.record(ctx, s, batch, input, says); err != nil {
				return err
			}
			s.addToRecording(ctx, input)
		} else if recording, _ := s.computer.records(s.Caller.Person.ID); recording && input.Type == "up" {
			// Where a button comes up tells a drag from a click.
			if err := send(); err != nil {
				return err
			}
			s.addToRecording(ctx, input)
		} else {
			in.log.countTyping(s.computer, s.Caller, input)
			if batch.Gesture == 0 && (input.Type == "text" || input.Type == "keydown") {
				typing := &outbound.Gesture{Manual: true, Did: "Used the keyboard"}
				in.outbound.Begin(s.Caller.Thread, typing)
				batch.Gesture = typing.Number
			}
		}
		batch.Inputs = append(batch.Inputs, input)
	}
	acts := func(input Input) bool { return input.Type != "move" && input.Type != "wheel" }
	if slices.ContainsFunc(inputs, acts) {
		s.computer.changeWheelUse(func(u *wheelUse) { u.driven = withThread(u.driven, s.Caller.Thread) })
		defer s.addToRecording(ctx)
	}
	return send()
}

// Stage takes a file from the person who drives, for an Input of the type "files", and returns its id.
func (in *Inputs) Stage(
	ctx context.Context, caller calls.Caller, name string, size int64, content io.Reader,
) (string, error) {
	if size > shell.MaxFile {
		return "", fault.New(fault.TooLarge, "A file may have at most %d MB.", shell.MaxFile>>20)
	}
	return in.stage(ctx, caller, browser.File{Name: uploadName(name), Bytes: size}, content)
}

func (in *Inputs) stageHere(
	ctx context.Context, caller calls.Caller, file browser.File, content io.Reader,
) (string, error) {
	s, err := in.wheels.drive(ctx, caller)
	if err != nil {
		return "", err
	}
	defer s.End()
	id, err := s.Stage(ctx, file.Name, file.Bytes, content)
	return id, forPeople(err)
}

// Stage gives the session's browser a file to upload, and returns its id.
func (s *Session) Stage(ctx context.Context, name string, size int64, content io.Reader) (string, error) {
	id, stream, err := browser.Stage.Open(ctx, s.Conn, browser.File{Name: name, Bytes: size})
	if err != nil {
		return "", err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	if _, err := io.CopyN(stream, content, size); err != nil {
		return "", err
	}
	return id, link.ReadAnswer(stream, &struct{}{})
}

var inputWords = map[string]string{
	"down":     "Clicked",
	"back":     "Went back",
	"forward":  "Went forward",
	"reload":   "Reloaded the page",
	"answer":   "Answered a dialog",
	"choose":   "Chose an option",
	"closetab": "Closed a tab",
}

// describe words an input that gets an audit row of its own, and is "" for any other.
func (in *Inputs) describe(caller calls.Caller, input Input) string {
	switch {
	case input.Type == "open":
		return "Opened " + in.log.vault.For(caller.Person.ID).URL(input.Text)
	case input.Type == "keydown" && input.Key == "Enter":
		return "Pressed Enter in"
	case input.Type == "files" && len(input.Files) > 0:
		return "Picked " + Counted(len(input.Files), "file")
	}
	return inputWords[input.Type]
}

// record commits the row of an input, and returns its number as the cause of the requests that follow.
func (in *Inputs) record(
	ctx context.Context, s *Session, at browser.Driving, input Input, says string,
) (gesture int64, err error) {
	in.log.flushTyping(s.computer)
	var effect browser.Effect
	g := &outbound.Gesture{Manual: true}
	if input.Type == "down" || input.Type == "keydown" || input.Type == "answer" {
		at.Inputs = []Input{input}
		target, _ := browser.Aim.Call(ctx, s.Conn, at) // a page that cannot be read can still be driven
		if len(target.Effects) > 0 {
			effect = target.Effects[0]
		}
		effect.Key = input.Key
		g.Facts = FactsOf(effect)
		g.Control = ControlOf(effect, target.Surroundings)
		g.Row = target.Surroundings.Row
	}
	if input.Type == "down" || input.Type == "keydown" {
		says += " " + NameOf(effect.Element) + OnHost(effect.URL)
	}
	if err := in.log.personActed(ctx, s.Caller, says, policy.PageAt(effect.URL).Host); err != nil {
		return 0, err
	}
	g.Did = says
	if input.Type == "answer" && !input.Accept {
		g.Control.Name = "Cancel"
	}
	in.outbound.Begin(s.Caller.Thread, g)
	return g.Number, nil
}
