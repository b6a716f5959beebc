package desktop

import (
	"context"
	"time"
	"unicode/utf8"

	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/vault"
)

// shortcutKeys are Control and Meta, with which a letter types nothing.
const shortcutKeys = 2 | 4

// activityLog records what happens on a computer outside any tool call.
type activityLog struct {
	audit *audit.Log
	vault *vault.Vault
}

// typing is what a person has typed and the audit log does not show yet: its length, never the text.
type typing struct {
	by         calls.Caller
	characters int
}

func (l activityLog) entry(caller calls.Caller, event audit.Type, says string) audit.Entry {
	return caller.Entry(event, audit.Payload{Says: l.vault.For(caller.Person.ID).Line(says, 300)})
}

// personActed commits a row for what a person is about to do. host may be empty.
func (l activityLog) personActed(ctx context.Context, caller calls.Caller, says, host string) error {
	entry := l.entry(caller, audit.ComputerPersonActed, says)
	entry.Host = host
	_, err := l.audit.Record(ctx, entry)
	return err
}

func (l activityLog) downloadFailed(caller calls.Caller, says string) {
	l.audit.RecordAsync(l.entry(caller, audit.DownloadFailed, says))
}

func (l activityLog) countTyping(c *state, by calls.Caller, input Input) {
	characters := 0
	switch {
	case input.Type == "text":
		characters = utf8.RuneCountInString(input.Text)
	case input.Type == "keydown" && utf8.RuneCountInString(input.Key) == 1 && input.Modifiers&shortcutKeys == 0:
		characters = 1
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if characters > 0 && c.typed.characters == 0 {
		time.AfterFunc(10*time.Second, func() { l.flushTyping(c) })
	}
	c.typed = typing{by, c.typed.characters + characters}
}

func (l activityLog) flushTyping(c *state) {
	c.mu.Lock()
	typed := c.typed
	c.typed = typing{}
	c.mu.Unlock()
	if typed.characters > 0 {
		entry := l.entry(typed.by, audit.ComputerPersonActed, "Typed "+Counted(typed.characters, "character"))
		entry.Payload.Characters = new(typed.characters)
		l.audit.RecordAsync(entry)
	}
}
