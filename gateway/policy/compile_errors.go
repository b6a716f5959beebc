package policy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/operators"
)

var (
	undeclared = regexp.MustCompile(`^undeclared reference to '([^']*)'`)
	noOverload = regexp.MustCompile(`^found no matching overload for '([^']*)' applied to '(.*)'`)
	dottedName = regexp.MustCompile(`^\w+(\.\w+)?`)
)

// explain rewords CEL's commonest complaints for someone who does not know CEL.
func explain(source string, issue *cel.Error) *RuleError {
	m := &RuleError{Line: max(issue.Location.Line(), 0), Column: issue.Location.Column() + 1, Message: issue.Message}
	var rest string // the source from the mistake on
	if lines := strings.Split(source, "\n"); m.Line >= 1 && m.Line <= len(lines) {
		line := []rune(lines[m.Line-1])
		rest = string(line[min(max(m.Column-1, 0), len(line)):])
	}
	if found := undeclared.FindStringSubmatch(m.Message); found != nil {
		m.Message = unknownName(found[1], rest)
		return m
	}
	if found := noOverload.FindStringSubmatch(m.Message); found != nil {
		name, _ := operators.FindReverse(found[1])
		m.Message = fmt.Sprintf("%s cannot be used with %s.", cmp.Or(name, found[1]), typeName(found[2]))
		return m
	}
	word := strings.ToLower(dottedName.FindString(rest))
	switch unreadable := strings.Contains(m.Message, "token recognition error"); {
	case !strings.HasPrefix(m.Message, "Syntax error"):
	case strings.IndexAny(rest, "“”‘’") == 0:
		m.Message = `Use straight quotes (") around text.`
	case strings.HasPrefix(rest, "="):
		m.Message = "Compare with == (two signs) or !=."
	case strings.IndexAny(rest, "&|") == 0 && unreadable, word == "and", word == "or":
		m.Message = "Join conditions with && for and, || for or."
	case unreadable && strings.Contains(m.Message, `\`) && !strings.Contains(m.Message, `\n'`):
		m.Message = `Write a backslash twice, as in "\\.pdf$", or use a raw string, as in r"\.pdf$".`
	case unreadable && strings.IndexAny(rest, `"'`) == 0:
		m.Message = "This text has no closing quote."
	case strings.Contains(m.Message, "missing ')'"):
		m.Message = "A closing parenthesis is missing."
	case strings.Contains(m.Message, "'<EOF>'"):
		m.Message = "The rule ends before it is complete."
	default:
		m.Message, _, _ = strings.Cut(m.Message, " expecting ")
	}
	return m
}

func unknownName(name, rest string) string {
	if strings.HasPrefix(rest, "(") {
		if slices.Contains([]string{"contains", "matches"}, name) {
			return name + " takes two arguments."
		}
		functions := strings.Fields("under contains matches count duration startsWith endsWith exists size")
		if near := nearest(name, functions); near != "" {
			return fmt.Sprintf("There is no function %s; did you mean %s?", name, near)
		}
		return fmt.Sprintf("There is no function %s.", name)
	}
	written := cmp.Or(dottedName.FindString(rest), name)
	if near := nearest(written, fieldNames); near != "" {
		return fmt.Sprintf("There is no field %s; did you mean %s?", written, near)
	}
	family := slices.DeleteFunc(slices.Clone(fieldNames), func(field string) bool {
		return !strings.HasPrefix(field, name+".")
	})
	if len(family) > 0 {
		return fmt.Sprintf("There is no field %s; %s.", written, suggest(written, family))
	}
	return fmt.Sprintf("There is no field %s. If it is text, put it in quotes.", written)
}

var typeName = strings.NewReplacer(
	"list(string)", "a list", "map(string, dyn)", "a map", "string", "text", "int", "a number", "double", "a number",
	"bool", "true or false", "dyn", "a value of any type", "timestamp", "a time", ", ", " and ", "(", "", ")", "",
).Replace
