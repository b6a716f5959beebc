package refill

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

func is(n *html.Node, tags ...string) bool {
	return n.Type == html.ElementNode && slices.Contains(tags, n.Data)
}

func has(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func hasClass(n *html.Node, class string) bool {
	return slices.Contains(strings.Fields(attr(n, "class")), class)
}

func set(n *html.Node, name, value string) {
	toggle(n, name, false)
	n.Attr = append(n.Attr, html.Attribute{Key: name, Val: value})
}

// toggle adds or removes an attribute that has no value.
func toggle(n *html.Node, name string, on bool) {
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if on {
		n.Attr = append(n.Attr, html.Attribute{Key: name})
	}
}

// first returns root or the first node within it that matches, or nil.
func first(root *html.Node, matches func(*html.Node) bool) *html.Node {
	if matches(root) {
		return root
	}
	for n := range root.Descendants() {
		if matches(n) {
			return n
		}
	}
	return nil
}

func closest(n *html.Node, tag string) *html.Node {
	for outer := range n.Ancestors() {
		if is(outer, tag) {
			return outer
		}
	}
	return nil
}

func text(root *html.Node) string {
	var words []string
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			words = append(words, strings.Fields(n.Data)...)
		}
	}
	return strings.Join(words, " ")
}

func detach(n *html.Node) {
	if n.Parent != nil {
		n.Parent.RemoveChild(n)
	}
}

func clone(n *html.Node) *html.Node {
	copied := &html.Node{Type: n.Type, DataAtom: n.DataAtom, Data: n.Data, Namespace: n.Namespace}
	copied.Attr = slices.Clone(n.Attr)
	for child := range n.ChildNodes() {
		copied.AppendChild(clone(child))
	}
	return copied
}
