package browser

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	cdpio "github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/page"

	"openbot/computers/browser/devtools"
	"openbot/computers/browser/pagetext"
	"openbot/computers/browser/tables"
	"openbot/computers/link"
)

func (a *action) savePDF(ctx context.Context) error {
	t, err := a.page()
	if err != nil {
		return err
	}
	// Nothing can be painted over in a PDF.
	if hidden, err := a.hiddenBoxes(ctx, t, &view{}); err != nil {
		return err
	} else if len(hidden) > 0 {
		return link.Errorf(link.Invalid,
			"This page shows a secret, or a frame that the rules refuse, so it cannot be saved as a PDF.")
	}
	ctx, cancel := context.WithTimeout(ctx, a.NavigationTimeout)
	defer cancel()
	return a.printTab(ctx, t, t.title, t.main.address())
}

// printTab adds a PDF of a tab to the downloads, as one that comes from source.
func (a *action) printTab(ctx context.Context, t *tab, title, source string) error {
	address := t.main.address()
	printed, err := devtools.Call(ctx, t.session, page.PrintToPDF, page.PrintToPDFParams{
		PrintBackground: new(true), TransferMode: page.PrintToPDFTransferModeReturnAsStream,
	})
	if err != nil {
		return link.Errorf(link.Failed, "The page could not be printed: %v", err)
	}
	defer devtools.Send(t.session, cdpio.Close, cdpio.CloseParams{Handle: printed.Stream})
	if t.main.address() != address {
		return errMoved
	}
	d := a.addDownload(a.thread, rand.Text(), a.fileName(title, ".pdf"), source)
	if d.Bytes, err = saveStream(ctx, t.session, printed.Stream, d.path); err != nil {
		a.forgetFile(d)
		return err
	}
	d.done = true
	return nil
}

func (a *action) fileName(title, extension string) string {
	return cmp.Or(a.shown(title, 80), "page") + extension
}

func saveStream(
	ctx context.Context, s devtools.Session, stream cdpio.StreamHandle, path string,
) (size int64, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	for chunk := (cdpio.ReadResult{}); !chunk.EOF; {
		if chunk, err = devtools.Call(ctx, s, cdpio.Read, cdpio.ReadParams{Handle: stream, Size: 1 << 20}); err != nil {
			return 0, err
		}
		size += int64(len(chunk.Data))
		if size > maxFileBytes {
			return 0, errTooLarge
		}
		if _, err := file.Write(chunk.Data); err != nil {
			return 0, err
		}
	}
	return size, file.Close()
}

const (
	// maxPages is the most pages that go into one file.
	maxPages = 200
	// pageTurn is how long a page may take to change once its pager has been clicked and has settled.
	pageTurn = 2 * time.Second
	// sampleRows is how many of a file's rows the outcome shows.
	sampleRows = 3
)

// extraction is the data for one file, as far as it has been read.
type extraction struct {
	tables.Pages
	pager   pagetext.Control // as it was on the first page
	next    string           // its ref on the last page that was read
	stated  int              // how many rows the table says that it has
	doubt   string           // why some may be missing
	sources []string
	// lateStart is set if the first page that was read may not be the first.
	lateStart bool
}

// extract reads one page's data, and makes the file unless a further page follows.
func (a *action) extract(ctx context.Context) error {
	v, err := a.current(ctx)
	if v == nil {
		return cmp.Or(err, errBlocked)
	}
	e := a.thread.extraction
	a.thread.extraction = nil
	switch {
	case !a.Extraction.Continues:
		e = &extraction{}
		if e.pager, err = a.pagerIn(ctx, v); err != nil {
			return err
		}
		e.lateStart = a.out.Cut
	case e == nil:
		return link.Errorf(link.Stale, "The pages that were read are no longer kept. Begin again at the first.")
	case a.Extraction.Abandoned != "":
		e.doubt = "the next page could not be opened. " + strings.TrimSuffix(a.Extraction.Abandoned, ".")
		return a.makeFile(e)
	}
	added, v, err := a.addPage(ctx, e, v)
	if err != nil && e.Count() == 0 || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	switch {
	case err != nil:
		e.doubt = "the next page could not be read. " + strings.TrimSuffix(err.Error(), ".")
	case !added:
		a.out.Cut = true
		a.thread.note("After page %d, %q led to no new rows, so that was taken as the last.", e.Count(), e.pager.Name)
	case a.Extraction.Next == "":
		if pager, ok := pagetext.Pager(v.lines); ok {
			a.out.Cut = true
			a.thread.note("There may be further pages, at %s %q. To save them too, give that as next.",
				pager.Ref, pager.Name)
		}
	default:
		next := a.nextPage(ctx, e, v)
		if next != "" && e.Count() < maxPages {
			e.next = next
			a.thread.extraction = e
			a.out.MorePages = true
			return nil
		} else if next != "" {
			e.doubt = fmt.Sprintf("one file takes at most %d pages", maxPages)
		}
	}
	return a.makeFile(e)
}

// pagerIn finds the control that the action names as leading to the next page.
func (a *action) pagerIn(ctx context.Context, v *view) (pagetext.Control, error) {
	ref := a.Extraction.Next
	if ref == "" {
		return pagetext.Control{}, nil
	}
	if spot, ok := ParseSpot(ref); ok {
		refs, _, err := a.fitting(ctx, spot)
		if len(refs) == 0 {
			return pagetext.Control{}, cmp.Or(err, link.Errorf(link.Stale, "The page has no %s.", spot))
		}
		ref = refs[0]
	}
	if back, ok := pagetext.BackPager(v.lines); ok && !a.isSpent(ctx, back) {
		a.out.Cut = true
		a.thread.note("This may not have been the first page: %q was enabled. Earlier ones are not saved.", back.Name)
	}
	if c, ok := pagetext.ControlAt(v.lines, ref); ok {
		return c, nil
	}
	return pagetext.Control{}, link.Errorf(link.Stale,
		"%.20s is not on the page. Read the page again for current refs.", ref)
}

// nextPage is the ref of the pager on this page, which may have drawn it anew, or "" on the last page.
func (a *action) nextPage(ctx context.Context, e *extraction, v *view) string {
	var found pagetext.Control
	for _, c := range pagetext.Controls(v.lines, "") {
		if c.Ref == e.pager.Ref {
			found = c
			break
		}
		if c.Role == e.pager.Role && pagetext.SameButForFigures(c.Name, e.pager.Name) {
			found = c
		}
	}
	if found.Ref == "" || a.isSpent(ctx, found) {
		return ""
	}
	return found.Ref
}

func (a *action) isSpent(ctx context.Context, c pagetext.Control) bool {
	f, err := a.thread.frameOf(c.Ref)
	if err != nil || c.Is("disabled") {
		return true
	}
	spent, _ := ask[bool](ctx, a.browser, f, "isSpent", c.Ref)
	return spent
}

// addPage reads the page's data, and waits a little for it to change if it is that of an earlier page.
func (a *action) addPage(ctx context.Context, e *extraction, v *view) (added bool, now *view, err error) {
	for {
		rows, err := a.contentOf(ctx, e, v)
		if err == nil && e.Add(rows.Table) {
			e.doubt = cmp.Or(e.doubt, rows.Doubt, strings.ToLower(strings.TrimSuffix(v.incomplete, ".")))
			e.stated = rows.Stated
			e.sources = append(e.sources, v.sources...)
			if e.Count() > 1 && v.status >= http.StatusBadRequest {
				e.doubt = fmt.Sprintf("page %d was answered with status %d", e.Count(), v.status)
			}
			return true, v, nil
		}
		if e.Count() == 0 || time.Since(a.began) > pageTurn || ctx.Err() != nil {
			return false, v, err
		}
		a.Within(ctx, pageTurn/8, func() bool { return false })
		v, err = a.current(ctx)
		if v == nil {
			return false, nil, cmp.Or(err, errBlocked)
		}
	}
}

// contentOf reads what the action asks for from the present page.
func (a *action) contentOf(ctx context.Context, e *extraction, v *view) (rowSet, error) {
	f, ref := a.thread.active.main, ""
	if in, err := a.thread.frameOf(a.Ref); err == nil {
		f = in
		ref = a.Ref
	} else if a.Ref != "" && e.Count() == 0 {
		return rowSet{}, err
	}
	if a.Extraction.Content == TableContent {
		return a.tableOf(ctx, e, f, ref)
	}
	text, err := a.wholeText(ctx, v, f, ref)
	rows := rowSet{Doubt: text.doubt}
	if a.Extraction.Content == LinksContent {
		rows.Table = tables.Table{Rows: append([][]string{{"text", "address"}}, text.links...), Headings: 1}
		return rows, err
	}
	for _, line := range text.lines {
		rows.Rows = append(rows.Rows, []string{line})
	}
	return rows, err
}

// tableOf gathers the table that the action names by a ref or a query, or else the largest.
// On a further page it prefers one with the headings of the first.
func (a *action) tableOf(ctx context.Context, e *extraction, f *frame, ref string) (rowSet, error) {
	type table struct {
		Text  string
		Size  int
		in    *frame
		index int
	}
	frames := f.all()
	if ref != "" {
		frames = frames[:1]
	}
	var all []table
	for _, in := range frames {
		found, err := ask[[]table](ctx, a.browser, in, "listTables", ref)
		if link.CodeOf(err) == link.Stale && ref != "" && e.Count() > 0 {
			return a.tableOf(ctx, e, f, "")
		} else if err != nil && in == f {
			return rowSet{}, err
		}
		for i, each := range found {
			all = append(all, table{Text: a.secrets.Hide(each.Text), Size: each.Size, in: in, index: i})
		}
	}
	query := a.Query
	if e.Count() > 0 {
		query = strings.Join(slices.Concat(e.Rows[:e.Headings]...), " ")
	}
	var fitting []table
	for _, i := range pagetext.Matching(all, query, func(t table) string { return t.Text }) {
		fitting = append(fitting, all[i])
	}
	switch {
	case len(all) == 0:
		return rowSet{}, link.Errorf(link.Invalid,
			"There is no table here. Give the ref of something in a list, or save the text.")
	case len(fitting) == 0 && e.Count() == 0:
		return rowSet{}, link.Errorf(link.Invalid, "No table shows %.100q.", query)
	case len(fitting) == 0:
		fitting = all
	case len(fitting) > 1 && e.Count() == 0:
		a.thread.note("Of %d tables the largest was saved. To choose another, give a ref or a query.", len(fitting))
	}
	largest := slices.MaxFunc(fitting, func(a, b table) int { return a.Size - b.Size })
	return a.gather(ctx, largest.in, gatherTarget{Table: largest.index}, a.began.Add(savingLimit))
}

// makeFile turns an extraction into a download, and says what that holds.
func (a *action) makeFile(e *extraction) error {
	t, err := a.thread.tab(0)
	if err != nil {
		return err
	}
	content := e.Text()
	extension := ".txt"
	unit := "lines"
	if a.Extraction.Content != TextContent {
		var defused int
		content, defused = e.CSV()
		if defused > 0 {
			a.thread.note("%d cells that a spreadsheet would run as formulas begin with an added apostrophe.", defused)
		}
		extension = ".csv"
		unit = "rows"
	}
	if len(content) > maxFileBytes {
		return errTooLarge
	}
	d := a.addDownload(a.thread, rand.Text(), a.fileName(t.title, extension), t.main.address())
	if err := os.WriteFile(d.path, content, 0o600); err != nil {
		a.forgetFile(d)
		return err
	}
	d.Bytes = int64(len(content))
	d.done = true

	a.out.Cut = a.out.Cut || e.lateStart
	slices.Sort(e.sources)
	a.out.Sources = slices.Compact(e.sources)
	a.out.Text = fmt.Sprintf("Read %d %s", len(e.Body()), unit)
	if e.Headings > 0 {
		a.out.Text += " below the headings"
	}
	if e.Count() > 1 {
		a.out.Text += fmt.Sprintf(", from %d pages", e.Count())
	}
	a.out.Text += ". The file begins:"
	for _, row := range e.Rows[:min(len(e.Rows), e.Headings+sampleRows)] {
		a.out.Text += "\n" + a.shown(tables.Line(row), maxFact)
	}
	if doubt := (rowSet{Table: e.Table, Stated: e.stated, Doubt: e.doubt}).shortfall(); doubt != "" {
		a.out.Cut = true
		a.thread.warn(Miscarried, "The file may be incomplete: %s.", doubt)
	}
	return nil
}
