package browser_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/link"
)

// widget is a library's widget on a page of its own. Its script mounts it in the element `host`, with the text
// `start`, and sets `state` to a function that asks the library what it holds.
type widget struct {
	files  string // in node_modules, parted by spaces
	script string
}

const (
	bundled = "bundle.js"
	jquery  = "jquery/dist/jquery.min.js "
)

// mounted is a widget that is open in the browser.
type mounted struct {
	*coworker
	states chan string
}

// library serves the installed packages, and the bundle of those that come only as modules.
func library(t *testing.T, bundle bool) http.Handler {
	folder := filepath.Join("testdata", "editors")
	files := http.NewServeMux()
	require.DirExists(t, filepath.Join(folder, "node_modules"), "run `npm install` in %s", folder)
	files.Handle("/", http.FileServer(http.Dir(filepath.Join(folder, "node_modules"))))
	if bundle {
		esbuild := exec.CommandContext(t.Context(), "node_modules/.bin/esbuild", "bundled.jsx", "--bundle", "--minify",
			"--jsx=automatic", "--define:global=window")
		esbuild.Dir = folder
		script, err := esbuild.Output()
		require.NoError(t, err)
		files.HandleFunc("/"+bundled, file("text/javascript; charset=utf-8", string(script)))
	}
	return files
}

func (w widget) mount(t *testing.T, files http.Handler) mounted {
	page := `<button onclick="fetch('/state', {method: 'POST', body: state()})">Report</button>
		<div id=host style="width:700px;height:300px"></div>`
	for _, name := range strings.Fields(w.files) {
		if strings.HasSuffix(name, ".css") {
			page += "<link rel=stylesheet href=/" + name + ">"
		} else {
			page += "<script src=/" + name + "></script>"
		}
	}
	page += `<script type=module>const start = "old one\nold two"; ` + w.script + `; document.body.append("Ready")</script>`
	m := mounted{states: make(chan string, 1)}
	m.coworker, _ = visit(t, pages{"/": page, anyPath: files.ServeHTTP, "/people": people,
		"/state": func(_ http.ResponseWriter, r *http.Request) {
			state, _ := io.ReadAll(r.Body)
			m.states <- string(state)
		}})
	m.await("Ready")
	return m
}

func (m mounted) state() string {
	m.t.Helper()
	m.click("Report")
	select {
	case state := <-m.states:
		return state
	case <-m.t.Context().Done():
		return ""
	}
}

// first is the ref of the page's first control with a role.
func (m mounted) first(role string) string {
	m.t.Helper()
	for _, e := range m.do(action{Kind: browser.Snapshot}).Elements {
		if e.Role == role {
			return e.Ref
		}
	}
	require.Fail(m.t, "no "+role, m.seen)
	return ""
}

func monaco(options string) widget {
	return widget{"monaco-editor/min/vs/loader.js", `require.config({paths: {vs: "/monaco-editor/min/vs"}})
		await new Promise((loaded) => require(["vs/editor/editor.main"], loaded))
		const editor = monaco.editor.create(host, {value: start, language: "python", ` + options + `})
		window.state = () => editor.getValue()`}
}

func TestEditorsHoldExactlyWhatIsTyped(t *testing.T) {
	const prose = "Dear Zoë,\nSee <b>https://example.com/a</b> & \"reply\".\nThanks"
	code := "def total(rows):\n    if rows:\n        return sum([r['n'] for r in rows])\n\n" +
		strings.Repeat("print(\"(\")\n", 120) + "# end"
	files := library(t, true)
	for name, c := range map[string]struct {
		widget
		text string
	}{
		"Draft.js":    {widget{bundled + " draft-js/dist/Draft.css", `window.state = draft(host, start)`}, prose},
		"Lexical":     {widget{bundled, `window.state = lexical(host, start)`}, prose},
		"ProseMirror": {widget{bundled, `window.state = prosemirror(host, start)`}, prose},
		"Quill": {widget{"quill/dist/quill.js quill/dist/quill.core.css", `const quill = new Quill(host)
			quill.setText(start); window.state = () => quill.getText().slice(0, -1)`}, prose},
		"CodeMirror 6": {widget{bundled, `window.state = codemirror6(host, start)`}, code},
		"CodeMirror 5": {widget{"codemirror5/lib/codemirror.js codemirror5/lib/codemirror.css",
			`const editor = CodeMirror(host, {value: start}); window.state = () => editor.getValue()`}, code},
		"Ace": {widget{"ace-builds/src-min/ace.js", `const editor = ace.edit(host, {value: start, mode: "ace/mode/python"})
			window.state = () => editor.getValue()`}, code},
		"Monaco":                  {monaco(""), code},
		"Monaco with a text area": {monaco("editContext: false"), code},
		"a text area": {widget{"", `const area = host.appendChild(document.createElement("textarea"))
			area.value = start; window.state = () => area.value`}, code},
	} {
		t.Run(name, func(t *testing.T) {
			m := c.mount(t, files)
			ref := m.first("textbox")
			m.do(action{Kind: browser.Type, Ref: ref, Text: c.text})
			assert.Equal(t, c.text, m.state())

			m.do(action{Kind: browser.Type, Ref: ref, Text: " now\nP.S. one (two) three", Mode: browser.Append})
			m.do(action{Kind: browser.SelectText, Ref: ref, Text: "(two)"})
			m.do(action{Kind: browser.Type, Ref: ref, Text: "2", Mode: browser.Insert})
			m.do(action{Kind: browser.Type, Text: " and a half"})
			assert.Equal(t, c.text+" now\nP.S. one 2 and a half three", m.state())

			m.do(action{Kind: browser.Fill, Ref: ref, Values: []string{""}})
			assert.Empty(t, m.state())
			m.do(action{Kind: browser.Fill, Ref: ref, Values: []string{"Short"}})
			assert.Equal(t, "Short", m.state())
		})
	}

	// On a busy machine the browser's own event can come after the next key.
	t.Run("an editor that hears late of the selection", func(t *testing.T) {
		m := widget{bundled, `window.state = lexical(host, start)
			addEventListener("selectionchange", (e) => e.isTrusted && e.stopImmediatePropagation(), true)`}.mount(t, files)
		ref := m.first("textbox")
		m.do(action{Kind: browser.Type, Ref: ref, Text: prose})
		m.do(action{Kind: browser.Type, Ref: ref, Text: " again", Mode: browser.Append})
		assert.Equal(t, prose+" again", m.state())
	})

	t.Run("an editor that refuses a part", func(t *testing.T) {
		m := widget{"codemirror5/lib/codemirror.js codemirror5/lib/codemirror.css",
			`const editor = CodeMirror(host, {value: start}); window.state = () => editor.getValue()
			editor.on("beforeChange", (_, change) => change.update(null, null, change.text.slice(0, 1)))`}.mount(t, files)
		message := m.fails(link.Failed, action{Kind: browser.Type, Ref: m.first("textbox"), Text: "one\ntwo"})
		assert.Contains(t, message, `now holds "one"`)
	})

	for name, w := range map[string]widget{
		"rc-slider":  {bundled + " rc-slider/assets/index.css", `window.state = rcSlider(host)`},
		"React Aria": {bundled, `window.state = ariaSlider(host)`},
		"noUiSlider": {"nouislider/dist/nouislider.min.js nouislider/dist/nouislider.css",
			`let applied; window.state = () => applied
			noUiSlider.create(host, {start: 0, step: 5, range: {min: 0, max: 1000}}).on("change", ([v]) => applied = +v)`},
	} {
		t.Run(name, func(t *testing.T) {
			m := w.mount(t, files)
			ref := m.first("slider")
			for _, value := range []string{"735", "40", "1000"} {
				m.do(action{Kind: browser.Fill, Ref: ref, Values: []string{value}})
				assert.Equal(t, value, m.state())
			}
			assert.Contains(t, m.fails(link.Invalid, action{Kind: browser.Fill, Ref: ref, Values: []string{"2000"}}), "0 to 1000")
			assert.Contains(t, m.fails(link.Failed, action{Kind: browser.Fill, Ref: ref, Values: []string{"12"}}), "did not stick")
		})
	}
}

func TestMaskedFields(t *testing.T) {
	const input = `const field = host.appendChild(document.createElement("input")); `
	files := library(t, false)
	for name, c := range map[string]struct {
		widget
		typed, refused []string
		held           []string
	}{
		"Inputmask": {widget{"inputmask/dist/inputmask.min.js", input + `Inputmask("(999) 999-9999").mask(field)
			window.state = () => field.inputmask.unmaskedvalue()`},
			[]string{"5550100123", "212-555-0199", ""}, []string{"call me"}, []string{"5550100123", "2125550199", ""}},
		"Inputmask for money": {widget{"inputmask/dist/inputmask.min.js", input + `Inputmask("currency").mask(field)
			window.state = () => field.inputmask.unmaskedvalue()`},
			[]string{"1234.5", "70"}, []string{"1.239"}, []string{"1234.50", "70.00"}},
		"IMask": {widget{"imask/dist/imask.min.js", input + `const mask = IMask(field, {mask: "+1 (000) 000-0000"})
			window.state = () => mask.unmaskedValue`},
			[]string{"5550100123", "2125550199"}, []string{"55501001234567"}, []string{"5550100123", "2125550199"}},
		"Masked Input": {widget{jquery + "jquery.maskedinput/src/jquery.maskedinput.js", input + `$(field).mask("99/99/9999")
			window.state = () => $(field).mask()`},
			[]string{"03022031", "12/31/1999"}, []string{"3 Feb"}, []string{"03022031", "12311999"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := c.mount(t, files)
			ref := m.first("textbox")
			for i, text := range c.typed {
				m.do(action{Kind: browser.Type, Ref: ref, Text: text})
				assert.Equal(t, c.held[i], m.state())
			}
			for _, text := range c.refused {
				assert.Contains(t, m.fails(link.Failed, action{Kind: browser.Type, Ref: ref, Text: text}), "did not stick")
			}
		})
	}
}

// people answers a search of "Person 1" to "Person 90", from the last, 20 to a page.
func people(w http.ResponseWriter, r *http.Request) {
	type person struct {
		ID   int    `json:"id"`
		Text string `json:"text"`
	}
	found := []person{}
	for id := 90; id > 0; id-- {
		if name := fmt.Sprint("Person ", id); strings.Contains(name, r.FormValue("term")) {
			found = append(found, person{id, name})
		}
	}
	page, _ := strconv.Atoi(r.FormValue("page"))
	found = found[min(max(page-1, 0)*20, len(found)):]
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{
		"results": found[:min(20, len(found))], "pagination": map[string]bool{"more": len(found) > 20},
	})
}

func TestSearchableSelects(t *testing.T) {
	const selectField = `const field = host.appendChild(document.createElement("select")); field.style.width = "300px"
		window.state = () => String([...field.selectedOptions].map((option) => option.value).sort()); `
	select2 := func(options string) widget {
		return widget{jquery + "select2/dist/js/select2.min.js select2/dist/css/select2.min.css",
			selectField + `$(field).select2({ajax: {url: "/people", delay: 100}, ` + options + `})`}
	}
	files := library(t, false)
	for name, c := range map[string]struct {
		widget
		values []string
		held   string
	}{
		"Select2":                {select2("minimumInputLength: 2"), []string{"Person 7"}, "7"},
		"Select2 with no search": {select2("minimumResultsForSearch: Infinity"), []string{"Person 8"}, "8"},
		"Select2 for several":    {select2("multiple: true"), []string{"Person 12", "Person 3"}, "12,3"},
		"Tom Select": {widget{"tom-select/dist/js/tom-select.complete.min.js tom-select/dist/css/tom-select.css",
			selectField + `new TomSelect(field, {valueField: "id", load: (term, done) =>
				fetch("/people?term=" + term).then((r) => r.json()).then((page) => done(page.results))})`},
			[]string{"Person 7"}, "7"},
	} {
		t.Run(name, func(t *testing.T) {
			m := c.mount(t, files)
			ref := m.first("combobox")
			assert.Empty(t, m.do(action{Kind: browser.Fill, Ref: ref, Values: c.values}).Notes)
			assert.Equal(t, c.held, m.state())
			missing := action{Kind: browser.Fill, Ref: ref, Values: []string{"Nobody"}}
			assert.Contains(t, m.fails(link.Failed, missing), `no single option "Nobody"`)
			assert.Equal(t, c.held, m.state())
		})
	}
}

func TestCellsOfGrids(t *testing.T) {
	const rows = `const rows = [{item: "Tea", count: 4, size: "Small", id: "A1"}, {item: "Jam", count: 9, size: "Large", id: "B2"}]
		window.state = () => rows.map((row) => JSON.stringify(Object.values(row))).join(""); `
	files := library(t, false)
	for name, w := range map[string]widget{
		"AG Grid": {"ag-grid-community/dist/ag-grid-community.min.js", rows + `agGrid.createGrid(host, {rowData: rows, columnDefs: [
			{field: "item", editable: true, sort: "desc"}, {field: "count", editable: true},
			{field: "size", editable: true, cellEditor: "agSelectCellEditor", cellEditorParams: {values: ["Small", "Medium", "Large"]}},
			{field: "id"}]})`},
		"Handsontable": {"handsontable/dist/handsontable.full.min.js", rows + `new Handsontable(host, {
			data: rows, colHeaders: true, colWidths: 120, licenseKey: "non-commercial-and-evaluation", columns: [
			{data: "item"}, {data: "count", type: "numeric"},
			{data: "size", type: "dropdown", source: ["Small", "Medium", "Large"]}, {data: "id", readOnly: true}]})`},
	} {
		t.Run(name, func(t *testing.T) {
			m := w.mount(t, files)
			cell := func(text string) string {
				for _, e := range m.do(action{Kind: browser.Snapshot}).Elements {
					if strings.Trim(e.Name+e.Value, "▼ ") == text {
						return e.Ref
					}
				}
				require.Fail(t, "no cell "+text, m.read().Text)
				return ""
			}
			m.do(action{Kind: browser.Type, Ref: cell("Tea"), Text: "Coffee"})
			m.do(action{Kind: browser.Type, Ref: cell("Jam"), Text: " jar", Mode: browser.Append})
			m.do(action{Kind: browser.Fill, Ref: cell("9"), Values: []string{"1250"}})
			m.do(action{Kind: browser.Fill, Ref: cell("Small"), Values: []string{"Medium"}})
			_, err := m.try(action{Kind: browser.Type, Ref: cell("A1"), Text: "Z9"})
			assert.ErrorContains(t, err, "read-only")
			assert.Equal(t, `["Coffee",4,"Medium","A1"]["Jam jar",1250,"Large","B2"]`, m.state())
		})
	}
}
