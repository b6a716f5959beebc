package browser_test

import (
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/browser/keys"
	"openbot/computers/link"
)

type input = browser.Input

func (b *coworker) drive(inputs ...input) {
	b.t.Helper()
	_, err := call(b, browser.Drive, browser.Driving{Thread: b.thread, Epoch: b.epoch, Inputs: inputs})
	require.NoError(b.t, err)
}

func clickAt(x, y float64) []input {
	return []input{{Type: "move", X: x, Y: y}, {Type: "down", X: x, Y: y, Button: "left"}, {Type: "up", X: x, Y: y, Button: "left"}}
}

func stroke(key string, modifiers int) []input {
	return []input{{Type: "keydown", Key: key, Modifiers: modifiers}, {Type: "keyup", Key: key, Modifiers: modifiers}}
}

func typing(text string) (inputs []input) {
	for _, r := range text {
		inputs = append(inputs, stroke(string(r), 0)...)
	}
	return inputs
}

// viewer is a person who watches a thread's screen.
type viewer struct {
	t      testing.TB
	stream net.Conn
	browser.Frame
}

func (b *coworker) watch() *viewer {
	_, stream, err := browser.Watch.Open(b.t.Context(), b.rig.conn, b.thread)
	require.NoError(b.t, err)
	b.t.Cleanup(func() { _ = stream.Close() })
	return &viewer{t: b.t, stream: stream}
}

// next waits for a frame, and returns the size of its picture.
func (v *viewer) next(limit time.Duration) (int, error) {
	_ = v.stream.SetReadDeadline(time.Now().Add(limit))
	var frame browser.Frame
	if err := link.ReadAnswer(v.stream, &frame); err != nil {
		return 0, err
	}
	size := len(frame.JPEG)
	if size == 0 {
		frame.JPEG = v.JPEG
	}
	v.Frame = frame
	return size, nil
}

func (v *viewer) until(condition func() bool) {
	v.t.Helper()
	for deadline := time.Now().Add(patience); !condition(); {
		_, err := v.next(time.Until(deadline))
		require.NoError(v.t, err, "%+v %+v %q", v.Tabs, v.Dialog, v.Notice)
	}
}

// sees waits until the screen is red, green or blue.
func (v *viewer) sees(name string) {
	v.t.Helper()
	v.until(func() bool {
		if v.JPEG == nil {
			return false
		}
		c := colorAt(v.t, v.JPEG, 1000, 700)
		return map[string]uint8{"red": c.R, "green": c.G, "blue": c.B}[name] > 100 && int(c.R)+int(c.G)+int(c.B) < 300
	})
}

var colorPages = pages{
	"/":     `<title>Red</title><body bgcolor=red><button onclick="window.open('OTHER/blue')">Open</button><button onclick="document.bgColor = 'green'">Paint</button><input autofocus>`,
	"/blue": `<body bgcolor=blue><button onclick="window.close()">Close</button>`,
}

func TestScreenFollowsTheActiveTab(t *testing.T) {
	b := shared.coworker(t, newSite(t, colorPages))
	v := b.watch()
	_, err := v.next(patience)
	require.NoError(t, err)
	assert.Empty(t, v.Tabs)

	b.open("/")
	v.sees("red")
	b.click("Open")
	v.sees("blue")
	assert.Len(t, v.Tabs, 2)
	b.click("Close")
	v.sees("red")
	b.click("Paint")
	v.sees("green")

	late := b.watch()
	late.sees("green")
	assert.Equal(t, []browser.Tab{{ID: 1, URL: b.url + "/", Title: "Red", Active: true}}, late.Tabs)
}

func TestStillPageSendsNothing(t *testing.T) {
	b, _ := visit(t, colorPages)
	v := b.watch()
	v.sees("red")
	// A caret that blinked would send a frame every half second, and never leave a gap as long as this.
	for frames := 0; ; frames++ {
		require.Less(t, frames, 10)
		if _, err := v.next(1200 * time.Millisecond); err != nil {
			break
		}
	}
}

func TestPersonDrivesThePage(t *testing.T) {
	b, _ := visit(t, pages{"/": `<style>body > * {position: absolute; left: 0; width: 200px; height: 40px; border: 0}</style>
		<input aria-label=Name style="top:0"><select aria-label=Size style="top:50px"><option>S<option disabled>M<option>L</select>
		<button style="top:100px" onclick="say('Sure: ' + confirm('Really?'))">Ask</button>
		<div style="top:150px" draggable=true>Card</div><div style="top:200px" ondragover="return false" ondrop="say('Dropped')">Bin</div>
		<iframe src=OTHER/frame style="top:250px"></iframe><div style="top:400px;height:3000px">` + output + `</div>
		<script>onscroll = () => say("Scrolled")</script>`,
		"/frame": `<body style="margin:0"><input aria-label=Inner>`,
	})
	v := b.watch()
	aim := func(inputs ...input) browser.Facts {
		effect, err := call(b, browser.Aim, browser.Driving{Thread: b.thread, Inputs: inputs})
		require.NoError(t, err)
		return effect.Effects[0].Element
	}
	assert.Equal(t, "Ask", aim(clickAt(20, 120)...).Name)
	assert.Equal(t, "Inner", aim(clickAt(20, 260)...).Name)

	b.drive(clickAt(20, 20)...)
	b.drive(typing("old")...)
	b.drive(stroke("a", keys.Meta)...)
	b.drive(append(typing("Zo"), input{Type: "text", Text: "ë 日本"})...)
	assert.Equal(t, "Name", aim(stroke("x", 0)...).Name)
	b.await(`"Name" value="Zoë 日本"`)

	b.drive(append(clickAt(20, 260), typing("far")...)...)
	b.await(`"Inner" value="far"`)

	b.drive(clickAt(20, 70)...)
	v.until(func() bool { return v.Choices != nil })
	assert.Equal(t, []browser.Choice{{Label: "S", Selected: true}, {Label: "M", Disabled: true}, {Label: "L"}}, v.Choices)
	b.drive(input{Type: "choose", Index: 2})
	b.await(`"Size" value="L"`)

	b.drive(clickAt(20, 120)...)
	v.until(func() bool { return v.Dialog != nil })
	b.drive(input{Type: "answer"})
	b.await("Sure: false")

	b.drive(input{Type: "down", X: 20, Y: 160, Button: "left"})
	for y := 170.0; y <= 220; y += 10 {
		b.drive(input{Type: "move", X: 20, Y: y, Button: "left"})
	}
	b.drive(input{Type: "up", X: 20, Y: 220, Button: "left"})
	b.await("Dropped")

	b.drive(input{Type: "wheel", X: 600, Y: 400, DeltaY: 300})
	b.await("Scrolled")
}

func TestPersonDrivesTheTabs(t *testing.T) {
	b := shared.coworker(t, newSite(t, colorPages))
	b.deny("/denied")
	v := b.watch()
	b.drive(input{Type: "open", Text: b.url})
	v.sees("red")
	b.drive(input{Type: "open", Text: b.url + "/denied"})
	v.until(func() bool { return v.Notice == refusal })
	assert.Zero(t, b.hits("/denied"))

	b.drive(input{Type: "open", Text: b.url + "/blue"})
	v.sees("blue")
	b.drive(input{Type: "back"})
	v.sees("red")
	b.drive(input{Type: "forward"})
	v.sees("blue")
	b.drive(input{Type: "newtab"}, input{Type: "open", Text: b.url})
	v.sees("red")
	b.drive(input{Type: "switchtab", Index: 1})
	v.sees("blue")
	b.drive(input{Type: "closetab", Index: 1})
	v.sees("red")

	_, err := call(b, browser.Drive, browser.Driving{Thread: b.thread, Inputs: []input{{Type: "open", Text: "file:///"}}})
	assert.Equal(t, link.Refused, link.CodeOf(err))
}

func TestPersonPicksAFile(t *testing.T) {
	b, _ := visit(t, uploadPage)
	v := b.watch()
	b.drive(clickAt(20, 310)...)
	v.until(func() bool { return v.WantsFiles })
	b.drive(input{Type: "files", Files: []string{b.stage("scan.png", "pixels")}})
	b.await("scan.png")
	assert.Contains(t, b.click("Send").Text, "scan.png=pixels;")
}

func TestKeysTypedAheadReachTheFieldThatThePageFocuses(t *testing.T) {
	b := shared.coworker(t, newSite(t, pages{
		"/":         `<title>Code</title><link rel=stylesheet href=/slow.css><input aria-label=Code autofocus>`,
		"/slow.css": slowly(file("text/css", "")),
	}))
	v := b.watch()
	b.drive(input{Type: "open", Text: b.url})
	v.until(func() bool { return len(v.Tabs) == 1 && v.Tabs[0].URL == b.url+"/" })
	b.drive(typing("123456")...)
	b.await(`"Code" value="123456"`)
}
