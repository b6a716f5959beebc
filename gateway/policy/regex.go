package policy

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// javaScriptOnly finds what JavaScript spells otherwise than Go. It also takes every other
// escape and each bracket, so that the translation knows whether it is inside a class.
var javaScriptOnly = regexp.MustCompile(`(?s)\\u[0-9a-fA-F]{4}|\\c[A-Za-z]|\\.|\[\^\]|\[|\]|\(\?<?[=!]`)

// spaces is what \s means in JavaScript.
const spaces = `\s\v\p{Z}\x{FEFF}`

// compileRegex reads a pattern in JavaScript's syntax, but for the parts that cannot be matched in linear time.
func compileRegex(pattern string) (*regexp.Regexp, error) {
	var unsupported error
	inClass := false
	translated := javaScriptOnly.ReplaceAllStringFunc(pattern, func(part string) string {
		switch escape := part[0] == '\\'; {
		case part == "[^]" && !inClass:
			return `(?s:.)`
		case part == "[" && inClass:
			return `\[`
		case part == "[" || part == "]" || part == "[^]":
			inClass = part == "["
		case !escape && !inClass:
			unsupported = errors.New("matches() does not support lookahead or lookbehind; " +
				"join two tests instead, as in matches(a, x) && !matches(a, y)")
		case !escape:
		case part[1] == 'k' || part[1] >= '1' && part[1] <= '9':
			unsupported = errors.New("matches() does not support backreferences")
		case part[1] == 'u' && len(part) == 6:
			return `\x{` + part[2:] + `}`
		case part[1] == 'c' && len(part) == 3:
			return fmt.Sprintf(`\x%02x`, part[2]%32)
		case part == `\s` && inClass:
			return spaces
		case part == `\s`:
			return "[" + spaces + "]"
		case part == `\S` && !inClass:
			return "[^" + spaces + "]"
		case part[1] >= 0x80:
			return part[1:]
		}
		return part
	})
	if unsupported != nil {
		return nil, unsupported
	}
	regex, err := regexp.Compile("(?i)" + translated)
	if err != nil {
		reword := strings.NewReplacer("error parsing regexp", "the regular expression is not valid", "(?i)", "")
		return nil, errors.New(reword.Replace(err.Error()))
	}
	return regex, nil
}
