package browser_test

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/link"
)

// visitSecure opens "/" on localhost, since much of the platform needs a secure context.
func visitSecure(t *testing.T, content pages) *coworker {
	s := newSite(t, content)
	s.url = "http://localhost:" + s.port
	b := shared.coworker(t, s)
	b.open("/")
	return b
}

func TestPagesSeeThePersonsDesktop(t *testing.T) {
	const describe = `const describe = () => [navigator.language, new Date(0).getHours() + "h", (1234.5).toLocaleString(),
		/Headless/.test(navigator.userAgent + JSON.stringify(navigator.userAgentData)) ? "headless" : "ordinary"].join(" ");`
	s := newSite(t, pages{
		"/": `<iframe src=OTHER/frame></iframe><script>` + describe + `
			document.write("<p>Page: " + describe() + "<p>Mouse: " + matchMedia("(hover: hover) and (pointer: fine)").matches)
			new Worker("/outer.js").onmessage = ({data}) => document.body.append("Worker: " + data)
			const gl = document.createElement("canvas").getContext("webgl2"), pixel = new Uint8Array(4)
			gl.clearColor(1, 0, 0, 1), gl.clear(gl.COLOR_BUFFER_BIT), gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel)
			document.write("<p>WebGL: " + pixel + "</p>")</script>`,
		"/frame":    `<script>` + describe + `document.write("Frame: " + describe())</script>`,
		"/outer.js": file("text/javascript", `new Worker("/inner.js").onmessage = ({data}) => postMessage(data)`),
		"/inner.js": file("text/javascript", describe+`postMessage(describe())`),
		"/headers": func(w http.ResponseWriter, r *http.Request) {
			file("text/plain", r.Header.Get("Accept-Language")+" "+r.UserAgent())(w, r)
		},
	})
	b := shared.coworker(t, s)
	b.locale = browser.Locale{Zone: "Asia/Tokyo", Languages: "de-DE,de,en"}
	b.open("/")
	b.await("Worker:")
	text := b.read().Text
	for _, place := range []string{"Page", "Frame"} {
		assert.Contains(t, text, place+": de-DE 9h 1.234,5 ordinary")
	}
	assert.Regexp(t, `Worker: \S+ 9h 1.234,5 ordinary`, text)
	assert.Contains(t, text, "Mouse: true")
	assert.Contains(t, text, "WebGL: 255,0,0,255")
	assert.Regexp(t, `^de-DE,de;q=0.9,en;q=0.8 Mozilla.* Chrome/\d+\.0\.0\.0 `, b.open("/headers").Text)

	other := shared.coworker(t, s)
	other.locale = browser.Locale{Zone: "America/Lima"}
	assert.Contains(t, other.open("/").Text, "Page: en-US 19h 1,234.5 ordinary")
}

func TestWhatAPagePrintsIsSaved(t *testing.T) {
	b, _ := visit(t, pages{
		"/print.css": file("text/css", `@media print { button { display: none } h1::after { content: " on paper" } }`),
		"/": `<title>Invoice 7</title><link rel=stylesheet href=/print.css><h1>Invoice</h1><input aria-label=Name>
			<button onclick="print()">Page</button>
			<button onclick="const all = [...document.body.children]; document.body.replaceChildren('Only the total'); print();
				document.body.replaceChildren(...all)">Part</button>
			<button onclick="const f = document.body.appendChild(document.createElement('iframe')); f.contentDocument.write('In a frame');
				f.contentWindow.print(); f.remove()">Frame</button>
			<button onclick="const w = window.open(); w.document.write('In a popup'); w.print(); w.close()">Popup</button>
			<input type=password aria-label=Password oninput="this.after(this.value)">`})
	printed := func(button string) (name, text string) {
		name, pdf := b.take(b.click(button))
		convert := exec.CommandContext(t.Context(), "pdftotext", "-", "-")
		convert.Stdin = strings.NewReader(pdf)
		words, err := convert.Output()
		require.NoError(t, err)
		return name, strings.Join(strings.Fields(string(words)), " ")
	}
	b.write("Name", "Ada")
	name, text := printed("Page")
	assert.Equal(t, "Invoice 7.pdf", name)
	assert.Equal(t, "Invoice on paper Ada", text)
	for button, want := range map[string]string{"Part": "Only the total", "Frame": "In a frame", "Popup": "In a popup"} {
		_, text = printed(button)
		assert.Equal(t, want, text)
	}

	b.do(action{Kind: browser.Type, Ref: b.ref("Password"), Text: "printed-secret", Secret: true})
	out := b.click("Page")
	assert.Empty(t, out.Downloads)
	assert.Contains(t, notes(out), "shows a secret")
}

func TestWhatAPageCopiesIsInTheResult(t *testing.T) {
	b := visitSecure(t, pages{"/": `<input aria-label=Code value=AB-12 id=code>
		<button onclick="navigator.clipboard.writeText('a link')">Text</button>
		<button onclick="navigator.clipboard.write([new ClipboardItem({'text/plain': 'an item'})])">Item</button>
		<button onclick="code.select(); document.execCommand('copy')">Command</button>
		<p oncopy="event.clipboardData.setData('text/plain', 'its own'); event.stopPropagation(); return false">Changed on the way</p>
		<input type=password aria-label=Password oninput="this.after(this.value)">`})
	for button, want := range map[string]string{"Text": "a link", "Item": "an item", "Command": "AB-12"} {
		assert.Equal(t, want, b.click(button).Copied)
	}
	b.do(action{Kind: browser.SelectText, Text: "on the way"})
	assert.Equal(t, "its own", b.do(action{Kind: browser.Key, Key: "Control+c"}).Copied)
	assert.Empty(t, b.read().Copied)

	b.do(action{Kind: browser.Type, Ref: b.ref("Password"), Text: "copied-secret", Secret: true})
	assert.Contains(t, b.fails(link.Invalid, action{Kind: browser.SelectText, Text: "copied-s"}), "shows a secret")
	assert.Empty(t, b.click("Command").Copied)
}

func TestFileDialogs(t *testing.T) {
	b := visitSecure(t, pages{"/": output + `<script>
		const saving = async () => (await showSaveFilePicker({suggestedName: "rows.csv"})).createWritable()</script>
		<button onclick="saving().then(async (file) => { await file.write('a,'); await file.write('b'); await file.close() })">Write</button>
		<button onclick="saving().then((file) => new Blob(['c,d']).stream().pipeTo(file))">Pipe</button>
		<button onclick="showOpenFilePicker().then(([handle]) => handle.getFile()).then((file) => file.text()).then(say)">Open</button>`})
	for button, want := range map[string]string{"Write": "a,b", "Pipe": "c,d"} {
		out := b.click(button)
		for began := time.Now(); len(out.Downloads) == 0 && time.Since(began) < patience; {
			out = b.read()
		}
		name, content := b.take(out)
		assert.Equal(t, "rows.csv", name)
		assert.Equal(t, want, content)
	}
	b.do(action{Kind: browser.Upload, Ref: b.ref("Open"), Values: []string{b.stage("notes.txt", "From the workspace")}})
	b.await("From the workspace")
}

func TestWhatCannotWorkIsReported(t *testing.T) {
	b := visitSecure(t, pages{"/": `<button onclick="navigator.mediaDevices.getUserMedia({video: true})">camera</button>
		<button onclick="navigator.geolocation.getCurrentPosition(() => {})">location</button>
		<button onclick="navigator.credentials.get({publicKey: {challenge: new Uint8Array(8)}})">passkey</button>
		<button onclick="navigator.clipboard.readText()">clipboard</button>
		<a href="mailto:ada@example.com">mailto:ada@example.com</a>`})
	for _, name := range []string{"camera", "location", "passkey", "clipboard", "mailto:ada@example.com"} {
		assert.Regexp(t, "^The page asked .*"+name, notes(b.click(name)))
	}
}

func TestHTTPAuthentication(t *testing.T) {
	for name, body := range map[string]string{"with a page": "Staff only", "with none": ""} {
		t.Run(name, func(t *testing.T) {
			staff := func(w http.ResponseWriter, r *http.Request) {
				if user, password, _ := r.BasicAuth(); user == "ada" && password == "basic-secret" {
					file("text/html", "Welcome to "+r.URL.Path)(w, r)
					return
				}
				w.Header().Set("WWW-Authenticate", `Basic realm="staff"`)
				w.WriteHeader(http.StatusUnauthorized)
				_, _ = w.Write([]byte(body))
			}
			b, _ := visit(t, pages{"/": "Open to all", anyPath: staff})
			answer := action{Kind: browser.Authenticate, Username: "ada", Values: []string{"basic-wrong"}, Secret: true}
			assert.Contains(t, b.fails(link.Invalid, answer), "has not asked")

			assert.Contains(t, notes(b.open("/rota")), "computer_sign_in")
			prompt := browser.Facts{Role: "dialog", Name: "staff", Type: "password"}
			assert.Equal(t, browser.Effect{Intent: "type", URL: b.url + "/rota", Element: prompt}, b.inspect(answer).Effects[0])
			assert.Contains(t, b.fails(link.Failed, answer), "did not accept")

			answer.Values = []string{"basic-secret"}
			assert.Equal(t, "Welcome to /rota", b.do(answer).Text)
			assert.Equal(t, "Welcome to /pay", b.open("/pay").Text)
			_, _ = b.try(action{Kind: browser.Navigate, URL: b.other + "/rota"})
			assert.NotContains(t, b.read().Text, "Welcome")
		})
	}
}
