package chat

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
)

// splicedPage applies splices as static/js/growing.js does.
type splicedPage struct {
	Sent
	html []uint16
	// closed is where its last closed block ends, and got counts the bytes that it was sent.
	closed, got int
}

func (p *splicedPage) follow(t require.TestingT, g *Growing, text string) {
	splice := p.Update("id", g.Render(db.Item{Kind: channels.Reply, Text: text}))
	require.True(t, splice.Keep == 0 || splice.Keep >= p.closed, "a closed block is not taken back")
	p.html = append(p.html[:splice.Keep], utf16.Encode([]rune(splice.HTML))...)
	p.got = p.got + len(splice.HTML)
	p.closed = utf16Length(p.has.closed)
}

func (p *splicedPage) String() string {
	return strings.ReplaceAll(string(utf16.Decode(p.html)), blockEnd, "")
}

func counting(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// longTexts are each of so many pieces.
func longTexts(n int) map[string]string {
	return map[string]string{
		"paragraphs": counting("A **bold** claim, number %d, with `code`.\n\n", n),
		"one line":   counting("wörd 😀 %d and some more words ", n),
		"no spaces":  counting("日本語のテキスト%d", n),
		"lines":      counting("Line %d has *a few* plain words\n", n),
		"code": "Like so:\n\n```go\n" + counting("if a < %d && b {\n\n\treturn\n}\n",
			n) + "```\n\nThat is all of it.",
		"list":       counting("- Item **%d** of the list\n", n),
		"loose list": counting("1. Step %d of the work\n\n", n),
		"table":      "| a | b |\n|--:|---|\n" + counting("| %d | some *words* here |\n", n),
		"quote":      counting("> Somebody said %d things\n", n),
	}
}

func TestALongTextLooksRightAtEachTokenAndIsNeitherRenderedNorSentAgain(t *testing.T) {
	for name, text := range longTexts(150) {
		t.Run(name, func(t *testing.T) {
			var g Growing
			var page splicedPage
			tokens := 0
			for at := range text {
				if at%7 != 0 {
					continue
				}
				page.follow(t, &g, text[:at])
				require.Less(t, len(g.head)+at-g.from, 2*foldAt, "the text that is rendered for a token")
				tokens++
				if tokens%10 == 0 {
					require.Equal(t, asHTML(t, text[:at]), page.String())
				}
			}
			assert.Less(t, page.got, 100*tokens)
		})
	}
}

func TestPagesThatSkipUpdatesEndUpTheSame(t *testing.T) {
	pieces := []string{
		"\n", "\n\n", " ", "    ", "word", "some more words", "é😀", "😁", "*", "**", "`", "```", "- ", "1. ", "12",
		"> ", "# ", "---", "===",
		"| a | b |", "|-|-|", "<div>", "<!---->", "</p>", "[a](https://a.example)", "\r\n", "\t",
	}
	rapid.Check(t, func(t *rapid.T) {
		var g Growing
		var eager, slow splicedPage
		text := ""
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 20, 60).Draw(t, "pieces") {
			text += piece
			eager.follow(t, &g, text)
			require.Equal(t, asHTML(t, text), eager.String())
			if rapid.IntRange(0, 5).Draw(t, "skip") == 0 {
				slow.follow(t, &g, text)
				require.Equal(t, eager.String(), slow.String())
			}
		}
	})
}

func TestABlockThatWillNotFoldShowsItsNewestTextAsText(t *testing.T) {
	var g Growing
	var page splicedPage
	text := "1. Run this.\n\n   It takes a while:\n   ```\n" + counting("   echo %d\n", 1000) + "   echo"
	page.follow(t, &g, text)
	page.follow(t, &g, text+" <b>")
	assert.Less(t, g.lastAt, len(g.text))
	assert.Contains(t, page.String(), " &lt;b&gt;</code></pre>")
}

func TestAnotherTextReplacesWhatThePageHas(t *testing.T) {
	var g Growing
	var page splicedPage
	page.follow(t, &g, "The first try.\n\nIt broke off here")
	page.follow(t, &g, "The second")
	assert.Equal(t, "<p>The second</p>\n", page.String())
}

// The time for a token should not depend on the text's length.
func BenchmarkGrowing(b *testing.B) {
	for _, pieces := range []int{100, 3000} {
		for name, text := range longTexts(pieces) {
			b.Run(fmt.Sprint(name, "/", pieces), func(b *testing.B) {
				tokens := 0
				for b.Loop() {
					var g Growing
					var page Sent
					for at := range text {
						if at%5 == 0 {
							tokens++
							page.Update("id", g.Render(db.Item{Text: text[:at]}))
						}
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(tokens), "µs/token")
			})
		}
	}
}
