package computer

import (
	"context"
	"io"
	"slices"
	"time"
	"unicode/utf8"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/shell"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/policy"
)

// Input is one event from a person who drives.
type Input = browser.Input

const (
	maxInputs = 500
	// shortcutKeys are Control and Meta, with which a letter types nothing.
	shortcutKeys = 2 | 4
)

// typing is what a person has typed and the trail does not show yet: its length, never the text.
type typing struct {
	by         calls.Caller
	characters int
}

// Drive applies the input of the person who holds the wheel, in order. What it does to the page is recorded first.
func (s *Service) Drive(ctx context.Context, caller calls.Caller, inputs []Input) error {
	if len(inputs) > maxInputs {
		return fault.New(fault.TooLarge, "Send at most %d inputs at a time.", maxInputs)
	}
	return s.holder.drive.do(ctx, caller, inputs)
}

func (s *Service) drive(ctx context.Context, caller calls.Caller, inputs []Input, _ io.Reader) (none, error) {
	v, err := s.driving(ctx, caller)
	if err != nil {
		return none{}, err
	}
	defer v.end()
	return none{}, v.apply(ctx, inputs)
}

func (v *visit) apply(ctx context.Context, inputs []Input) (err error) {
	s, caller := v.service, v.caller
	batch := browser.Driving{Thread: caller.Thread, Epoch: s.core.Policy.Current().Version()}
	send := func() (err error) {
		if len(batch.Inputs) > 0 {
			_, err = browser.Drive.Call(ctx, v.conn, batch)
		}
		batch.Inputs = nil
		return forPeople(err)
	}
	for _, input := range inputs {
		if input.Type == "open" {
			if input.Text, err = webAddress(input.Text); err != nil {
				return fault.New(fault.Invalid, "%v", err)
			}
		}
		if says := v.deed(input); says != "" {
			if err := send(); err != nil {
				return err
			}
			if err := v.recordDeed(ctx, batch, input, says); err != nil {
				return err
			}
			v.note(ctx, input)
		} else {
			s.countTyping(v.machine, caller, input)
		}
		batch.Inputs = append(batch.Inputs, input)
	}
	if slices.ContainsFunc(inputs, func(input Input) bool { return input.Type != "move" && input.Type != "wheel" }) {
		v.machine.changeWheelUse(func(u *wheelUse) { u.driven = withThread(u.driven, caller.Thread) })
		defer v.note(ctx)
	}
	return send()
}

// Stage takes a file from the person who drives, for an Input of the type "files", and returns its id.
func (s *Service) Stage(ctx context.Context, caller calls.Caller, name string, size int64, content io.Reader) (string, error) {
	if size > shell.MaxFile {
		return "", fault.New(fault.TooLarge, "A file may have at most %d MB.", shell.MaxFile>>20)
	}
	return s.holder.stage(ctx, caller, browser.File{Name: uploadName(name), Bytes: size}, content)
}

func (s *Service) stage(ctx context.Context, caller calls.Caller, file browser.File, content io.Reader) (string, error) {
	v, err := s.driving(ctx, caller)
	if err != nil {
		return "", err
	}
	defer v.end()
	id, err := v.stage(ctx, file.Name, file.Bytes, content)
	return id, forPeople(err)
}

func (s *Service) driving(ctx context.Context, caller calls.Caller) (*visit, error) {
	if s.core.Pauses.Covers(caller.Coworker.ID, caller.Person.ID) {
		return nil, calls.ErrPaused
	}
	if !s.driver(keyOf(caller), caller.Person.ID).Mine {
		return nil, fault.New(fault.Conflict, "Take the wheel first.")
	}
	v := s.visit(caller, computers.Browser)
	return v, forPeople(v.open(ctx))
}

// deed words an input that deserves a row of its own, and is "" for any other.
func (v *visit) deed(input Input) string {
	switch {
	case input.Type == "open":
		return "Opened " + v.service.core.Vault.For(v.caller.Person.ID).URL(input.Text)
	case input.Type == "keydown" && input.Key == "Enter":
		return "Pressed Enter in"
	case input.Type == "files" && len(input.Files) > 0:
		return "Picked " + counted(len(input.Files), "file")
	}
	return map[string]string{"down": "Clicked", "back": "Went back", "forward": "Went forward", "reload": "Reloaded the page",
		"answer": "Answered a dialog", "choose": "Chose an option", "closetab": "Closed a tab"}[input.Type]
}

func (v *visit) recordDeed(ctx context.Context, at browser.Driving, input Input, says string) error {
	s := v.service
	s.recordTyping(v.machine)
	var effect browser.Effect
	if input.Type == "down" || input.Type == "keydown" {
		at.Inputs = []Input{input}
		effect, _ = browser.Aim.Call(ctx, v.conn, at) // a page that cannot be read can still be driven
		says += " " + nameOf(effect.Element) + on(effect.URL)
	}
	entry := personActed(v.caller, s.core.Vault.For(v.caller.Person.ID).Line(says, 300))
	entry.Host = policy.PageAt(effect.URL).Host
	_, err := s.core.Audit.Record(ctx, entry)
	return err
}

func personActed(caller calls.Caller, says string) audit.Entry {
	return caller.Entry(audit.ComputerPersonActed, audit.Payload{Says: says})
}

func (s *Service) countTyping(m *machine, by calls.Caller, input Input) {
	characters := 0
	if input.Type == "text" {
		characters = utf8.RuneCountInString(input.Text)
	} else if input.Type == "keydown" && utf8.RuneCountInString(input.Key) == 1 && input.Modifiers&shortcutKeys == 0 {
		characters = 1
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if characters > 0 && m.typed.characters == 0 {
		time.AfterFunc(10*time.Second, func() { s.recordTyping(m) })
	}
	m.typed = typing{by, m.typed.characters + characters}
}

func (s *Service) recordTyping(m *machine) {
	m.mu.Lock()
	typed := m.typed
	m.typed = typing{}
	m.mu.Unlock()
	if typed.characters > 0 {
		entry := personActed(typed.by, "Typed "+counted(typed.characters, "character"))
		entry.Payload.Characters = new(typed.characters)
		s.core.Audit.RecordAsync(entry)
	}
}
