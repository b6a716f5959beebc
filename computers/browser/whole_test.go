package browser_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/link"
)

// widgetSite serves a page for each widget of testdata/grids, which can send its own data back.
type widgetSite struct {
	*site
	truth chan [][]string
	// asking lets one test at a time wait for the truth.
	asking *sync.Mutex
}

func newWidgetSite(t *testing.T) widgetSite {
	names := []string{"ag-grid", "handsontable", "tabulator", "datatables", "react-window", "monaco", "codemirror", "sortable"}
	bundle := t.TempDir()
	args := append([]string{"--bundle", "--minify", "--loader:.ttf=dataurl", "--outdir=" + bundle}, names...)
	for i := len(args) - len(names); i < len(args); i++ {
		args[i] += ".js"
	}
	esbuild := exec.CommandContext(t.Context(), "node_modules/.bin/esbuild", args...)
	esbuild.Dir = filepath.Join("testdata", "grids")
	log, err := esbuild.CombinedOutput()
	require.NoError(t, err, "run `npm install` in %s\n%s", esbuild.Dir, log)

	truth := make(chan [][]string, 1)
	content := pages{"/block": slowly(file("text/plain", "")), "/truth": func(_ http.ResponseWriter, r *http.Request) {
		var rows [][]string
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&rows))
		truth <- rows
	}}
	files := http.FileServer(http.Dir(bundle)).ServeHTTP
	for _, name := range names {
		content["/"+name+".js"], content["/"+name+".css"] = files, files
		content["/"+name] = fmt.Sprintf(`<link rel=stylesheet href=/%[1]s.css><script defer src=/%[1]s.js></script>
			<div id=root style="height:400px;width:900px"></div>`, name)
	}
	return widgetSite{newSite(t, content), truth, new(sync.Mutex)}
}

// data asks the widget for the rows that it holds.
func (s widgetSite) data(b *coworker) [][]string {
	s.asking.Lock()
	defer s.asking.Unlock()
	b.click("Send data")
	return <-s.truth
}

// extract saves data as the gateway does, by clicking the pager between pages.
func (b *coworker) extract(a action) (browser.Outcome, string) {
	b.t.Helper()
	a.Kind = browser.Extract
	out := b.do(a)
	told := out.Notes
	for a.Extraction.Continues = true; out.MorePages; told = append(told, out.Notes...) {
		b.do(action{Kind: browser.Click, Ref: browser.NextPageRef, Quiet: true})
		out = b.do(a)
	}
	out.Notes = told
	_, content := b.take(out)
	return out, content
}

func table(next string) action {
	return action{Extraction: browser.Extraction{Content: browser.TableContent, Next: next}}
}

func records(t *testing.T, content string) [][]string {
	rows, err := csv.NewReader(strings.NewReader(content)).ReadAll()
	require.NoError(t, err)
	return rows
}

var drawsOnly = regexp.MustCompile(`(e\d+) draws only \d+ of (?:about )?(\d+) rows`)

func TestWidgetsThatDrawOnlyWhatIsInView(t *testing.T) {
	s := newWidgetSite(t)
	visit := func(t *testing.T, path string) *coworker {
		t.Parallel() // most of the time goes to waiting for frames
		b := shared.coworker(t, s.site)
		b.open(path)
		b.await("Order 1.")
		return b
	}
	// sizeOf returns the ref of the page's virtual list, once it has checked what the page says of its size.
	sizeOf := func(t *testing.T, b *coworker, rows int) string {
		out := b.read()
		said := drawsOnly.FindAllStringSubmatch(notes(out), -1)
		require.Len(t, said, 1, "%s\n%s", notes(out), out.Text)
		var size int
		_, _ = fmt.Sscan(said[0][2], &size)
		assert.InEpsilon(t, rows, size, 0.25)
		assert.True(t, out.Cut)
		return said[0][1]
	}

	for _, path := range []string{
		"/ag-grid?rows=100#rendered", "/ag-grid?rows=70&columns=8", "/handsontable?rows=70&columns=8", "/handsontable?rows=100#page", "/tabulator?rows=120", "/react-window?rows=80",
	} {
		t.Run(path, func(t *testing.T) {
			b := visit(t, path)
			want := s.data(b)
			sizeOf(t, b, len(want))
			last := want[len(want)-2]
			wanted := last[len(last)-1]
			assert.NotContains(t, b.seen, wanted[:len(wanted)-5])

			found := b.do(action{Kind: browser.Read, Query: wanted[:len(wanted)-4]})
			assert.Contains(t, found.Text, "these 1 match")
			assert.Contains(t, found.Text, "| "+wanted+" |")
			if path != "/react-window?rows=80" {
				assert.Contains(t, found.Text, fmt.Sprintf("gridcell %q]", wanted))
			}
			assert.Contains(t, b.do(action{Kind: browser.Read, Query: "order 50."}).Text, "these 10 match")

			out, content := b.extract(table(""))
			assert.Equal(t, want, records(t, content))
			assert.Empty(t, out.Notes)
			assert.False(t, out.Cut)
		})
	}

	t.Run("scrolling sideways", func(t *testing.T) {
		b := visit(t, "/handsontable?columns=12")
		b.do(action{Kind: browser.Scroll, DeltaX: 5000})
		assert.Regexp(t, `(?m)Field11 \|\n.*"r0c11, \\"x\\""\] \|$`, b.read().Text)
	})

	t.Run("rows that are fetched as they are scrolled to", func(t *testing.T) {
		b := visit(t, "/ag-grid?rows=100#lazy")
		out, content := b.extract(table(""))
		assert.Len(t, records(t, content), 101)
		assert.Equal(t, s.data(b), records(t, content))
		assert.Empty(t, out.Notes)
	})

	for path, pager := range map[string]string{
		"/ag-grid?rows=120#paged": "Next Page", "/datatables?rows=90": "Next", "/datatables?rows=90#scrolling": "Next",
	} {
		t.Run(path, func(t *testing.T) {
			b := visit(t, path)
			out, _ := b.extract(table(""))
			assert.True(t, out.Cut)
			assert.Contains(t, notes(out), "There may be further pages, at "+b.ref(pager))

			out, content := b.extract(table(b.ref(pager)))
			assert.Equal(t, s.data(b), records(t, content))
			assert.Empty(t, out.Notes)
		})
	}

	for _, path := range []string{"/monaco", "/codemirror?rows=400", "/codemirror?rows=400#page"} {
		t.Run(path, func(t *testing.T) {
			b := visit(t, path)
			lines := slices.Concat(s.data(b)...)
			ref := sizeOf(t, b, len(lines))
			assert.Equal(t, strings.Join(lines, "\n"), b.do(action{Kind: browser.Read, Ref: ref}).Text)
			_, content := b.extract(action{Ref: ref, Extraction: browser.Extraction{Content: browser.TextContent}})
			assert.Equal(t, strings.Join(lines, "\n")+"\n", content)

			assert.NotContains(t, b.read().Text, "Order 190.")
			assert.Contains(t, b.do(action{Kind: browser.Read, Query: "order 190."}).Text, "these 1 match")
			assert.Regexp(t, `(?s)Order 189\..*Order 190\..*Order 191\.`, b.read().Text)
		})
	}

	t.Run("a sortable list", func(t *testing.T) {
		b := shared.coworker(t, s.site)
		b.open("/sortable")
		b.do(action{Kind: browser.Drag, Ref: b.ref("Fold"), ToRef: b.ref("Done")})
		assert.Equal(t, [][]string{{"Wash", "Dry"}, {"Fold"}}, s.data(b))
	})
}

func TestSavingTextLinksAndPlainTables(t *testing.T) {
	b, _ := visit(t, pages{
		"/": `<title>Report</title><h1>Sums</h1><p>See <a href="/a?b=1">this</a>.<p style="opacity:0">Planted</p>
			<input type=password value=tr0ub4dor><p>Echo tr0ub4dor</p><iframe src=OTHER/inner></iframe>
			<table><tr><th>Town<th>Sum<th>Paid<tr><td rowspan=2><a href=/oslo>Oslo</a><td>-5<td><input type=checkbox checked>
			<tr><td>=1+cmd()<td><i class="set set-cross" style="padding:4px"></i><tr hidden><td>Gone</table>`,
		"/inner": `<a href=/far>Far</a><table><tr><td>Small<td><input value=one></table>`,
	})
	out, content := b.extract(table(""))
	assert.Equal(t, "Town,Sum,Paid\nOslo,-5,(checked)\nOslo,'=1+cmd(),(icon: cross)\n", content)
	assert.Equal(t, "Report.csv", out.Downloads[0].Name)
	assert.Contains(t, out.Text, "Read 2 rows below the headings")
	assert.Regexp(t, "Of 2 tables.*\n1 cells that a spreadsheet", notes(out))

	small := table("")
	small.Query = "small"
	_, content = b.extract(small)
	assert.Equal(t, "Small,one\n", content)
	small.Kind = browser.Extract
	small.Query = "tr0ub"
	assert.Contains(t, b.fails(link.Invalid, small), "No table shows")

	_, content = b.extract(action{Extraction: browser.Extraction{Content: browser.TextContent}})
	assert.Contains(t, content, "# Sums\nSee this.\n•••\nEcho •••\nFar\n| Small | one |\n| Town | Sum | Paid |\n")

	out, content = b.extract(action{Extraction: browser.Extraction{Content: browser.LinksContent}})
	assert.Equal(t, [][]string{
		{"text", "address"}, {"this", b.url + "/a?b=1"}, {"Oslo", b.url + "/oslo"}, {"Far", b.other + "/far"},
	}, records(t, content))
	assert.ElementsMatch(t, []string{b.url + "/", b.other + "/inner"}, out.Sources)

	want := fmt.Sprintf(`[%s link "this" href="%s/a?b=1"]`, b.ref("this"), b.url)
	assert.Contains(t, b.do(action{Kind: browser.Read, Addresses: true}).Text, want)
	assert.Equal(t, want, b.do(action{Kind: browser.Read, Ref: b.ref("this")}).Text)

	b.deny("other.test")
	out, content = b.extract(action{Extraction: browser.Extraction{Content: browser.TextContent}})
	assert.NotContains(t, content, "Far")
	assert.Equal(t, browser.Miscarried, out.Setback)
}

func TestSavingATableThatGoesOn(t *testing.T) {
	rows := func(from int) string {
		return fmt.Sprintf("<table><tr><th>N<th>M<tr><td>%d<td>a<tr><td>%d<td>b</table>", from, from+1)
	}
	const grow = `<script>let n = 2; const grow = () => n < 5 && (document.querySelector("table").insertRow().innerHTML = "<td>" + ++n + "<td>c")</script>`
	b, _ := visit(t, pages{
		"/":       rows(1) + `<a href=/2>Next</a>`,
		"/2":      rows(3) + `<a href=/>Previous</a> <a href=/3>Next</a>`,
		"/3":      rows(5) + `<span class=disabled><a href=/never>Next</a></span>`,
		"/broken": rows(1) + `<a href=/missing>Next</a>`,
		"/more":   rows(1) + `<button onclick="grow(); this.hidden = n == 5">Load more</button>` + grow,
		"/feed": `<style>td{height:900px}</style>` + rows(1) + grow +
			`<script>onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 50 && setTimeout(grow, 50)</script>`,
	})
	out, content := b.extract(table(b.ref("Next")))
	assert.Equal(t, "N,M\n1,a\n2,b\n3,a\n4,b\n5,a\n6,b\n", content)
	assert.Empty(t, out.Notes)

	b.open("/2")
	assert.Contains(t, notes(b.do(action{Kind: browser.Read, Query: "nowhere"})), "Further pages")
	out, _ = b.extract(table(b.ref("Next")))
	assert.Contains(t, notes(out), "may not have been the first page")

	b.open("/broken")
	out, content = b.extract(table(b.ref("Next")))
	assert.Equal(t, "N,M\n1,a\n2,b\n", content)
	assert.Contains(t, notes(out), "The file may be incomplete")
	assert.True(t, out.Cut)

	const grown = "N,M\n1,a\n2,b\n3,c\n4,c\n5,c\n"
	b.open("/more")
	_, content = b.extract(table(b.ref("Load more")))
	assert.Equal(t, grown, content)
	b.open("/feed")
	_, content = b.extract(table(""))
	assert.Equal(t, grown, content)
}
