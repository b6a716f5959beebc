package mask

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func check(t *testing.T, property func(*rapid.T)) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.checks", "1000"))
	rapid.Check(t, property)
}

func eachRune(encode func(rune) string) func(string) string {
	return func(text string) string {
		var encoded strings.Builder
		for _, r := range text {
			encoded.WriteString(encode(r))
		}
		return encoded.String()
	}
}

var encoders = map[string]func(string) string{
	"Go's JSON": func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted)
	},
	"PHP's JSON": eachRune(func(r rune) (escaped string) {
		if strings.ContainsRune(`/"\`, r) {
			return `\` + string(r)
		}
		if r >= ' ' && r <= '~' {
			return string(r)
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	}),
	"a Go literal": strconv.QuoteToASCII,
	"HTML":         html.EscapeString,
	"hex entities": eachRune(func(r rune) string { return fmt.Sprintf("&#x%X;", r) }),
	"a path":       url.PathEscape,
	"base64":       func(text string) string { return "Basic" + base64.StdEncoding.EncodeToString([]byte(text)) },
	"URL base64":   func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) },
	"hex":          func(text string) string { return "0" + hex.EncodeToString([]byte(text)) },
	"wrapped base64": func(text string) string {
		return regexp.MustCompile(`.{19}`).ReplaceAllString(base64.StdEncoding.EncodeToString([]byte(text)), "$0\r\n")
	},
}

var (
	anySecret = rapid.StringMatching(`[!-~é]([ -~éж😀]|%41|&amp;|\\n){5,20}[!-~]`)
	nearby    = rapid.StringMatching(`([ -~]|%|\\|&){0,9}`)
)

func encode(t *rapid.T, text string) string {
	names := rapid.SampledFrom(slices.Sorted(maps.Keys(encoders)))
	for _, name := range rapid.SliceOfN(names, 0, maxLayers).Draw(t, "encodings") {
		text = encoders[name](text)
	}
	return text
}

func TestASecretIsFoundUnderAnyLayersOfEncoding(t *testing.T) {
	check(t, func(t *rapid.T) {
		secret := anySecret.Draw(t, "secret")
		m := Matcher{NewSet("another secret"), nil, NewSet(secret)}
		encoded := encode(t, nearby.Draw(t, "before")+secret+nearby.Draw(t, "after"))
		hidden := m.Hide("« "+encoded+" »", Stored)
		require.Regexp(t, `(?s)^« .*\[REDACTED\].* »$`, hidden)
		require.False(t, m.Holds(hidden), hidden)
		require.True(t, utf8.ValidString(hidden), hidden)
	})
}

func TestExactlyTheSecretsAreMasked(t *testing.T) {
	check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`[xy]{6,9}`), 1, 4).Draw(t, "secrets")
		text := rapid.StringMatching(`[xy]{0,60}`).Draw(t, "text")
		want := []Span{}
		for at := range text {
			for _, secret := range secrets {
				if strings.HasPrefix(text[at:], secret) {
					want = append(want, Span{at, at + len(secret)})
				}
			}
		}
		require.Equal(t, merge(want), append([]Span{}, Matcher{NewSet(secrets...)}.Find(text)...))
	})
}

func TestNoCutShowsAPieceOfASecret(t *testing.T) {
	check(t, func(t *rapid.T) {
		secret := anySecret.Draw(t, "secret")
		m := Matcher{NewSet(secret)}
		text := encode(t, secret)
		whole := m.Find(text)[0]
		from := rapid.IntRange(whole.From, whole.To-1).Draw(t, "from")
		to := rapid.IntRange(from+1, whole.To).Draw(t, "to")
		require.Equal(t, Stored, m.HidePart(text[:from], text[from:to], text[to:], Stored))
	})
	m := Matcher{NewSet("swordfish")}
	assert.Equal(t, "a sword", m.HidePart("swordfish", "a sword", "smith", Stored))
}

func TestBrokenEncodingsAreOnlyText(t *testing.T) {
	m := Matcher{NewSet("swordfish", "abc")}
	check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`(\\|\\u|\\ud83d|\\x|%|%u|&|&#|;|[0-9dE]|\n|é|=){0,30}`).Draw(t, "text")
		require.Equal(t, text+" "+Stored, m.Hide(text+" swordfish", Stored))
	})
}

func TestHide(t *testing.T) {
	m := Matcher{NewSet("pé/ss'w rd", "tr0ub4dor", "4711", "ann", "no")}
	for text, want := range map[string]string{
		`{"p":"p\u00e9\/ss'w rd"}`:             `{"p":"•••"}`,
		`<b>p&eacute;/ss&#x27;w rd</b>`:        `<b>•••</b>`,
		`?p=p%C3%A9%2Fss%27w+rd&q=1`:           `?p=•••&q=1`,
		`?p=p%E9/ss%27w%20rd`:                  `?p=•••`,
		`b'p\xc3\xa9/ss\'w rd'`:                `b'•••'`,
		`VALUES ('pé/ss''w rd')`:               `VALUES ('•••')`,
		"Basic Ym86dHIwdWI0ZG9y.":              "Basic Ym86•••.",
		"a\ntr0ub\r\n4dor\nb":                  "a\n•••\nb",
		"tr0ub4dor\ntr0ub4dor":                 "•••\n•••",
		"\xff\x00tr0ub4dor\x00":                "\xff\x00•••\x00",
		"PIN4711, ann":                         "PIN•••, •••",
		"no planning of order 147110, 47\n11%": "no planning of order 147110, 47\n11%",
	} {
		assert.Equal(t, want, m.Hide(text, Entered))
	}
}

func TestMasksAreRecognised(t *testing.T) {
	for _, text := range []string{"a[REDACTED]b", "Dear •••,", "?q=%E2%80%A2%E2%80%A2%E2%80%A2", `"\u2022\u2022\u2022"`} {
		assert.True(t, In(text), text)
	}
	for _, text := range []string{"•••• 4242", "• one •• two", "[redacted]", "REDACTED"} {
		assert.False(t, In(text), text)
	}
}

// Work that grew with the square of these would not end.
func TestRepetitiveTextIsSearchedInOnePass(t *testing.T) {
	const size = 1 << 19
	m := Matcher{NewSet(strings.Repeat("a", size/8), strings.Repeat("a", size/8)+"b")}
	assert.Equal(t, Stored, m.Hide(strings.Repeat("a\n", size)+"b", Stored))
	for _, text := range []string{"%" + strings.Repeat("25", size), strings.Repeat(`\`, size), strings.Repeat("&", size)} {
		assert.False(t, m.Holds(text))
	}
}

func BenchmarkFindAmong1000Secrets(b *testing.B) {
	var secrets []string
	for i := range uint64(1000) {
		secrets = append(secrets, fmt.Sprintf("sk-proj-%x", (i+1)*0x9e3779b97f4a7c15))
	}
	m := Matcher{NewSet(secrets...)}
	page := strings.Repeat("Order 1234 ships on Monday, see https://shop.example/a%20b. ", 1000)
	b.SetBytes(int64(len(page)))
	for b.Loop() {
		m.Find(page)
	}
}
