package chatapps

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"openbot/gateway/base/web"
)

const fence = "```"

// Split cuts Markdown into parts of about limit characters, at the end of a line where it can.
// A block of code that is cut is closed, and opened again in the next part. A limit of zero is none.
func Split(markdown string, limit int) (parts []string) {
	inCode := false
	for strings.TrimSpace(markdown) != "" {
		end := cutPoint(markdown, limit)
		part := markdown[:end]
		markdown = markdown[end:]
		if inCode {
			part = fence + "\n" + part
		}
		inCode = false
		for line := range strings.Lines(part) {
			if strings.HasPrefix(line, fence) {
				inCode = !inCode
			}
		}
		if inCode {
			part = strings.TrimSuffix(part, "\n") + "\n" + fence
		}
		if strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

func cutPoint(markdown string, limit int) (end int) {
	for n := 0; end < len(markdown) && (n < limit || limit == 0); n++ {
		_, size := utf8.DecodeRuneInString(markdown[end:])
		end += size
	}
	if end == len(markdown) {
		return end
	}
	for _, gap := range []string{"\n\n", "\n", " "} {
		if at := strings.LastIndex(markdown[:end], gap); at > end/2 {
			return at + len(gap)
		}
	}
	return end
}

// Markup is how a vendor writes what Markdown can say. The formats each take one %s.
type Markup struct {
	// Escape makes any text stand for itself.
	Escape func(string) string
	// Link gets a web address as it is, and its label in markup.
	Link                                  func(address, label string) string
	Bold, Italic, Struck, Code, CodeBlock string
	Break                                 string
}

var markdownParser = goldmark.New(
	goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Linkify),
).Parser()

// Render writes Markdown in the vendor's markup. Raw HTML stays text, and a picture becomes a link, so that the
// vendor fetches nothing.
func (m Markup) Render(markdown string) string {
	r := renderer{m, []byte(markdown)}
	return r.join(markdownParser.Parse(text.NewReader(r.source)), m.Break+m.Break)
}

type renderer struct {
	Markup
	source []byte
}

func (r renderer) join(parent ast.Node, separator string) string {
	var parts []string
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		parts = append(parts, r.render(child))
	}
	return strings.Join(parts, separator)
}

func (r renderer) render(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Text:
		return r.text(n)
	case *ast.String:
		return r.Escape(string(n.Value))
	case *ast.RawHTML:
		return r.Escape(string(n.Segments.Value(r.source)))
	case *ast.HTMLBlock:
		raw := string(n.Lines().Value(r.source))
		if n.HasClosure() {
			raw += string(n.ClosureLine.Value(r.source))
		}
		return strings.ReplaceAll(r.Escape(strings.TrimSpace(raw)), "\n", r.Break)
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return fmt.Sprintf(r.CodeBlock, r.Escape(strings.TrimRight(string(n.Lines().Value(r.source)), "\n")))
	case *ast.CodeSpan:
		return fmt.Sprintf(r.Code, r.join(n, ""))
	case *ast.Emphasis:
		if n.Level == 1 {
			return fmt.Sprintf(r.Italic, r.join(n, ""))
		}
		return fmt.Sprintf(r.Bold, r.join(n, ""))
	case *ast.Heading:
		return fmt.Sprintf(r.Bold, r.join(n, ""))
	case *east.Strikethrough:
		return fmt.Sprintf(r.Struck, r.join(n, ""))
	case *ast.Link:
		return r.link(string(n.Destination), r.join(n, ""))
	case *ast.Image:
		return r.link(string(n.Destination), r.join(n, ""))
	case *ast.AutoLink:
		return r.link(string(n.URL(r.source)), r.Escape(string(n.Label(r.source))))
	case *ast.List:
		return r.list(n)
	case *ast.ListItem, *east.Table:
		return r.join(n, r.Break)
	case *ast.Blockquote:
		return "│ " + strings.ReplaceAll(r.join(n, r.Break), r.Break, r.Break+"│ ")
	case *ast.ThematicBreak:
		return "———"
	case *east.TableHeader:
		return fmt.Sprintf(r.Bold, r.join(n, " | "))
	case *east.TableRow:
		return r.join(n, " | ")
	}
	return r.join(node, "")
}

func (r renderer) text(n *ast.Text) string {
	value := n.Value(r.source)
	if !n.IsRaw() {
		value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		return r.Escape(string(value)) + r.Break
	}
	return r.Escape(string(value))
}

func (r renderer) link(address, label string) string {
	target, ok := web.Parse(address)
	if !ok {
		return label
	}
	if label == "" {
		label = r.Escape(target.Host)
	}
	return r.Link(target.String(), label)
}

func (r renderer) list(n *ast.List) string {
	var items []string
	for item := n.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "• "
		if n.IsOrdered() {
			marker = fmt.Sprint(n.Start+len(items), ". ")
		}
		items = append(items, marker+strings.ReplaceAll(r.render(item), r.Break, r.Break+"\u2003"))
	}
	return strings.Join(items, r.Break)
}
