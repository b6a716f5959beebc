package chat

import (
	"regexp"
	"strings"

	"github.com/a-h/templ"
)

// markdownMarks removes the commonest marks from an excerpt, which is too short to be read as Markdown.
var markdownMarks = strings.NewReplacer("**", "", "`", "")

// wordsOf matches any word of a query, in either case.
func wordsOf(query string) *regexp.Regexp {
	words := strings.Fields(regexp.QuoteMeta(strings.ToValidUTF8(query, "")))
	return regexp.MustCompile("(?i)" + strings.Join(words, "|"))
}

// marked is text with the words highlighted.
func marked(text string, words *regexp.Regexp) templ.Component {
	var html strings.Builder
	end := 0
	for _, at := range words.FindAllStringIndex(text, -1) {
		html.WriteString(templ.EscapeString(text[end:at[0]]) + "<mark>" + templ.EscapeString(text[at[0]:at[1]]) +
			"</mark>")
		end = at[1]
	}
	return templ.Raw(html.String() + templ.EscapeString(text[end:]))
}
