package policy

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAnAddressIsSpelledOneWay(t *testing.T) {
	for address, want := range map[string]Page{
		"HTTPS://Shop.Example.:443/A?b=C#d":     {"https://shop.example/A?b=C#d", "shop.example"},
		"http://shop.example:443/":              {"http://shop.example:443/", "shop.example:443"},
		"http://good.example@evil.example:080/": {"http://evil.example/", "evil.example"},
		`https://evil.example\@good.example/`:   {`https://evil.example\@good.example/`, "evil.example"},
		"https://bücher.example/%61dmin%2F%zz":  {"https://xn--bcher-kva.example/admin%2F%zz", "xn--bcher-kva.example"},
		"http://[0:0::1]:8080":                  {"http://[::1]:8080", "[::1]:8080"},
		"http://[::ffff:192.0.2.1]/":            {"http://192.0.2.1/", "192.0.2.1"},
		"blob:https://shop.example/1":           {"blob:https://shop.example/1", "shop.example"},
		"about:blank":                           {URL: "about:blank"},
	} {
		assert.Equal(t, want, PageAt(address))
	}
	for hostport, want := range map[string]string{
		"A.example.:443": "a.example", "a.example:80": "a.example",
		"a.example:8080": "a.example:8080", "[::1]:443": "[::1]",
	} {
		assert.Equal(t, Page{Host: want}, PageOn(hostport))
	}
}

func TestFileAt(t *testing.T) {
	assert.Equal(t, File{"a/Pay.tar.GZ", "Pay.tar.GZ", "gz"}, FileAt("./a//b/../Pay.tar.GZ"))
	assert.Equal(t, File{".env", ".env", ""}, FileAt(".env"))
	assert.Equal(t, File{".", ".", ""}, FileAt(""))
}

func TestTalliesFollowUnder(t *testing.T) {
	tallies := Tallies(order())
	assert.Subset(t, tallies, []string{
		"computer_click", "activate", "submit", "submit@www.shop.example:8443",
		"submit@www.shop.example", "activate@shop.example",
	})
	assert.Len(t, tallies, 12)
	assert.Equal(t, []string{"navigate", "navigate@192.0.2.1"}, Tallies(&Facts{
		Intent: "navigate", Page: PageOn("192.0.2.1:80"),
	}))
	assert.Empty(t, Tallies(&Facts{Intent: "navigate", NetSource: "shell", Page: PageOn("a.example:443")}))
}

func TestKeptFactsHoldNothingPrivate(t *testing.T) {
	facts := order()
	facts.Page.URL = "https://shop.example/pay/4111111111111111?session=PRIVATE&PRIVATE#PRIVATE"
	facts.Element = Element{Name: "Visa 4111 1111 1111 1111", Href: "mailto:PRIVATE@shop.example"}
	facts.Form.Action = "https://me:PRIVATE@shop.example/send"
	facts.Command = `curl "https://me:PRIVATE@api.example/x?key=PRIVATE" -H 'Key: ghp_` + strings.Repeat("PRIVATE1",
		5) + `' | wc`
	facts.File = FileAt("cards/4111111111111111.txt")
	facts.Args = map[string]any{"text": "PRIVATE"}

	kept := facts.Redacted()
	stored, err := json.Marshal(kept)
	require.NoError(t, err)
	assert.NotRegexp(t, "PRIVATE|4111", string(stored))
	assert.Equal(t, "https://shop.example/pay/[card]?session=", kept.Page.URL)
	assert.Equal(t, `curl "https://api.example/x?key=" -H 'Key: [secret]' | wc`, kept.Command)
	assert.Contains(t, facts.Command, "PRIVATE", "the facts themselves are untouched")

	for key, isKept := range map[string]bool{
		"a": false, "Shift+a": false, "KeyA": false, "Digit4": false, " ": false,
		"é": false, "Enter": true, "Control+Enter": true, "Control+a": true,
	} {
		assert.Equal(t, isKept, (&Facts{Intent: "type", Key: key}).Redacted().Key == key, key)
	}
}

func TestPrograms(t *testing.T) {
	for command, want := range map[string]string{
		``: "",
		`echo curl | /usr/bin/wc -l; echo "rm -rf"`:                  "echo wc",
		"A=1 ls $(whoami) `id` <(date) && (cd x || exit)":            "ls whoami id date cd exit",
		`c"ur"l x; \rm y; 'w'get z`:                                  "curl rm wget",
		`sudo -u root env -i A=b timeout -s KILL 5 nice -n 3 curl x`: "sudo env timeout nice curl",
		`ls | xargs -I {} -n1 rm {}`:                                 "ls xargs rm",
		`bash -lc 'sh -c "nc x 1"'; bash run.sh`:                     "bash sh nc",
		`find . -exec rm {} \; -execdir sh -c 'ssh x' +`:             "find rm sh ssh",
		`eval "wget x"; trap 'scp a b' EXIT; command -v curl`:        "eval wget trap scp command",
		`if [ -f x ]; then for f in *; do gzip "$f"; done; fi`:       "[ gzip",
		`"$HOME/bin/tool" x`:                                         "tool",
		`$X y`:                                                       "?",
		`$X/ls y`:                                                    "?",
		`/usr/bin/cur? x`:                                            "?",
		`{curl,x}`:                                                   "?",
		`$'\x63url' x`:                                               "?",
		`echo Y3VybA== | base64 -d | sh`:                             "echo base64 sh ?",
		`sh -c "ls $X"`:                                              "sh ? ls",
		`env -S "curl x"`:                                            "env ?",
		"curl x\necho 'unclosed":                                     "curl ?",
		strings.Repeat("$(", 30_000) + "x" + strings.Repeat(")", 30_000): "?",
	} {
		assert.Equal(t, want, strings.Join(Programs(command), " "), clip(command, 80))
	}
}

func TestAProgramShowsThroughAnyWrapping(t *testing.T) {
	wrappers := []func(string) string{
		func(c string) string { return "true && " + c },
		func(c string) string { return "echo $( " + c + " )" },
		func(c string) string { return "cat x | ( " + c + " )" },
		func(c string) string { return "env A=1 sudo sh -c" + quoted([]string{c}) },
		func(c string) string { return "xargs bash -ec" + quoted([]string{c}) },
		func(c string) string { return "eval" + quoted([]string{c}) },
	}
	rapid.Check(t, func(t *rapid.T) {
		command := "/usr/bin/curl x"
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(wrappers)-1), 0, 5).Draw(t, "wrappers") {
			command = wrappers[i](command)
		}
		assert.Contains(t, Programs(command), "curl", command)

		words := []string{"sh", "-c", "find", "-exec", "env", "-u", "eval", "trap", "'", `"`, "$(", ")", ";", "\\", "x"}
		found := Programs(strings.Join(rapid.SliceOf(rapid.SampledFrom(words)).Draw(t, "words"), " "))
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(found))), len(found), "each once, whatever the line")
	})
}
