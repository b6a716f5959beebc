package passages_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"openbot/gateway/tools/knowledge/passages"
)

func TestPassagesCarryTheirHeadingPageOrHeader(t *testing.T) {
	type all = []passages.Passage
	assert.Equal(t, all{{Text: "Intro"}, {Heading: "Leave", Text: "28 days\n\n```\n# code\n```"}},
		passages.Split("a.md", "Intro\r\n# Leave\r\n28 days\r\n\r\n\r\n```\r\n# code\r\n```"))
	assert.Equal(t, all{{Heading: "Page 1", Text: "a  b"}, {Heading: "Page 3", Text: "c"}},
		passages.Split("a.pdf", "  a       b\f\fc\f"))
	assert.Equal(t, all{{Text: "Zürich failed"}}, passages.Split("a.txt", "\x1b[1;31mZürich\x1b[0m failed"))
	rows := passages.Split("a.CSV", "name,price\n"+strings.Repeat("lamp,12\n", 200))
	assert.Len(t, rows, 2)
	assert.Equal(t, "name,price", rows[1].Heading)
	for _, above := range []string{"sep=;\n", "Price list;;\n\n", "Details;Values;\n"} {
		assert.Equal(t, "name;price;date",
			passages.Split("a.csv", above+"name;price;date\nlamp;12,50;2026\n")[0].Heading, above)
	}
	assert.Equal(t, all{{Heading: "Pay & tax", Text: "Paid monthly."}},
		passages.Split("a.html",
			passages.FromHTML(strings.NewReader("<script>x<y</script><h2>Pay &amp;\ntax</h2><p>Paid <b>monthly</b>."))))
}

func TestSearchableTextHasOnlyWords(t *testing.T) {
	assert.Equal(t, []string{"cafe", "and", "or", "b", "office", "東", "京"},
		strings.Fields(passages.Searchable("CAFÉ and/or <b> oﬃ\u00adce'東京")))
}

func TestNoWordIsLostAndEveryPassageFits(t *testing.T) {
	parts := rapid.SampledFrom([]string{
		"word", "é", "語。", " ", "   ", "\t", ". ", "\n", "\r\n", "\n\n", "\f", "\n# Title\n",
		"\n#\n", "```", "\x00", "\xff", strings.Repeat("語", 400), strings.Repeat("word ", 150),
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(parts, 0, 40).Draw(t, "parts"), "")
		var kept, headings strings.Builder
		for _, p := range passages.Split("a.md", text) {
			assert.True(t, p.Text != "" && len(p.Text) <= passages.MaxBytes &&
				utf8.ValidString(p.Text) && !strings.Contains(p.Text, "\x00"), "%q", p.Text)
			kept.WriteString(p.Text)
			headings.WriteString(p.Heading)
		}
		for _, letter := range []string{"w", "d", "é", "語"} {
			assert.Equal(t, strings.Count(text, letter), strings.Count(kept.String(), letter), letter)
		}
		assert.Equal(t, strings.Contains(text, "Title"), strings.Contains(kept.String()+headings.String(), "Title"))
	})
}
