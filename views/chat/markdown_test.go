package chat

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

func asHTML(t require.TestingT, text string) string {
	var out strings.Builder
	require.NoError(t, Markdown(text).Render(context.Background(), &out))
	return out.String()
}

func TestMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"**bold** and ~~gone~~":              "<strong>bold</strong> and <del>gone</del>",
		"| a |\n|--:|\n| 1 |":                `<td align="right">1</td>`,
		"Use the <select> tag":               "Use the &lt;select&gt; tag",
		"<script>\nalert(1)\n</script>":      "&lt;script&gt;\nalert(1)\n&lt;/script&gt;",
		"![plot](https://a.example/?q=1)":    `rel="noopener noreferrer">Image: plot</a>`,
		"[x](javascript:alert(1))":           "<span>x</span>",
		"[x](/sign?token=y)":                 "<span>x</span>",
		"see www.a.example or jo@a.example":  `href="mailto:jo@a.example"`,
		strings.Repeat("*a_ ", 20_000):       `<p class="lines">*a_`,
		strings.Repeat("<b>", maxMarkdown/2): `<p class="lines">&lt;b&gt;`,
	} {
		assert.Contains(t, asHTML(t, text), want)
	}
}

func TestMarkdownCanNeitherRunNorFetch(t *testing.T) {
	pieces := []string{
		"![", "[", "](", "]: ", "]", ")", "<", ">", `"`, "'", "`", "```", "\n", "\n\n", " ", "*", "|", "-", "- [x] ",
		"\\", "&#106;", "&quot;", "a",
		"javascript:", "data:", "https://a.example/", "//a.example", "<img src=x>", "<script>", "</script>", "<!--",
		" onload=", "<hx-partial ", "</template>",
	}
	tags := strings.Fields("p br hr em strong del code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody " +
		"tr th td input a span")
	attributes := strings.Fields("href title target rel class align start type checked disabled")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 30).Draw(t, "pieces"), "")
		for tokens := html.NewTokenizer(strings.NewReader(asHTML(t, text))); tokens.Next() != html.ErrorToken; {
			token := tokens.Token()
			if token.Type != html.TextToken {
				require.Contains(t, tags, token.Data)
			}
			for _, attribute := range token.Attr {
				require.Contains(t, attributes, attribute.Key)
				if attribute.Key == "href" {
					require.Regexp(t, `^(https?|mailto):`, attribute.Val)
				}
			}
		}
	})
}

func BenchmarkMarkdown(b *testing.B) {
	for name, piece := range map[string]string{
		"prose": "A **plain** sentence with a [link](https://a.example).\n\n",
		"links": strings.Repeat("[a](", 500) + "\n\n", "stars": strings.Repeat("*a_ ", 300) + "\n\n", "ticks": "`a``",
	} {
		text := "x\n" + strings.Repeat(piece, maxMarkdown/len(piece)-2)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				asHTML(b, text)
			}
		})
	}
}
