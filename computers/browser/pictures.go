package browser

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/page"

	"openbot/computers/browser/devtools"
	"openbot/computers/link"
)

const pictureQuality = 70

// box is a rectangle in a frame's viewport. If it is a child frame's, Scale says how that is zoomed.
type box struct{ X, Y, Width, Height, Scale float64 }

// around turns a box inside the frame that b holds into one beside b.
func (b box) around(inner box) box {
	return box{b.X + inner.X*b.Scale, b.Y + inner.Y*b.Scale, inner.Width * b.Scale, inner.Height * b.Scale, inner.Scale * b.Scale}
}

func (b box) pixels() image.Rectangle {
	return image.Rect(int(math.Floor(b.X)), int(math.Floor(b.Y)), int(math.Ceil(b.X+b.Width)), int(math.Ceil(b.Y+b.Height)))
}

func (a *action) screenshot(ctx context.Context) error {
	t, err := a.page()
	if err != nil {
		return err
	}
	var marks []box
	if a.Ref != "" {
		p, err := a.ready(ctx, a.Action)
		if err != nil {
			return err
		}
		_, _, _ = a.reach(ctx, p) // an element that is covered or hidden can still be marked
		place, err := a.placeOf(ctx, p.in)
		if err != nil {
			return err
		}
		marks = append(marks, place.around(p.Box))
	}
	var seen view
	a.out.Picture, err = a.photograph(ctx, t, marks, &seen)
	a.out.Sources = seen.sources
	return err
}

func (b *browser) picture(ctx context.Context, id string) ([]byte, error) {
	th, release := b.hold(id)
	defer release()
	if err := b.Until(ctx, func() bool { return !th.busy }); err != nil {
		return nil, err
	}
	t, err := th.tab(0)
	if err != nil {
		return nil, err
	}
	return b.photograph(ctx, t, nil, &view{})
}

// photograph pictures a tab with its secrets and refused frames painted over. They
// are looked for before and after, in case the page moves; the page itself is not touched.
func (b *browser) photograph(ctx context.Context, t *tab, marks []box, seen *view) (picture []byte, err error) {
	for range 3 {
		if picture, err = b.shoot(ctx, t, marks, seen); !errors.Is(err, errMoved) {
			break
		}
	}
	return picture, err
}

func (b *browser) shoot(ctx context.Context, t *tab, marks []box, seen *view) ([]byte, error) {
	commits := t.main.commits
	before, err := b.hiddenBoxes(ctx, t, seen)
	if err != nil {
		return nil, err
	}
	timed, cancel := context.WithTimeout(ctx, b.ActionTimeout)
	defer cancel()
	shot, err := devtools.Send(t.session, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(pictureQuality)), OptimizeForSpeed: new(true),
	}).Wait(timed, func() bool { return t.dialog != nil || t.main.commits != commits })
	if errors.Is(err, devtools.ErrInterrupted) {
		return nil, errMoved
	} else if err != nil {
		return nil, link.Errorf(link.Failed, "The page could not be pictured just now.")
	}
	after, err := b.hiddenBoxes(ctx, t, seen)
	if err != nil {
		return nil, err
	}
	// What has moved may have been anywhere in between.
	if t.main.commits != commits || !slices.Equal(before, after) {
		return nil, errMoved
	}
	picture := shot.Data
	if len(after)+len(marks) > 0 {
		b.Aside(func() { picture, err = paint(picture, after, marks) })
	}
	return picture, err
}

// hiddenBoxes lists the places of a tab that no picture may show, and adds the others' addresses to seen.
func (b *browser) hiddenBoxes(ctx context.Context, t *tab, seen *view) (hidden []box, err error) {
	for _, f := range t.main.all() {
		b.introduce(ctx, f)
		f.tell("findSecrets", nil)
	}
	// Looking at the page may turn up further secrets, and then starts over.
	for values := []string(nil); values == nil || !slices.Equal(values, b.secrets.Values()); {
		values, hidden = b.secrets.Values(), nil
		for _, f := range t.main.all() {
			boxes, err := b.hiddenIn(ctx, f, values, seen)
			if err != nil {
				return nil, err
			}
			hidden = append(hidden, boxes...)
		}
	}
	return hidden, nil
}

func (b *browser) hiddenIn(ctx context.Context, f *frame, values []string, seen *view) ([]box, error) {
	if f.url == "" && f.document == nil {
		return nil, nil // nothing has been loaded into it yet
	}
	boxes, err := b.secretBoxes(ctx, f, values)
	readable := err == nil
	if readable {
		seen.addSource(b.secrets.HideInURL(f.address()))
	}
	if f.parent == nil || readable && len(boxes) == 0 {
		return boxes, err
	}
	place, placeErr := b.placeOf(ctx, f)
	switch {
	case link.CodeOf(placeErr) == link.Refused || b.frames[f.id] != f:
		return nil, nil // it lies within a frame that is painted over whole, or has gone
	case placeErr != nil || place.Width*place.Height == 0:
		return nil, placeErr
	case !readable:
		return []box{place}, nil
	}
	for i, inner := range boxes {
		boxes[i] = place.around(inner)
	}
	return boxes, nil
}

// secretBoxes lists where a frame shows the values, as they are or in an encoding.
func (b *browser) secretBoxes(ctx context.Context, f *frame, values []string) ([]box, error) {
	if len(values) > 0 {
		text, err := ask[string](ctx, b, f, "shownText", nil)
		if err != nil {
			return nil, err
		}
		values = slices.Concat(values, b.secrets.Matcher().Spellings(text))
	}
	return ask[[]box](ctx, b, f, "secretBoxes", values)
}

// placeOf is where a frame lies in its tab's viewport.
func (b *browser) placeOf(ctx context.Context, f *frame) (box, error) {
	if f.parent == nil {
		return box{Width: Width, Height: Height, Scale: 1}, nil
	}
	inner, err := ask[box](ctx, b, f.parent, "frameBox", f.id)
	if err != nil {
		return box{}, err
	}
	outer, err := b.placeOf(ctx, f.parent)
	return outer.around(inner), err
}

var (
	hiddenColor = image.NewUniform(color.Gray{0x30})
	markColor   = image.NewUniform(color.RGBA{0xe1, 0x1d, 0x48, 0xff})
)

func paint(picture []byte, hidden, marks []box) ([]byte, error) {
	original, err := jpeg.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, err
	}
	canvas := image.NewRGBA(original.Bounds())
	draw.Draw(canvas, canvas.Bounds(), original, image.Point{}, draw.Src)
	for _, b := range hidden {
		draw.Draw(canvas, b.pixels().Inset(-2), hiddenColor, image.Point{}, draw.Src)
	}
	for _, b := range marks {
		outer, inner := b.pixels().Inset(-6), b.pixels().Inset(-3)
		for _, side := range []image.Rectangle{
			{outer.Min, image.Pt(outer.Max.X, inner.Min.Y)}, {outer.Min, image.Pt(inner.Min.X, outer.Max.Y)},
			{image.Pt(outer.Min.X, inner.Max.Y), outer.Max}, {image.Pt(inner.Max.X, outer.Min.Y), outer.Max},
		} {
			draw.Draw(canvas, side, markColor, image.Point{}, draw.Src)
		}
	}
	var painted bytes.Buffer
	err = jpeg.Encode(&painted, canvas, &jpeg.Options{Quality: pictureQuality})
	return painted.Bytes(), err
}

// The server masks its stored secrets in the text that it gets, but cannot in a picture, or where the browser has cut
// the text. So it looks at the whole page first, and names what it finds. The browser learns only what the page shows.
const (
	// ShownText returns all the text of a thread's active tab. It is for the server's eyes only.
	ShownText link.Method[string, string] = "browser.shownText"
	// Conceal adds values to the browser's secrets.
	Conceal link.Method[[]string, struct{}] = "browser.conceal"
)

// maxShownText keeps the answer to ShownText well within one message of the link.
const maxShownText = 4 << 20

func (b *browser) shownText(ctx context.Context, id string) (string, error) {
	th, release := b.hold(id)
	defer release()
	if err := b.Until(ctx, func() bool { return !th.busy }); err != nil {
		return "", err
	}
	if th.active == nil || th.active.dialog != nil {
		return "", nil
	}
	var all strings.Builder
	for _, f := range th.active.main.all() {
		if f.document != nil {
			all.WriteString(b.textOf(ctx, f))
		}
	}
	return all.String()[:min(all.Len(), maxShownText)], nil
}

// textOf is what a picture of the frame could show. A frame that cannot be read has none, and is painted over whole.
func (b *browser) textOf(ctx context.Context, f *frame) string {
	ctx, cancel := context.WithTimeout(ctx, frameLimit)
	defer cancel()
	text, _ := ask[string](ctx, b, f, "shownText", nil)
	return text
}

func (b *browser) conceal(_ context.Context, values []string) (struct{}, error) {
	for _, value := range values {
		b.secrets.Add(value)
	}
	return struct{}{}, nil
}
