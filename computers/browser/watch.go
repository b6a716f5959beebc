package browser

import (
	"bytes"
	"context"
	"image/jpeg"
	"io"
	"net"
	"reflect"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"openbot/computers/browser/devtools"
	"openbot/computers/link"
)

// The calls behind the live screen and the wheel.
const (
	// Watch follows a thread's active tab: after the first answer, each further one is a Frame.
	// Nothing is sent while the page is still, and a slow reader gets only the newest.
	Watch link.Method[string, struct{}] = "browser.watch"
	// Drive applies a person's input to a thread's active tab, in order, and does not wait for its consequences.
	Drive link.Method[Driving, struct{}] = "browser.drive"
	// Aim says what a person's input would fall on: the element under a press, or else the focused one.
	Aim link.Method[Driving, Target] = "browser.aim"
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
	Locale Locale `json:",omitzero"`
	Inputs []Input
	// Gesture is as in Request.
	Gesture int64 `json:",omitempty"`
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

const (
	// castRate is in bytes of JPEG a second. In base64 it stays under 1.5 MB.
	castRate = 1_050_000
	// castGap is the least time between two frames.
	castGap = 40 * time.Millisecond
	// movingFrame is the largest frame that leaves room for 17 a second.
	movingFrame = castRate / 17
	// stillAfter is the pause after which a page counts as still, and is sent sharp.
	stillAfter = 200 * time.Millisecond
)

// grades are the qualities of the live screen, sharpest first. A page in motion gets the best that fits movingFrame.
var grades = []struct{ quality, width int64 }{{70, Width}, {45, 1120}, {35, 960}, {30, 720}, {25, 560}, {20, 400}}

// screen is a thread's live picture.
type screen struct {
	viewers int
	casting bool
	jpeg    []byte
	version int
	arrived *page.EventScreencastFrame // from the active tab, and not yet acknowledged
}

func (b *browser) followScreens() {
	devtools.On(b.Conn, page.ScreencastFrame, func(s devtools.Session, e *page.EventScreencastFrame) {
		if t := b.owned(s); t != nil && t == t.thread.active {
			t.thread.screen.arrived = e
		}
	})
}

func (b *browser) watch(ctx context.Context, id string) (struct{}, func(net.Conn), error) {
	return struct{}{}, func(stream net.Conn) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() {
			_, _ = io.Copy(io.Discard, stream)
			cancel()
		}()
		b.Do(func() { b.show(ctx, id, stream) })
	}, nil
}

// show sends one viewer the newest state of a thread's screen, whenever it has changed.
func (b *browser) show(ctx context.Context, id string, viewer io.Writer) {
	th, release := b.hold(id)
	defer release()
	th.screen.viewers++
	defer func() { th.screen.viewers-- }()
	if !th.screen.casting {
		th.screen.casting = true
		go b.Do(func() { b.cast(th) })
	}
	var last Frame
	for version := -1; ; {
		changed := func() bool { return th.screen.version != version || !reflect.DeepEqual(b.screenState(th), last) }
		if b.Until(ctx, changed) != nil {
			return
		}
		last = b.screenState(th)
		frame := last
		if th.screen.version != version {
			frame.JPEG = th.screen.jpeg
			version = th.screen.version
		}
		var err error
		b.Aside(func() { err = link.WriteAnswer(viewer, frame, nil) })
		if err != nil {
			return
		}
	}
}

func (b *browser) screenState(th *thread) Frame {
	t := th.active
	state := Frame{Tabs: b.shownTabs(th), Dialog: b.shownDialog(t), WantsFiles: t != nil && t.picker != nil}
	state.Status = b.shown(th.status, maxMessage)
	if t != nil && t.choices != nil {
		state.Choices = t.choices.options
	}
	if t != nil && t.failure != nil {
		state.Notice = b.shown(t.failure.Error(), maxMessage)
	}
	return state
}

// cast keeps a thread's picture current for as long as anybody watches.
func (b *browser) cast(th *thread) {
	defer func() { th.screen.casting = false }()
	ready := func() bool { return th.screen.viewers == 0 || th.active != nil }
	for b.Until(b.life, ready) == nil && th.screen.viewers > 0 && b.life.Err() == nil {
		t := th.active
		b.castTab(t)
		devtools.Send(t.session, page.StopScreencast, cdp.Empty{})
		th.screen.jpeg = nil
		th.screen.arrived = nil
	}
}

// castTab paces a tab's frames by holding back their acknowledgement, without which Chromium encodes no more.
func (b *browser) castTab(t *tab) {
	s := &t.thread.screen
	over := func() bool { return s.viewers == 0 || t.thread.active != t || b.life.Err() != nil }
	arrived := func() bool { return s.arrived != nil || over() }
	grade, moving, run := 0, 1, 0
	var acknowledged time.Time
	t.startCast(grade)
	for !over() {
		if !b.Within(b.life, stillAfter, arrived) {
			run = 0
			if grade > 0 {
				// The next motion starts one grade better, in case the page has become simpler.
				grade, moving = 0, max(1, grade-1)
				t.startCast(grade)
			}
			if b.Until(b.life, arrived) != nil {
				return
			}
		}
		frame := s.arrived
		s.arrived = nil
		if over() {
			return
		}
		if !bytes.Equal(frame.Data, s.jpeg) {
			s.jpeg = frame.Data
			s.version++
			run++
			b.Wake()
		}
		pause := castGap
		if run > 2 { // a lone change, such as the answer to a click, is never held up
			pause = max(pause, time.Duration(len(frame.Data))*time.Second/castRate)
		}
		b.Within(b.life, pause-time.Since(acknowledged), over)
		acknowledged = time.Now()
		devtools.Send(t.session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: frame.SessionID})
		if run > 2 && grade < len(grades)-1 && tooLarge(frame.Data, grade) {
			grade = max(grade+1, moving)
			t.startCast(grade)
		}
	}
}

// tooLarge says whether a frame shows that a grade is too good for motion.
// One that was made at an earlier grade does not.
func tooLarge(frame []byte, grade int) bool {
	header, err := jpeg.DecodeConfig(bytes.NewReader(frame))
	return len(frame) > movingFrame && err == nil && int64(header.Width) <= grades[grade].width
}

// startCast starts a tab's frames anew, which brings one at once.
func (t *tab) startCast(grade int) {
	g := grades[grade]
	devtools.Send(t.session, page.StopScreencast, cdp.Empty{})
	devtools.Send(t.session, page.StartScreencast, page.StartScreencastParams{
		Format:            page.StartScreencastFormatJpeg,
		Quality:           &g.quality,
		MaxWidth:          g.width,
		MaxHeight:         g.width * Height / Width,
		MaxFramesInFlight: 1, SendLastFrame: new(true),
	})
}
