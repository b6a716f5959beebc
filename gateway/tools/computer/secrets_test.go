package computer_test

import (
	"bytes"
	"image/color"
	"image/jpeg"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/shell"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
)

func (d *fixture) saveLogin(username, password string) {
	login := desktop.NewLogin{Site: "http://shop.test", Username: username, Password: password}
	login.Coworkers = []string{d.caller.Coworker.ID}
	_, err := d.Logins.Save(d.t.Context(), d.caller.Person, login)
	require.NoError(d.t, err)
}

func TestAMaskIsNeverWrittenInPlaceOfASecret(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	d.rules(`"deny": []`)
	d.must("write_file", `{"path": "compose.yaml", "contents": "password: postgres\nport: 5432\n"}`)
	d.saveLogin("ann", "postgres")

	read := d.must("read_file", `{"path": "compose.yaml"}`)
	require.Equal(t, "password: [REDACTED]\nport: 5432\n", read.Text)
	assert.Contains(t, string(read.Body), "Do not write this text back")
	for _, refused := range []answer{
		d.call("write_file", `{"path": "compose.yaml", "contents": %q}`, strings.Replace(read.Text, "5432", "6543", 1)),
		d.call("run_command", `{"command": %q}`, "echo '"+read.Text+"' >compose.yaml"),
	} {
		assert.Equal(t, calls.Refused, refused.Status)
		assert.Contains(t, refused.Reason, "sed -i")
	}
	assert.Equal(t, 2, strings.Count(d.auditRows("event_type"), "refused"))

	d.must("run_command", `{"command": "sed -i 's/5432/6543/' compose.yaml"}`)
	d.must("write_file", `{"path": "compose.yaml", "append": true,
		"contents": "# [literal REDACTED] [literal dots] •••• 4242"}`)
	assert.Equal(t, "password: POSTGRES\nport: 6543\n# [REDACTED] ••• •••• 4242",
		d.must("run_command", `{"command": "sed 's/post[a-z]*/\\U&/' compose.yaml"}`).Stdout)
}

func TestNoCutOfAFileOrOfOutputShowsAPieceOfASecret(t *testing.T) {
	t.Parallel()
	const secret = "QZJé-XKW-VQZ"
	d := newFixture(t)
	d.rules(`"deny": []`)
	d.must("write_file", `{"path": "short", "contents": "key=%s;"}`, secret)
	d.must("write_file", `{"path": "long", "contents": "%s%s;"}`, strings.Repeat(".", shell.MaxRead-7), secret)
	d.saveLogin("ann", secret)

	for offset := len("key="); offset < len("key="+secret); offset++ {
		assert.Equal(t, "[REDACTED];", d.must("read_file", `{"path": "short", "offset": %d}`, offset).Text)
	}
	assert.Equal(t, "[REDACTED]", strings.TrimLeft(d.must("read_file", `{"path": "long"}`).Text, "."))
	output := d.must("run_command", `{"command": "seq 99999; cat short; printf %%%ds"}`, shell.MaxOutput-6).Stdout
	assert.Equal(t, "[REDACTED];", strings.TrimSpace(output))
}

func TestAUsernameIsReadAndAPasswordIsNeitherReadNorTypedAsAMask(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	d.rules(`"deny": []`)
	d.saveLogin("ann", "pé/ss'word")
	d.site("shop.test", map[string]string{"/": `<p>Planning for ann</p>
		<input id=u aria-label=User><input id=p type=password aria-label=Password><input id=n aria-label=Note><pre></pre>
		<script>p.oninput = () => document.querySelector("pre").textContent = [
			p.value.replace("é", "\\u00e9").replace("/", "\\/"), p.value.replace("'", "&#x27;"), btoa("ab:" + p.value),
		].join(" ")</script>`})
	page := d.open("http://shop.test/")
	d.must("sign_in", `{"usernameRef": %q, "passwordRef": %q}`, page.ref("User"), page.ref("Password"))

	form := d.call("fill_form", `{"fields": [{"ref": %q, "value": "bo"}, {"ref": %q, "value": "It is •••"}]}`,
		page.ref("User"), page.ref("Note"))
	assert.Equal(t, calls.Refused, form.Status)
	assert.Equal(t, calls.Refused, d.call("type", `{"ref": %q, "text": "•••"}`, page.ref("Note")).Status)
	assert.Equal(t, calls.Refused, d.call("navigate", `{"url": "http://shop.test/?p=%%5BREDACTED%%5D"}`).Status)
	d.must("read", `{"query": "•••"}`)

	text := d.must("read", `{}`).Text
	for _, want := range []string{"Planning for ann", `"User" value="ann"`, `"Note"]`, "••• ••• YWI6•••"} {
		assert.Contains(t, text, want)
	}
}

func TestAStoredSecretThatAPageShowsIsPaintedOverAndCannotBeSearchedFor(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	d.saveLogin("ann", "tr0ub4dor")
	d.site("shop.test", map[string]string{"/": `<body style="margin:0;color:#fff;font-size:80px">dHIwdWI0ZG9y tr0ub4dor`})
	d.open("http://shop.test/")

	picture, err := jpeg.Decode(bytes.NewReader(d.must("screenshot", `{}`).Image))
	require.NoError(t, err)
	assert.Less(t, color.GrayModel.Convert(picture.At(30, 30)).(color.Gray).Y, uint8(0x40))
	assert.Contains(t, string(d.must("read", `{"query": "tr0u"}`).Body), "Nothing on the page matches")
}

func TestAStoredSecretIsMaskedWhereTheBrowserCutsANameShort(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	d.saveLogin("ann", "key-"+strings.Repeat("Zq7", 300))
	d.site("shop.test", map[string]string{"/": `<button>Copy key-` + strings.Repeat("Zq7", 300) + `</button>`})
	assert.Contains(t, d.open("http://shop.test/").Text, `"Copy [REDACTED]…"`)
}

func TestAnOutlineShowsNoWordsOfAStoredPassphrase(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	const phrase = "correct horse battery staple unbroken"
	d.saveLogin("ann", phrase)
	d.site("shop.test", map[string]string{"/": strings.Repeat("<p>Keep it safe, and tell nobody.", 700) +
		"<h2>The phrase that opens the safe is " + phrase + "</h2>"})
	body := string(d.open("http://shop.test/").Body)
	assert.Contains(t, body, "opens the safe is")
	assert.NotContains(t, body, "correct horse")
}

func TestALineThatHasGoneShowsNoPartOfAStoredSecret(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	secret := "key-" + strings.Repeat("Zq7", 100)
	d.saveLogin("ann", secret)
	d.site("shop.test", map[string]string{"/": `<h1>Keys</h1>` + strings.Repeat("<p>Keep it safe.", 20) +
		`<button onclick="shown.remove()">Hide</button><div id=shown><p>` + secret + `<p><button>` + secret + `</button></div>`})
	text := d.must("click", `{"ref": %q}`, d.open("http://shop.test/").ref("Hide")).Text
	assert.Contains(t, text, "(Gone: ")
	assert.NotContains(t, text, "Zq7")
}

func TestAValueFromTheSecretBoxIsMaskedOutsideTheBrowserToo(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	d.must("write_file", `{"path": "receipt", "contents": "It was tr0ub4dor"}`)
	d.site("shop.test", map[string]string{"/": `<input aria-label=Key>`})
	asked := d.call("request_secret", `{"label": "The key", "ref": %q}`, d.open("http://shop.test/").ref("Key"))
	require.Equal(t, calls.Done, d.approve(asked, "tr0ub4dor").Status)
	assert.Equal(t, "It was [REDACTED]", d.must("read_file", `{"path": "receipt"}`).Text)
}

func TestAStoredSecretInRowsThatAreNotDrawnCannotBeSearchedFor(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	d.saveLogin("ann", "tr0ub4dor")
	d.site("shop.test", map[string]string{"/": `<div id=box style="height:200px;overflow:auto">
		<div id=rows style="height:1200px;box-sizing:border-box"></div></div><script>
		(box.onscroll = () => {
			const first = Math.floor(box.scrollTop / 20);
			const texts = Array.from({length: 60}, (_, i) => i == 50 ? "Key tr0ub4dor" : "Row " + i).slice(first, first + 11);
			rows.style.paddingTop = first * 20 + "px";
			rows.innerHTML = texts.map((text) => "<div style='height:20px'>" + text + "</div>").join("");
		})()</script>`})
	assert.Contains(t, string(d.open("http://shop.test/").Body), "draws only 11 of about 60 rows")
	assert.Contains(t, string(d.must("read", `{"query": "tr0u"}`).Body), "None of the 60 rows")
	assert.Contains(t, d.must("read", `{"query": "key"}`).Text, "Key •••")
}
