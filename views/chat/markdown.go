package chat

import (
	"bufio"
	"context"
	"html"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	markup "github.com/yuin/goldmark/renderer/html"
	reader "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Past either limit a text is shown as it is.
const (
	maxMarkdown = 200_000
	maxEffort   = 100_000_000
)

// effort bounds the parser's work, since each mark can make it search the rest of its block.
func effort(text string) (steps int) {
	for block := range strings.SplitSeq(text, "\n\n") {
		for _, mark := range "*_~[<>" {
			steps += strings.Count(block, string(mark)) * len(block)
		}
	}
	return steps
}

var markdown = goldmark.New(
	goldmark.WithExtensions(
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.Strikethrough, extension.Linkify, extension.TaskList,
	),
	goldmark.WithRendererOptions(markup.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(untrusted{}, 0))),
)

// Markdown formats an agent's words. HTML in them stays text, and an image becomes a link:
// fetching it would carry whatever its address holds past the gateway.
func Markdown(text string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		formatted, _ := format(text)
		_, err := io.WriteString(w, formatted)
		return err
	})
}

// format returns a text's HTML, and where the last block begins that nothing added could join to those before it.
func format(text string) (formatted string, split int) {
	if len(text) > maxMarkdown || effort(text) > maxEffort {
		return `<p class="lines">` + html.EscapeString(text) + "</p>", 0
	}
	source := []byte(text)
	document := markdown.Parser().Parse(reader.NewReader(source))
	for block := document.LastChild(); split == 0 && block != document.FirstChild(); block = block.PreviousSibling() {
		line := strings.LastIndexByte(text[:min(max(block.Pos(), 0), len(text))], '\n') + 1
		before := strings.TrimRight(text[:max(line-1, 0)], " \t\r")
		after := text[line:]
		if strings.HasSuffix(before, "\n") && (len(after) >= blockPrefixLength || strings.Contains(after, "\n")) {
			split = line
		}
	}
	out := writers.Get().(*bufio.Writer)
	defer writers.Put(out)
	var built strings.Builder
	out.Reset(&built)
	_ = markdown.Renderer().Render(out, source, document) // a Builder takes all
	return built.String(), split
}

// writers spares goldmark a new buffer for each token.
var writers = sync.Pool{New: func() any { return bufio.NewWriter(nil) }}

// untrusted renders the kinds of node that could do more than show text.
// A writer keeps its first error for Flush, so the writes here go unchecked.
type untrusted struct{}

func (untrusted) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		r.Register(kind, renderLink)
	}
	r.Register(ast.KindRawHTML, renderHTML)
	r.Register(ast.KindHTMLBlock, renderHTML)
}

func renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var address, label string
	switch n := node.(type) {
	case *ast.Link:
		address = string(util.URLEscape(n.Destination, true))
	case *ast.Image:
		address = string(util.URLEscape(n.Destination, true))
		label = "Image: "
		if !n.HasChildren() {
			label += address
		}
	case *ast.AutoLink:
		address = string(n.URL(source))
		label = string(n.Label(source))
		if n.AutoLinkType == ast.AutoLinkEmail {
			address = "mailto:" + address
		}
	}
	open, end := "<span>", "</span>"
	if u, err := url.Parse(address); err == nil && slices.Contains([]string{"http", "https", "mailto"}, u.Scheme) {
		address = html.EscapeString(address)
		open = `<a href="` + address + `" title="` + address + `" target="_blank" rel="noopener noreferrer">`
		end = "</a>"
	}
	if entering {
		end = open + html.EscapeString(label)
	}
	_, _ = w.WriteString(end)
	return ast.WalkContinue, nil
}

func renderHTML(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	switch n := node.(type) {
	case *ast.RawHTML:
		_, _ = w.Write(util.EscapeHTML(n.Segments.Value(source)))
	case *ast.HTMLBlock:
		text := string(n.Lines().Value(source))
		if n.HasClosure() {
			text += string(n.ClosureLine.Value(source))
		}
		_, _ = w.WriteString(`<p class="lines">` + html.EscapeString(text) + "</p>")
	}
	return ast.WalkSkipChildren, nil
}
