package playbooks

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fill replaces the placeholders in one pass, so a value is never read as another placeholder.
func fill(text string, values map[string]string, escape func(string) string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		value := values[match[2:len(match)-2]]
		if escape != nil {
			value = escape(value)
		}
		return value
	})
}

var (
	fixedSite  = regexp.MustCompile(`^(?i:https?://)?[^/\\?#{}]*[^/\\?#{}:][/?#]`)
	dotSegment = regexp.MustCompile(`^[^?#]*/\.\.?([/?#]|$)`)
)

// fillAddress keeps each value within its own part of the path or the query.
func fillAddress(address string, values map[string]string) (string, error) {
	if !placeholder.MatchString(address) {
		return address, nil
	}
	if !fixedSite.MatchString(address) {
		return "", errors.New("a parameter can be in an address's path or query, and not in its site")
	}
	address = fill(address, values, func(value string) string {
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	})
	if dotSegment.MatchString(address) {
		return "", errors.New("a part of the address's path cannot be “.” or “..”")
	}
	return address, nil
}

// evaluators are programs and built-ins that read their arguments as shell code or arithmetic.
var evaluators = []string{
	"eval", "sh", "bash", "dash", "zsh", "ssh", "su", "trap", "alias", "watch", "let", "read", "unset",
}

// fillCommand quotes each value for its place in the command. It refuses a place where quoting cannot keep it text.
func fillCommand(command string, values map[string]string) (string, error) {
	places := placeholder.FindAllStringSubmatchIndex(command, -1)
	if places == nil {
		return command, nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return "", fmt.Errorf("the command cannot be read: %w", err)
	}
	plain := plainText(file)
	var filled strings.Builder
	end := 0
	for _, at := range places {
		around, first := plain[at[0]]
		_, last := plain[at[1]-1]
		if !first || !last || strings.HasSuffix(command[:at[0]], `\`) || strings.HasSuffix(command[:at[0]], "$") {
			return "", fmt.Errorf("%s must be an argument of a program, "+
				"bare or in double quotes, so that it stays text", command[at[0]:at[1]])
		}
		value := strings.ReplaceAll(values[command[at[2]:at[3]]], "'", `'\''`)
		filled.WriteString(command[end:at[0]] + around + "'" + value + "'" + around)
		end = at[1]
	}
	return filled.String() + command[end:], nil
}

// plainText maps each offset that is literal text of an argument, an assignment or a file's name to
// the quote around it.
func plainText(file *syntax.File) map[int]string {
	plain := map[int]string{}
	var mark func(parts []syntax.WordPart, quote string)
	mark = func(parts []syntax.WordPart, quote string) {
		for _, part := range parts {
			if quoted, ok := part.(*syntax.DblQuoted); ok {
				mark(quoted.Parts, `"`)
			} else if _, ok := part.(*syntax.Lit); ok {
				for at := part.Pos().Offset(); at < part.End().Offset(); at++ {
					plain[int(at)] = quote
				}
			}
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.ParamExp, *syntax.LetClause,
			*syntax.TestClause, *syntax.CStyleLoop, *syntax.DeclClause:
			return false
		case *syntax.CmdSubst:
			return !node.Backquotes
		case *syntax.Redirect:
			if slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrIn, syntax.WordHdoc},
				node.Op) {
				mark(node.Word.Parts, "")
			}
			return false
		case *syntax.CallExpr:
			matches := func(word *syntax.Word) bool { return slices.Contains(evaluators, path.Base(word.Lit())) }
			if slices.ContainsFunc(node.Args, matches) {
				return false
			}
			for _, word := range node.Args[min(1, len(node.Args)):] {
				mark(word.Parts, "")
			}
			for _, assign := range node.Assigns {
				if assign.Value != nil {
					mark(assign.Value.Parts, "")
				}
			}
		}
		return true
	})
	return plain
}
