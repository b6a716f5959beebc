package browser

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"openbot/computers/browser/pagetext"
	"openbot/computers/link"
)

// Glance tells a recording what a person has changed since the last glance, and what an input of theirs would fall on.
const Glance link.Method[Driving, Glimpse] = "browser.glance"

// Glimpse answers Glance.
type Glimpse struct {
	URL   string
	Edits []Sighting
	// Aimed is nil if there was no input, or it falls on no control.
	Aimed *Sighting
}

// Spot names a control as a person would. As text it can stand in for a ref, and then
// the action fails as link.Stale unless exactly one control fits all of it. With no role, any fits.
type Spot struct {
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty" doc:"The control's name, or a file's path."`
	// Row is the text of another cell of its row, Heading the last one before it, and Form a form or group around it.
	Row     string `json:"row,omitempty" doc:"The text of another cell in its row."`
	Heading string `json:"heading,omitempty"`
	Form    string `json:"form,omitempty"`
}

// Sighting is a control that somebody used.
type Sighting struct {
	Spot
	// Secret is "password" or "code" for a field that takes one. Its Value is then empty.
	Secret string
	// Settable is set for a field, which is given a Value rather than clicked.
	Settable bool
	Value    string
	// Multiline is set where Enter breaks the line.
	Multiline bool
	// Surface is set for a canvas or the like, on which it matters where the pointer is.
	Surface bool `json:",omitempty"`
}

// String writes a spot as in: button "Remove" row "Desk lamp".
func (s Spot) String() string {
	text := strings.TrimSpace(fmt.Sprintf("%s %q", s.Role, s.Name))
	for _, part := range [][2]string{{"row", s.Row}, {"heading", s.Heading}, {"form", s.Form}} {
		if part[1] != "" {
			text += fmt.Sprintf(" %s %q", part[0], part[1])
		}
	}
	return text
}

const quotedText = `("(?:[^"\\]|\\.)*")`

var spotText = regexp.MustCompile(`^(?:([a-z]+) )?` + quotedText + `(?: row ` + quotedText + `)?(?: heading ` +
	quotedText + `)?(?: form ` + quotedText + `)?$`)

// ParseSpot reads what String wrote.
func ParseSpot(text string) (s Spot, ok bool) {
	match := spotText.FindStringSubmatch(text)
	if match == nil {
		return s, false
	}
	s.Role = match[1]
	for i, part := range []*string{&s.Name, &s.Row, &s.Heading, &s.Form} {
		var err error
		if *part, err = strconv.Unquote(match[i+2]); err != nil && match[i+2] != "" {
			return Spot{}, false
		}
	}
	return s, true
}

const (
	// spotPatience is how long a control that is named by a spot may take to appear.
	spotPatience = 3 * time.Second
	spotPause    = 50 * time.Millisecond
	// checkedLife is how long the reading that checked one step serves to find the next one's control.
	checkedLife = 5 * time.Millisecond
)

// surroundings are all the texts that each part of a control's spot could have.
type surroundings struct{ Row, Heading, Form []string }

// find replaces each spot in the action with the ref of the one control that fits it.
func (a *action) find(ctx context.Context, patience time.Duration) error {
	if e := a.thread.extraction; e != nil && a.Ref == NextPageRef {
		a.Ref = e.next
	}
	if patience > 0 {
		a.thread.found = map[string]string{}
	}
	if err := a.findOne(ctx, &a.Ref, patience); err != nil {
		return err
	}
	return a.findOne(ctx, &a.ToRef, patience)
}

func (a *action) findOne(ctx context.Context, ref *string, patience time.Duration) error {
	if found := a.thread.found[*ref]; found != "" {
		*ref = found
		a.Exact = true
		return nil
	}
	spot, ok := ParseSpot(*ref)
	for ok {
		began := time.Now()
		refs, lines, err := a.fitting(ctx, spot)
		switch {
		case err != nil && !interrupted(err):
			return err
		case len(refs) == 1:
			if patience > 0 {
				a.thread.found[*ref] = refs[0]
			}
			*ref = refs[0]
			a.Exact = true
			return nil
		case len(refs) > 1:
			return link.Errorf(link.Stale, "%d controls fit %s, so nothing was done. They are: %s", len(refs), spot,
				pagetext.Candidates(lines, refs))
		case time.Since(a.began) >= patience && err != nil:
			return err
		case time.Since(a.began) >= patience:
			return link.Errorf(link.Stale, "The page has no %s, so nothing was done.%s", spot, similar(lines, spot))
		case ctx.Err() != nil:
			return ctx.Err()
		}
		a.Within(ctx, max(spotPause, 3*time.Since(began)), func() bool { return false })
	}
	return nil
}

// Similar begins the part of an error that lists the controls with names like the one that was not found.
const Similar = " It has: "

// similar is a sentence about the controls whose names hold a spot's, if there are any.
func similar(lines []pagetext.Line, spot Spot) string {
	controls := pagetext.Controls(lines, "")
	var refs []string
	for _, i := range pagetext.Matching(controls, spot.Name, func(c pagetext.Control) string { return c.Name }) {
		refs = append(refs, controls[i].Ref)
	}
	if refs == nil || spot.Name == "" {
		return ""
	}
	return Similar + pagetext.Candidates(lines, refs)
}

// fitting compares texts as the model would see them, so that it cannot be used to guess at a secret.
func (a *action) fitting(ctx context.Context, spot Spot) (refs []string, lines []pagetext.Line, err error) {
	t, err := a.thread.tab(0)
	if err != nil {
		return nil, nil, err
	}
	v := t.checked
	t.checked = nil
	if v == nil || v.epoch != a.Epoch || time.Since(v.taken) > checkedLife {
		if v, err = a.render(ctx, t); err != nil {
			return nil, nil, err
		}
	}
	among := func(texts []string, wanted string) bool {
		// An item is the same item once it has been struck out.
		unstruck := func(text string) string { return strings.ReplaceAll(text, "~~", "") }
		wanted = unstruck(strings.Join(strings.Fields(wanted), " "))
		return slices.ContainsFunc(texts, func(text string) bool {
			return strings.EqualFold(unstruck(a.shown(text, pagetext.MaxName)), wanted)
		})
	}
	named := map[*frame][]string{}
	for _, c := range pagetext.Controls(v.lines, "") {
		if (c.Role == spot.Role || spot.Role == "") && among([]string{c.Name}, spot.Name) {
			f, err := a.thread.frameOf(c.Ref)
			if err != nil {
				return nil, nil, err
			}
			refs = append(refs, c.Ref)
			named[f] = append(named[f], c.Ref)
		}
	}
	if len(refs) == 0 {
		for _, f := range t.main.all() {
			former, _ := ask[map[string]string](ctx, a.browser, f, "formerNames", spot.Role)
			for ref, name := range former {
				if ref != "" && among([]string{name}, spot.Name) {
					refs = append(refs, ref)
					named[f] = append(named[f], ref)
				}
			}
		}
	}
	if spot == (Spot{Role: spot.Role, Name: spot.Name}) {
		return refs, v.lines, nil
	}
	refs = nil
	for f, candidates := range named {
		around, err := ask[map[string]surroundings](ctx, a.browser, f, "surroundings", candidates)
		if err != nil {
			return nil, nil, err
		}
		for ref, s := range around {
			if (spot.Row == "" || among(s.Row, spot.Row)) && (spot.Heading == "" || among(s.Heading, spot.Heading)) &&
				(spot.Form == "" || among(s.Form, spot.Form)) {
				refs = append(refs, ref)
			}
		}
	}
	return refs, v.lines, nil
}

// hideIn takes secrets out of a sighting.
func (b *browser) hideIn(s *Sighting) {
	for _, text := range []*string{&s.Name, &s.Row, &s.Heading, &s.Form} {
		*text = b.shown(*text, pagetext.MaxName)
	}
	s.Value = b.secrets.Hide(s.Value)
}

// glance passes over a frame that cannot be read, since it can still be driven.
func (b *browser) glance(ctx context.Context, d Driving) (g Glimpse, _ error) {
	th, release := b.hold(d.Thread)
	defer release()
	t := th.active
	if t == nil {
		return g, nil
	}
	g.URL = b.shownURL(t)
	for _, f := range t.main.all() {
		edits, _ := evaluate[[]Sighting](ctx, f, frameLimit, "edits", nil)
		for _, edit := range edits.Value {
			b.hideIn(&edit)
			g.Edits = append(g.Edits, edit)
		}
	}
	if len(d.Inputs) > 0 {
		p, _ := b.aimed(ctx, th, d, true)
		g.Aimed = p.Sighting
	}
	return g, nil
}
