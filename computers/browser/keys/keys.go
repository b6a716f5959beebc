// Package keys reads the names of keys and shortcuts, such as "Enter" or
// "Control+a", and makes the events by which Chromium learns of them.
package keys

import (
	"fmt"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"
)

// The modifiers, as the DevTools protocol numbers them.
const (
	Alt = 1 << iota
	Control
	Meta
	Shift
)

// Chord is a key and the modifiers held with it.
type Chord struct {
	Key       string // as in a DOM KeyboardEvent
	Code      string // if empty, that of a US keyboard
	Modifiers int
}

// The browser runs on Linux, where the shortcuts that a Mac has on Meta are on Control.
var modifiers = map[string]int{
	"alt": Alt, "option": Alt, "shift": Shift,
	"control": Control, "ctrl": Control, "meta": Control, "cmd": Control, "command": Control, "controlormeta": Control,
}

var aliases = map[string]string{
	"return": "Enter", "numpadenter": "Enter", "\n": "Enter", "\r": "Enter", "\t": "Tab", "space": " ", "spacebar": " ",
	"esc": "Escape", "del": "Delete", "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
}

// named holds the keys whose names are words, by those words in lower case.
var named = sync.OnceValue(func() map[string]*kb.Key {
	keys := map[string]*kb.Key{}
	for _, key := range kb.Keys {
		if name := strings.ToLower(key.Key); len(name) > 1 && (keys[name] == nil || key.Code < keys[name].Code) {
			keys[name] = key
		}
	}
	return keys
})

// Parse reads a key, with any modifiers before it, whatever their letter case.
func Parse(text string) (Chord, error) {
	var chord Chord
	key := text
	for {
		name, rest, _ := strings.Cut(key, "+")
		modifier := modifiers[strings.ToLower(strings.TrimSpace(name))]
		if modifier == 0 || rest == "" {
			break
		}
		chord.Modifiers |= modifier
		key = rest
	}
	if trimmed := strings.TrimSpace(key); trimmed != "" {
		key = trimmed
	}
	if alias, ok := aliases[strings.ToLower(key)]; ok {
		key = alias
	}
	if known := named()[strings.ToLower(key)]; known != nil {
		chord.Key = known.Key
	} else if r, size := utf8.DecodeRuneInString(key); size == len(key) && r != utf8.RuneError && unicode.IsPrint(r) {
		chord.Key = key
	} else {
		return Chord{}, fmt.Errorf(`%.40q is not a key. Name one, such as "Enter", "Tab", "ArrowDown", `+
			`"a" or "Control+a"; type text with computer_type`, text)
	}
	return chord, nil
}

// ParseModifiers reads the names of keys that are held during a click or a drag.
func ParseModifiers(names []string) (held int, err error) {
	for _, name := range names {
		modifier := modifiers[strings.ToLower(strings.TrimSpace(name))]
		if modifier == 0 {
			return 0, fmt.Errorf(`%.40q cannot be held. Name "Control", "Shift" or "Alt"`, name)
		}
		held |= modifier
	}
	return held, nil
}

// Names spells the modifiers that are held.
func Names(held int) (names []string) {
	for i, name := range []string{"Alt", "Control", "Meta", "Shift"} {
		if held&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// String is the one spelling of a chord, which is what rules see.
func (c Chord) String() string {
	key := c.Key
	if key == " " {
		key = "Space"
	}
	return strings.Join(append(Names(c.Modifiers), key), "+")
}

// Down is the event of pressing the chord.
func (c Chord) Down() input.DispatchKeyEventParams {
	event := c.Up()
	event.Type = input.DispatchKeyEventTypeRawKeyDown
	if c.Key == "Enter" {
		event.Text = "\r"
	} else if utf8.RuneCountInString(c.Key) == 1 && event.Modifiers&(Control|Alt) == 0 {
		event.Text = c.Key
	}
	if event.Text != "" {
		event.Type = input.DispatchKeyEventTypeKeyDown
		event.UnmodifiedText = event.Text
	}
	return event
}

// Up is the event of letting the chord go.
func (c Chord) Up() input.DispatchKeyEventParams {
	event := input.DispatchKeyEventParams{
		Type:      input.DispatchKeyEventTypeKeyUp,
		Key:       c.Key,
		Code:      c.Code,
		Modifiers: int64(Held(c.Modifiers)),
	}
	key := named()[strings.ToLower(c.Key)]
	if r, size := utf8.DecodeRuneInString(c.Key); size == len(c.Key) && unicode.IsPrint(r) {
		key = kb.Keys[r]
		if r >= utf8.RuneSelf {
			// chromedp files its named keys under letters such as é. On a keyboard these take AltGr or Option.
			key = nil
			event.Modifiers &= Shift
		}
	}
	if key != nil {
		event.WindowsVirtualKeyCode = key.Windows
		if event.Code == "" {
			event.Code = key.Code
		}
	}
	return event
}

// Held returns the modifiers that the browser should see for those that a person holds.
func Held(modifiers int) int {
	if modifiers&Meta != 0 {
		return modifiers&^Meta | Control
	}
	return modifiers
}
