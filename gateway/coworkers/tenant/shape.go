package tenant

import (
	"fmt"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// Limits on a file's shape. The parser's cost grows with the square of a mapping's keys, and with the length of
// the path to each value. The decoder's cost doubles with each merge of two aliases.
const (
	maxKeys      = 1000
	maxDepth     = 32
	maxKeyLength = 200
	maxCopied    = 1_000_000
)

// checkShape returns the line at which a file exceeds a limit on its shape, and which limit. how is empty if none.
func checkShape(tokens token.Tokens) (line int, how string) {
	type mapping struct{ column, keys int }
	var open []mapping
	var brackets, marks int // marks nest with no indentation, as in "- - &a !b"
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType:
			marks++
			if t.Prev == nil || t.Prev.Position.Line != t.Position.Line {
				marks = 1
			}
		case token.TagType, token.AnchorType:
			marks++
		default:
			if t.PreviousType() != token.AnchorType && t.Type != token.CommentType {
				marks = 0
			}
		}
		isKey := t.NextType() == token.MappingValueType
		inBlock := isKey && brackets == 0 // only there does a key's column say how deep it is
		for (inBlock || t.Type == token.SequenceEntryType) &&
			len(open) > 0 && open[len(open)-1].column > t.Position.Column {
			open = open[:len(open)-1]
		}
		if inBlock {
			if len(open) == 0 || open[len(open)-1].column < t.Position.Column {
				open = append(open, mapping{column: t.Position.Column})
			}
			open[len(open)-1].keys++
		}
		switch {
		case len(open)+brackets+marks > maxDepth:
			return t.Position.Line, fmt.Sprintf("values are nested deeper than the limit of %d", maxDepth)
		case isKey && len(t.Value) > maxKeyLength:
			return t.Position.Line, fmt.Sprintf("a key is longer than the limit of %d characters", maxKeyLength)
		case inBlock && open[len(open)-1].keys > maxKeys:
			return t.Position.Line, fmt.Sprintf("a mapping has more than the limit of %d keys", maxKeys)
		}
	}
	return 0, ""
}

// copyCounter counts the values that the decoder copies, which it does for an alias that is merged or is a key.
type copyCounter struct {
	anchors map[string]int
	total   int
}

// visitor calls a function with a node, and goes below it if that returns true.
type visitor func(ast.Node) bool

func (v visitor) Visit(node ast.Node) ast.Visitor {
	if node == nil || !v(node) {
		return nil
	}
	return v
}

// size is the number of values that a node stands for, up to just past the limit.
func (c *copyCounter) size(node ast.Node) (values int) {
	ast.Walk(visitor(func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.AliasNode:
			values += c.anchors[node.Value.GetToken().Value]
		case *ast.AnchorNode:
			size := c.size(node.Value)
			c.anchors[node.Name.GetToken().Value] = size
			values += size
		case *ast.MappingValueNode:
			key := c.size(node.Key)
			value := c.size(node.Value)
			values += key + value
			c.total += key - 1
			if node.Key.IsMergeKey() {
				c.total += value
			}
		default:
			values++
			return true
		}
		return false
	}), node)
	return min(values, maxCopied+2)
}

func tooManyCopies(root ast.Node) bool {
	c := copyCounter{anchors: map[string]int{}}
	c.size(root)
	return c.total > maxCopied
}
