package browser

import "openbot/computers/link"

// The calls behind the live screen and the wheel.
const (
	// Watch follows a thread's active tab: after the first answer, each further one is a Frame.
	// Nothing is sent while the page is still, and a slow reader gets only the newest.
	Watch link.Method[string, struct{}] = "browser.watch"
	// Drive applies a person's input to a thread's active tab, in order, and does not wait for its consequences.
	Drive link.Method[Driving, struct{}] = "browser.drive"
	// Aim says what a person's input would fall on: the element under a press, or else the focused one.
	Aim link.Method[Driving, Effect] = "browser.aim"
	// Picture photographs a thread's active tab once it is idle, with secrets hidden. No action waits for it.
	Picture link.Method[string, []byte] = "browser.picture"
)

// The size of the viewport, in CSS pixels.
const (
	Width  = 1280
	Height = 800
)

// Frame is the state of the screen. JPEG is empty if the picture has not changed,
// and may be smaller than the viewport while the page moves.
type Frame struct {
	JPEG   []byte  `json:"jpeg,omitempty"`
	Tabs   []Tab   `json:"tabs"`
	Dialog *Dialog `json:"dialog,omitempty"`
	// Choices are the options of a native select that a person opened; Chromium does not paint its popup.
	Choices []Choice `json:"choices,omitempty"`
	// WantsFiles is set while a file picker that a person opened is waiting.
	WantsFiles bool `json:"wantsFiles,omitempty"`
	// Notice says why the tab's last load was refused or failed.
	Notice string `json:"notice,omitempty"`
	// Status says what became of the last download, or that a reload was stopped.
	Status string `json:"status,omitempty"`
}

// Choice is an option of a native select.
type Choice struct {
	Label    string `json:"label"`
	Selected bool   `json:"selected,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}

// Driving is a person's input and the thread whose tabs get it.
type Driving struct {
	Thread string
	Epoch  int64
	Inputs []Input
}

// Input is one event from a person. Type says which other fields count:
//
//	move, down, up           X, Y, Button, Clicks, Modifiers
//	wheel                    X, Y, DeltaX, DeltaY
//	keydown, keyup           Key and Code as in a DOM KeyboardEvent, Modifiers
//	text                     Text, pasted or composed
//	open                     Text, a URL; the load is judged like any other
//	back, forward, reload, newtab
//	switchtab, closetab      Index, a tab's id
//	answer                   Accept, Text, for the dialog
//	choose                   Index into Frame.Choices; -1 closes the list
//	files                    Files, the ids of staged files; none cancels the picker
type Input struct {
	Type      string   `json:"type"`
	X         float64  `json:"x,omitempty"`
	Y         float64  `json:"y,omitempty"`
	DeltaX    float64  `json:"deltaX,omitempty"`
	DeltaY    float64  `json:"deltaY,omitempty"`
	Button    string   `json:"button,omitempty"` // "left", "right" or "middle"; on a move, the one that is held
	Clicks    int      `json:"clicks,omitempty"`
	Modifiers int      `json:"modifiers,omitempty"` // Alt 1, Control 2, Meta 4, Shift 8
	Key       string   `json:"key,omitempty"`
	Code      string   `json:"code,omitempty"`
	Text      string   `json:"text,omitempty"`
	Index     int      `json:"index,omitempty"`
	Accept    bool     `json:"accept,omitempty"`
	Files     []string `json:"files,omitempty"`
}
