package tenant

import (
	"errors"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
)

// yaml parses a file. If it is absent or malformed, the value is empty and reports nothing more.
func (l *loader) yaml(name string, required bool) *value {
	v := &value{loader: l, file: name, broken: true}
	text, ok := l.read(name, required)
	if ok {
		text, ok = l.expand(name, text)
	}
	if !ok {
		return v
	}
	tokens := lexer.Tokenize(text)
	if line, how := checkShape(tokens); how != "" {
		l.mistake(name, line, "%s", how)
		return v
	}
	parsed, err := parser.Parse(tokens, 0)
	if err != nil {
		l.malformed(name, text, err)
		return v
	}
	for _, doc := range parsed.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if v.root != nil {
			l.mistake(name, doc.Body.GetToken().Position.Line,
				"a second YAML document starts here; remove the --- before it")
			return v
		}
		v.root = doc.Body
		if tooManyCopies(v.root) {
			l.mistake(name, 0, "merged aliases make more than the limit of %d values", maxCopied)
			return v
		}
		if err := yaml.NodeToValue(v.root, &v.data); err != nil {
			l.malformed(name, text, err)
			return v
		}
	}
	v.broken = false
	return v
}

// invisibleMistakes are the causes of a syntax error that an editor does not show.
var invisibleMistakes = map[string]*regexp.Regexp{
	"the line is indented with a tab; use spaces":               regexp.MustCompile(`^ *\t`),
	"the line has a no-break space; type an ordinary one there": regexp.MustCompile(`^[ -]*(\w+:)?\x{a0}`),
}

func (l *loader) malformed(name, text string, err error) {
	line, cause := 0, err.Error()
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		line = syntax.GetToken().Position.Line
		cause = syntax.GetMessage()
	}
	if lines := strings.Split(text, "\n"); line > 0 && line <= len(lines) {
		for explanation, pattern := range invisibleMistakes {
			if pattern.MatchString(lines[line-1]) {
				cause = explanation
			}
		}
	}
	l.mistake(name, line, "this is not valid YAML: %s", cause)
}
