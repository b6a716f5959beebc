package passages

import (
	"io"
	"strings"

	"golang.org/x/net/html"
)

// FromHTML returns a page's text, with its headings marked as Split expects them.
func FromHTML(page io.Reader) string {
	var text strings.Builder
	var hidden bool
	for tokens := html.NewTokenizer(page); ; {
		kind := tokens.Next()
		switch kind {
		case html.ErrorToken:
			return text.String()
		case html.TextToken:
			if !hidden {
				text.WriteString(strings.ReplaceAll(string(tokens.Text()), "\n", " "))
			}
			continue
		}
		name, _ := tokens.TagName()
		switch opens := kind == html.StartTagToken; string(name) {
		case "script", "style", "noscript", "iframe":
			hidden = opens
		case "h1", "h2", "h3", "h4", "h5", "h6":
			text.WriteString("\n")
			if opens {
				text.WriteString("# ")
			}
		case "p", "div", "br", "li", "tr", "dt", "dd", "pre", "title", "section", "article", "blockquote":
			text.WriteString("\n")
		case "td", "th":
			text.WriteString("  ")
		}
	}
}
