package mail

import (
	"regexp"
	"slices"
	"strings"

	"github.com/k3a/html2text"
	"golang.org/x/net/html"
)

var (
	forwardPrefix = regexp.MustCompile(`(?i)^(fwd?|wg|tr|rv):`)
	// Outlook marks no quoted line. It begins the history with a rule, or with a block of headers.
	unmarkedHistory = regexp.MustCompile(`(?m)^(-{4,} ?\pL[\pL' ]+ ?-{4,}\n|_{20,}\n)?` +
		`\*?(From|Von|De|Da|Van) ?:.*@.*\n\*?(Sent|Date|Gesendet|Envoyé|Enviado|Inviato|Verzonden)( el)? ?:`)
	// An attribution precedes a quotation: "On 4 May 2026 at 9:12, … <…@…> wrote:".
	// It may be broken at the address.
	attribution = regexp.MustCompile(`(?:\A|\n)[^\n]*\d{4}[^\n]*\d:\d\d(?:[^\n]*[<>] ?\n|[^\n]*\n<)?[^\n]*[:：]\z`)
)

// withoutHistory drops the quotation with which a reply ends. Quotations that are answered below them stay.
func withoutHistory(text string) string {
	if start := unmarkedHistory.FindStringIndex(text); start != nil {
		text = text[:start[0]]
	}
	text, _, _ = strings.Cut(text, "\n-- \n")
	lines := strings.Split(strings.TrimSpace(text), "\n")
	end := len(lines)
	for end > 0 && (strings.HasPrefix(lines[end-1], ">") || strings.TrimSpace(lines[end-1]) == "") {
		end--
	}
	kept := strings.TrimSpace(strings.Join(lines[:end], "\n"))
	if end == len(lines) {
		return kept
	}
	return attribution.ReplaceAllString(kept, "")
}

// textOfHTML is for a mail with no plain text. Of a reply, it puts a quoted line in the place of each quotation.
func textOfHTML(source string, isReply bool) string {
	document, err := html.Parse(strings.NewReader(source))
	if err == nil && isReply {
		for _, node := range slices.Collect(document.Descendants()) {
			if node.Type == html.ElementNode && node.Data == "blockquote" {
				node.Data = "p"
				node.FirstChild = &html.Node{Type: html.TextNode, Data: "> …"}
			}
		}
		var rendered strings.Builder
		if html.Render(&rendered, document) == nil {
			source = rendered.String()
		}
	}
	return html2text.HTML2TextWithOptions(source, html2text.WithUnixLineBreaks(), html2text.WithLinksInnerText())
}
