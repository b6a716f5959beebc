package chat

import (
	"strings"

	"github.com/a-h/templ"

	"openbot/gateway/base/search"
)

// markdownMarks removes the commonest marks from an excerpt, which is too short to be read as Markdown.
var markdownMarks = strings.NewReplacer("**", "", "`", "")

// marked is text with the words highlighted.
func marked(text string, query search.Query) templ.Component {
	var html strings.Builder
	end := 0
	for _, at := range query.Find(text) {
		html.WriteString(templ.EscapeString(text[end:at.Start]) + "<mark>" + templ.EscapeString(text[at.Start:at.End]) +
			"</mark>")
		end = at.End
	}
	return templ.Raw(html.String() + templ.EscapeString(text[end:]))
}
