package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"openbot/computers/browser/pagetext"
	"openbot/computers/browser/tables"
	"openbot/computers/link"
)

// UndrawnText scrolls through the lists that a Read with a query or a ref is about to, and returns
// their text. Like ShownText it is for the server's eyes only. The Read then uses the same rows.
const UndrawnText link.Method[Request, string] = "browser.undrawnText"

const (
	// How long one call scrolls through lists: to read or search them, and to save them.
	readingLimit = 20 * time.Second
	savingLimit  = 90 * time.Second
	// gatheredLife is how long gathered rows serve for their further parts.
	gatheredLife = time.Minute
)

// undrawn is a list, grid or editor that draws only part of its data.
type undrawn struct {
	Ref    string
	Amount string // such as "20 of about 200 rows"
}

func (u undrawn) isSame(other undrawn) bool { return u.Ref == other.Ref }

// rowSet is what scrolling through a table or a list has found.
type rowSet struct {
	tables.Table
	Stated int    // how many rows it says that it has, if it does
	Doubt  string // why some may be missing
}

// shortfall says why rows may be missing, or is empty.
func (r rowSet) shortfall() string {
	if r.Doubt == "" && r.Stated > len(r.Rows) {
		return fmt.Sprintf("the table says that it has %d rows, and %d were found", r.Stated, len(r.Rows))
	}
	return r.Doubt
}

func (r rowSet) texts() []string {
	texts := make([]string, len(r.Rows))
	for i, row := range r.Rows {
		texts[i] = tables.Line(row)
	}
	return texts
}

// gathered is the rows of lists, by ref.
type gathered struct {
	lists map[string]rowSet
	at    time.Time
	// unread is set until a Read has used them.
	unread bool
}

// gatherTarget names a list by its ref, or else by its place among the tables that the page script last listed.
type gatherTarget struct {
	Ref   string `json:"ref"`
	Table int    `json:"table"`
}

// gather scrolls through a list until its end or a deadline, and back.
func (a *action) gather(ctx context.Context, f *frame, target gatherTarget, deadline time.Time) (rowSet, error) {
	_, err := ask[struct{}](ctx, a.browser, f, "beginGathering", target)
	for more := true; err == nil && more; {
		more, err = ask[bool](ctx, a.browser, f, "gatherMore", nil)
		more = more && time.Now().Before(deadline)
	}
	if err != nil {
		return rowSet{}, err
	}
	rows, err := ask[rowSet](ctx, a.browser, f, "endGathering", nil)
	a.hideInRows(rows.Rows)
	return rows, err
}

func (b *browser) hideInRows(rows [][]string) {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = b.secrets.Hide(cell)
		}
	}
}

// gatherForRead gathers a list, unless that was done for this Read or for an earlier part of it.
func (a *action) gatherForRead(ctx context.Context, ref string) (rowSet, error) {
	f, err := a.thread.frameOf(ref)
	if err != nil {
		return rowSet{}, err
	}
	kept := &a.thread.gathered
	serves := kept.at.After(a.began) || time.Since(kept.at) < gatheredLife && (kept.unread || a.Offset > 0)
	if !serves {
		*kept = gathered{lists: map[string]rowSet{}}
	}
	rows, ok := kept.lists[ref]
	if !ok {
		if rows, err = a.gather(ctx, f, gatherTarget{Ref: ref}, a.began.Add(readingLimit)); err != nil {
			return rows, err
		}
		kept.lists[ref] = rows
	}
	kept.at = time.Now()
	kept.unread = false
	a.hideInRows(rows.Rows) // the server may have named further secrets since
	return rows, a.permitted(ctx, f)
}

func (b *browser) undrawnText(ctx context.Context, request Request) (string, error) {
	a, end, err := b.begin(ctx, request)
	if err != nil {
		return "", err
	}
	defer end()
	t := a.thread.active
	if t == nil || t.dialog != nil || t.view == nil {
		return "", nil
	}
	var within listsOf
	if f, err := a.thread.frameOf(a.Ref); err == nil && len(t.view.undrawn) > 0 {
		within, _ = ask[listsOf](ctx, b, f, "undrawnOf", a.Ref)
	}
	var text strings.Builder
	for _, each := range t.view.undrawn {
		if a.Ref != "" && !slices.Contains(within.Inner, each.Ref) {
			continue
		}
		// The Read meets the same error, and reports it.
		rows, _ := a.gatherForRead(ctx, each.Ref)
		text.Write(rows.Text())
	}
	a.thread.gathered.unread = text.Len() > 0
	return text.String()[:min(text.Len(), maxShownText)], nil
}

// noteDoubt says so if some of a list's rows were not reached.
func (a *action) noteDoubt(doubt string) {
	if doubt != "" {
		a.out.Cut = true
		a.thread.note("Some rows may not have been read: %s.", doubt)
	}
}

// search finds the query in the page and in the rows that it does not draw.
// The first match in each list is scrolled to, so that it has refs.
func (a *action) search(ctx context.Context, v *view) ([]pagetext.Line, error) {
	var further []pagetext.Line
	for _, each := range v.undrawn {
		found, err := a.searchList(ctx, each.Ref)
		if err != nil {
			return nil, err
		}
		further = append(further, found...)
	}
	if len(v.undrawn) > 0 {
		_, now, err := a.look(ctx)
		if now == nil {
			return nil, err
		}
		if v, err = a.addAddresses(ctx, now); err != nil {
			return nil, err
		}
	}
	lines := append(pagetext.Find(v.lines, a.Query), further...)
	if lines == nil {
		a.thread.note("Nothing on the page matches the query.")
		if pager, ok := pagetext.Pager(v.lines); ok {
			a.thread.note("Further pages, to which %s may lead, were not searched.", pager.Ref)
		}
	}
	return lines, nil
}

// searchList returns the rows of a list that match, under a line that counts them.
func (a *action) searchList(ctx context.Context, ref string) ([]pagetext.Line, error) {
	rows, err := a.gatherForRead(ctx, ref)
	if err != nil {
		return nil, err
	}
	a.noteDoubt(rows.shortfall())
	body := rows.Body()
	matches := pagetext.Matching(body, a.Query, func(row []string) string { return strings.Join(row, " ") })
	if len(matches) == 0 {
		a.thread.note("None of the %d rows of %s matches.", len(body), ref)
		return nil, nil
	}
	cell := struct {
		Ref    string `json:"ref"`
		Row    int    `json:"row"`
		Column int    `json:"column"`
	}{Ref: ref, Row: rows.Headings + matches[0]}
	if columns := pagetext.Matching(body[matches[0]], a.Query, strings.Clone); len(columns) > 0 {
		cell.Column = columns[0]
	}
	f, err := a.thread.frameOf(ref)
	if err == nil {
		_, err = ask[struct{}](ctx, a.browser, f, "showCell", cell)
	}
	found := rowSet{Table: tables.Table{Rows: slices.Clone(rows.Rows[:rows.Headings])}}
	for _, i := range matches {
		found.Rows = append(found.Rows, body[i])
	}
	count := fmt.Sprintf("(Of all %d rows of %s, these %d match. It is scrolled to the first.)",
		len(body), ref, len(matches))
	return append([]pagetext.Line{{Text: count}}, pagetext.Lines(found.texts())...), err
}

// listsOf names by their refs the virtual list that an element is, if it is one, and all those that it is or holds.
type listsOf struct {
	Own   string
	Inner []string
}

// transcript is text with no refs, and links as pairs of text and address.
type transcript struct {
	lines []string
	links [][]string
	doubt string
}

// wholeText reads a frame or one of its elements, with the rows that are not drawn. An editor's text is exact.
func (a *action) wholeText(ctx context.Context, v *view, f *frame, ref string) (transcript, error) {
	gather := func(list string) (rowSet, error) {
		if a.Kind == Read {
			return a.gatherForRead(ctx, list)
		}
		in, err := a.thread.frameOf(list)
		if err != nil {
			return rowSet{}, err
		}
		return a.gather(ctx, in, gatherTarget{Ref: list}, a.began.Add(savingLimit))
	}
	var within listsOf
	var err error
	if ref == "" {
		for _, each := range v.undrawn {
			within.Inner = append(within.Inner, each.Ref)
		}
	} else if within, err = ask[listsOf](ctx, a.browser, f, "undrawnOf", ref); err != nil {
		return transcript{}, err
	}
	if a.Extraction.Content != LinksContent {
		if within.Own != "" {
			rows, err := gather(within.Own)
			return transcript{lines: rows.texts(), doubt: rows.shortfall()}, err
		}
		if c, ok := pagetext.ControlAt(v.lines, ref); ok && c.Role == "textbox" {
			return transcript{lines: strings.Split(c.Value, "\n")}, nil
		}
	}
	doubt := ""
	for _, list := range within.Inner {
		rows, err := gather(list)
		if err != nil {
			return transcript{}, err
		}
		doubt = cmp.Or(doubt, rows.shortfall())
	}
	text, err := a.transcribe(ctx, f, ref)
	text.doubt = cmp.Or(doubt, text.doubt)
	return text, err
}

// transcribe reads a frame, or one of its elements, with the frames within it in their places.
func (a *action) transcribe(ctx context.Context, f *frame, ref string) (t transcript, err error) {
	written, err := ask[struct {
		Text  string
		Links []struct{ Text, Address string }
	}](ctx, a.browser, f, "transcribe", ref)
	for _, each := range written.Links {
		t.links = append(t.links, []string{a.secrets.Hide(each.Text), a.secrets.HideInURL(each.Address)})
	}
	for _, line := range pagetext.Plain(a.secrets.Hide(written.Text)) {
		child := a.frames[cdp.FrameID(line.Frame)]
		if line.Frame == "" {
			t.lines = append(t.lines, line.Text)
		} else if child != nil && child.parent == f {
			inner, err := a.transcribe(ctx, child, "")
			if err != nil && (child.url != "" || child.refused) {
				inner.doubt = "a frame could not be read"
			}
			t.lines = append(t.lines, inner.lines...)
			t.links = append(t.links, inner.links...)
			t.doubt = cmp.Or(t.doubt, inner.doubt)
		}
	}
	return t, err
}
