package browser_test

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
)

func TestWidgetLibraries(t *testing.T) {
	bundle := t.TempDir()
	esbuild := exec.CommandContext(t.Context(), "node_modules/.bin/esbuild", "app.jsx", "--bundle", "--minify", "--jsx=automatic", "--outdir="+bundle)
	esbuild.Dir = filepath.Join("testdata", "widgets")
	log, err := esbuild.CombinedOutput()
	require.NoError(t, err, "run `npm install` in %s\n%s", esbuild.Dir, log)
	const head = `<link rel=stylesheet href=/app.css><script defer src=/app.js></script>`
	s := newSite(t, pages{
		"/app.js": http.FileServer(http.Dir(bundle)).ServeHTTP, "/app.css": http.FileServer(http.Dir(bundle)).ServeHTTP, "/sent": echo,
		"/react": head + `<div id=root></div>`,
		"/shoelace": head + `<form action=/sent><sl-input name=name label=Name></sl-input><sl-checkbox name=gift value=yes>Gift</sl-checkbox>
			<sl-select name=size label=Size><sl-option value=s>Small</sl-option><sl-option value=l>Large</sl-option></sl-select>
			<sl-button type=submit>Send</sl-button></form>`,
	})

	t.Run("React, react-select and Radix", func(t *testing.T) {
		b := shared.coworker(t, s)
		b.open("/react")
		b.await("State:")
		for _, field := range [][]string{{"Name", "Ada"}, {"Size", "M"}, {"Day", "2031-02-03"}, {"Gift", "true"}, {"City", "Oslo"}, {"Tags", "red", "big"}, {"Plan", "Team"}} {
			assert.Empty(t, b.set(browser.Fill, field[0], field[1:]...).Notes, field[0])
		}
		assert.Regexp(t, `did not stick.*"Digits" is now "12"`, b.refuses("Digits", "a1b2"))
		assert.Regexp(t, `did not stick.*"Size" is now "M"`, b.refuses("Size", "XL"))
		assert.Contains(t, b.click("Plain row").Text, "State: Ada/12/M/2031-02-03/true/Oslo/red,big/Team/opened")
	})

	t.Run("secrets in React", func(t *testing.T) {
		b := shared.coworker(t, s)
		b.open("/react#sign-in")
		b.await("Sign in")
		for name, value := range map[string]string{"Password": "tr0ub4dor", "Digit 1": "4815"} {
			assert.Empty(t, b.do(action{Kind: browser.Type, Ref: b.ref(name), Text: value, Secret: true}).Notes, name)
		}
		assert.Contains(t, b.read().Text, "Welcome")
	})

	t.Run("Shoelace", func(t *testing.T) {
		b := shared.coworker(t, s)
		b.open("/shoelace")
		for name, value := range map[string]string{"Name": "Ada", "Gift": "true", "Size": "Large"} {
			assert.Empty(t, b.set(browser.Fill, name, value).Notes, name)
		}
		byClick := b.inspect(action{Kind: browser.Click, Ref: b.ref("Send")})
		assert.True(t, byClick.Effects[0].Form.Submits)
		assert.Contains(t, byClick.Sends, browser.Field{Label: "Name", Value: "Ada"})
		assert.Equal(t, byClick.Effects[0].Element, b.inspect(action{Kind: browser.Key, Ref: b.ref("Name"), Key: "Enter"}).Effects[0].Element)
		assert.Equal(t, "Received gift=yes&name=Ada&size=l", b.click("Send").Text)
	})
}
