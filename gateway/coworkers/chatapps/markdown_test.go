package chatapps

import (
	"html"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var brackets = Markup{
	Escape: html.EscapeString, Link: func(address, label string) string { return label + "(" + html.EscapeString(address) + ")" },
	Bold: "*%s*", Italic: "_%s_", Struck: "~%s~", Code: "`%s`", CodeBlock: "{%s}", Break: "\n",
}

func anyMarkdown(t *rapid.T) string {
	pieces := []string{
		"word", "ünï😀", " ", "\n", "\n\n", "```\n", "`", "**", "<!channel>", "<@U1>", "&lt;", "&#60;", "\\<", "[", "](", ")",
		"![", "http://a.test/<b>", "<div>", "<!--", "| a |\n|---|\n", "- ", "> ", "# ",
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 80).Draw(t, "pieces"), "")
}

func TestMarkdownIsWrittenInAVendorsMarkup(t *testing.T) {
	for markdown, want := range map[string]string{
		"# Plan\n\n**Do** *it* ~~now~~ `a<b`":         "*Plan*\n\n*Do* _it_ ~now~ `a&lt;b`",
		"3. one\n4. two\n   - inner":                  "3. one\n4. two\n\u2003• inner",
		"| a | b |\n|---|---|\n| 1 | 2 |":             "*a | b*\n1 | 2",
		"![](https://a.test/p.png) [x](javascript:1)": "a.test(https://a.test/p.png) x",
		"```go\nif a < b {\n```":                      "{if a &lt; b {}",
	} {
		assert.Equal(t, want, brackets.Render(markdown))
	}
}

func TestNoMarkdownGetsAnAngleBracketThrough(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { require.NotContains(t, brackets.Render(anyMarkdown(t)), "<") })
}

func TestSplittingLosesNothingAndKeepsToTheLimit(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(strings.ReplaceAll(text, "`", "")), "") }
	rapid.Check(t, func(t *rapid.T) {
		markdown, limit := anyMarkdown(t), rapid.IntRange(1, 60).Draw(t, "limit")
		parts := Split(markdown, limit)
		require.Equal(t, words(markdown), words(strings.Join(parts, "")))
		for _, part := range parts {
			require.True(t, utf8.ValidString(part))
			require.LessOrEqual(t, utf8.RuneCountInString(part), limit+2*len(fence+"\n"))
		}
	})
	assert.Equal(t, []string{"```\naaaaaa\n```", "```\nbbbbbb\n```"}, Split("```\naaaaaa\nbbbbbb\n```", 12))
}
