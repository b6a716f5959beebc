package browser

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"

	"openbot/computers/browser/devtools"
	"openbot/computers/browser/picture"
	"openbot/computers/link"
)

// maxPicture is the greatest height of a picture, in pixels. Models shrink a taller one until it cannot be read.
const maxPicture = 4 * Height

// box is a rectangle in a frame's viewport. If it is a child frame's, Scale says how that is zoomed.
type box struct{ X, Y, Width, Height, Scale float64 }

// around turns a box inside the frame that b holds into one beside b.
func (b box) around(inner box) box {
	return box{
		X: b.X + inner.X*b.Scale, Y: b.Y + inner.Y*b.Scale,
		Width: inner.Width * b.Scale, Height: inner.Height * b.Scale, Scale: inner.Scale * b.Scale,
	}
}

func (b box) pixels() image.Rectangle {
	right := math.Ceil(b.X + b.Width)
	bottom := math.Ceil(b.Y + b.Height)
	return image.Rect(int(math.Floor(b.X)), int(math.Floor(b.Y)), int(right), int(bottom))
}

func (a *action) screenshot(ctx context.Context) error {
	t, err := a.page()
	if err != nil {
		return err
	}
	if a.Labels {
		// A model that reads a ref in the picture is also told what that is, if it is new.
		if err := a.report(ctx); err != nil {
			return err
		}
	}
	var seen view
	defer func() { a.out.Sources = seen.sources }()
	if a.Area != "" {
		return a.photographArea(ctx, t, &seen)
	}
	overlay := picture.Overlay{Labels: a.labels(ctx, t)}
	if a.Ref != "" {
		place, p, err := a.bringIntoView(ctx)
		if err != nil {
			return err
		}
		overlay.Marks = append(overlay.Marks, place.around(p.Box).pixels())
	}
	a.out.Picture, err = a.photograph(ctx, t, overlay, &seen)
	return err
}

// bringIntoView scrolls to the action's element, and returns the place of its frame.
func (a *action) bringIntoView(ctx context.Context) (box, plan, error) {
	p, err := a.ready(ctx, a.Action)
	if err != nil {
		return box{}, p, err
	}
	_, _, _ = a.reach(ctx, p) // an element that is covered or hidden can still be pictured
	place, err := a.placeOf(ctx, p.in)
	return place, p, err
}

// labels are the refs that are in view, if the action asks for them.
func (a *action) labels(ctx context.Context, t *tab) (labels []picture.Label) {
	if !a.Labels {
		return nil
	}
	for _, f := range t.main.all() {
		refs, _ := ask[[]struct {
			Ref string
			Box box
		}](ctx, a.browser, f, "refsInView", nil)
		place, err := a.placeOf(ctx, f)
		for _, each := range refs {
			if at := place.around(each.Box).pixels().Intersect(viewport); err == nil && !at.Empty() {
				labels = append(labels, picture.Label{Text: each.Ref, Place: at})
			}
		}
	}
	return labels
}

var viewport = image.Rect(0, 0, Width, Height)

// tileRequest asks the page script to show an element, or the page, from a height on.
type tileRequest struct {
	Ref   string `json:"ref"`
	From  int    `json:"from"`
	Index int    `json:"index"`
}

// shownTile is the part of an element that the page script has scrolled into view.
type shownTile struct {
	Box           box
	Skipped       float64 // how far below the wanted height it begins
	Width, Height float64 // of the whole element
	Pane          string  // the ref of a box that scrolls in place of the page
}

// photographArea pictures an element or the page by scrolling through it. Unlike one
// capture beyond the viewport this leaves the layout as it is, so secrets are covered where they are.
func (a *action) photographArea(ctx context.Context, t *tab, seen *view) (err error) {
	f := t.main
	want := tileRequest{From: a.Offset}
	if a.Area == OneElement {
		_, p, err := a.bringIntoView(ctx)
		if err != nil {
			return err
		}
		f = p.in
		want.Ref = a.Ref
	}
	defer f.tell("endTiles", nil)
	var tiles []picture.Tile
	var shown shownTile
	for ; want.From-a.Offset < maxPicture; want.Index++ {
		if shown, err = ask[shownTile](ctx, a.browser, f, "showTile", want); err != nil {
			return err
		}
		place, err := a.placeOf(ctx, f)
		if err != nil {
			return err
		}
		whole := place.around(shown.Box).pixels()
		tile := picture.Tile{Part: whole.Intersect(viewport)}
		if tile.Part.Empty() || shown.Box.Height < 1 {
			break
		}
		tile.Part.Max.Y = min(tile.Part.Max.Y, tile.Part.Min.Y+maxPicture-(want.From-a.Offset))
		if tile.JPEG, err = a.photograph(ctx, t, picture.Overlay{Labels: a.labels(ctx, t)}, seen); err != nil {
			return err
		}
		tiles = append(tiles, tile)
		want.From += tile.Part.Dy()
		missesTop := shown.Skipped > 2 || tile.Part.Min.Y > whole.Min.Y+2
		missesSide := float64(tile.Part.Dx()) < shown.Width*place.Scale-2
		a.out.Cut = a.out.Cut || missesTop || missesSide
		if float64(want.From) >= shown.Height-1 {
			break
		}
	}
	if tiles == nil {
		return link.Errorf(link.Invalid, "There is nothing to picture: it is hidden, or the offset is past its end.")
	}
	a.noteRestOfPicture(shown, want.From)
	a.Aside(func() { a.out.Picture, err = picture.Join(tiles) })
	return err
}

// noteRestOfPicture says what a picture that ends at a height leaves out.
func (a *action) noteRestOfPicture(shown shownTile, end int) {
	if a.out.Cut {
		a.thread.note("Some of it is out of view, and not in the picture.")
	}
	if float64(end) < shown.Height-1 {
		a.out.NextOffset = end
		a.thread.note("The picture ends at %d of %.0f pixels.", end, shown.Height)
	}
	if shown.Pane != "" {
		a.out.Cut = true
		a.thread.note("The page does not scroll, but %s in it does. Give that ref to see all of it.", shown.Pane)
	}
	a.thread.note("A place in this picture is not a point to click: those are in the viewport.")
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
	return b.photograph(ctx, t, picture.Overlay{}, &view{})
}

// photograph pictures a tab with its secrets and refused frames painted over. They
// are looked for before and after, in case the page moves; the page itself is not touched.
func (b *browser) photograph(ctx context.Context, t *tab, over picture.Overlay, seen *view) (shot []byte, err error) {
	for range 3 {
		if shot, err = b.shoot(ctx, t, over, seen); !errors.Is(err, errMoved) {
			break
		}
	}
	return shot, err
}

func (b *browser) shoot(ctx context.Context, t *tab, over picture.Overlay, seen *view) ([]byte, error) {
	commits := t.main.commits
	before, err := b.hiddenBoxes(ctx, t, seen)
	if err != nil {
		return nil, err
	}
	timed, cancel := context.WithTimeout(ctx, b.ActionTimeout)
	defer cancel()
	shot, err := devtools.Send(t.session, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(picture.Quality)), OptimizeForSpeed: new(true),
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
	for _, hidden := range after {
		over.Hidden = append(over.Hidden, hidden.pixels())
	}
	var painted []byte
	b.Aside(func() { painted, err = over.Paint(shot.Data) })
	return painted, err
}

// hiddenBoxes lists the places of a tab that no picture may show, and adds the others' addresses to seen.
func (b *browser) hiddenBoxes(ctx context.Context, t *tab, seen *view) (hidden []box, err error) {
	for _, f := range t.main.all() {
		b.introduce(ctx, f)
		f.tell("findSecrets", nil)
	}
	// Looking at the page may turn up further secrets, and then starts over.
	for values := []string(nil); values == nil || !slices.Equal(values, b.secrets.Values()); {
		values = b.secrets.Values()
		hidden = nil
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

// The server masks its stored secrets in the text that it gets, but cannot in a picture, or where the browser has cut
// the text. So it looks at the whole page first, and names what it finds. The browser learns only what the page shows.
const (
	// ShownText returns all the text of a thread's active tab. It is for the server's eyes only.
	ShownText link.Method[string, string] = "browser.shownText"
	// UnscreenedText is ShownText before an action. It is empty for a further part of a page that the server has
	// just been through, since that part is cut from the same view.
	UnscreenedText link.Method[Request, string] = "browser.unscreenedText"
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
	text := all.String()[:min(all.Len(), maxShownText)]
	if t := th.active; t != nil && t.view != nil && !t.view.screened {
		t.view.shownText = text
	}
	return text, nil
}

func (b *browser) unscreenedText(ctx context.Context, request Request) (string, error) {
	onlyPart := request.Kind == Read && request.Query == "" && request.Ref == "" && !request.Addresses
	if th := b.threads[request.Thread]; onlyPart && th != nil && th.active != nil {
		// The view must still be there when the Read arrives.
		if v := th.active.keptView(request, viewLife/2); v != nil && (v.screened || v.shownText != "") {
			return v.shownText, nil
		}
	}
	return b.shownText(ctx, request.Thread)
}

// textOf is what a picture of the frame could show. A frame that cannot be read has none, and is painted over whole.
func (b *browser) textOf(ctx context.Context, f *frame) string {
	ctx, cancel := context.WithTimeout(ctx, frameLimit)
	defer cancel()
	text, _ := ask[string](ctx, b, f, "shownText", nil)
	return text
}

func (b *browser) conceal(_ context.Context, values []string) (struct{}, error) {
	known := len(b.secrets.Values())
	for _, value := range values {
		b.secrets.Add(value)
	}
	if len(b.secrets.Values()) == known {
		return struct{}{}, nil
	}
	// A kept view still shows the new secrets.
	for _, t := range b.sessions {
		if t.view != nil {
			t.view.taken = time.Time{}
		}
	}
	return struct{}{}, nil
}
