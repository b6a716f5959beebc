package tenant

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	cssComment = regexp.MustCompile(`(?s)/\*.*?\*/`)
	// cssPiece is a selector, a declaration or the end of the file, with the mark that closes it.
	cssPiece      = regexp.MustCompile(`\s*([^{};]*)([{};]|$)`)
	themeVariable = regexp.MustCompile(`^--(background|foreground|destructive` +
		`|border|input|ring|radius|chart-[1-5]|sidebar-(border|ring)|` +
		`(card|popover|primary|secondary|muted|accent|sidebar|sidebar-primary|sidebar-accent)(-foreground)?)$`)
	// With no quotes, escapes or url(), a value cannot load anything or leave its stylesheet.
	themeValue = regexp.MustCompile(`^[\w\s#%.,/()+*!-]+$`)
	cssLoad    = regexp.MustCompile(`(?i)@import|url\s*\(`)
)

// theme checks theme.css, and returns what it declares, written out afresh.
func (l *loader) theme() string {
	const name = "theme.css"
	css, _ := l.read(name, false)
	css = cssComment.ReplaceAllStringFunc(css, func(comment string) string {
		return " " + strings.Repeat("\n", strings.Count(comment, "\n"))
	})
	var out strings.Builder
	line, counted, opened := 1, 0, 0
	for _, at := range cssPiece.FindAllStringSubmatchIndex(css, -1) {
		line += strings.Count(css[counted:at[2]], "\n")
		counted = at[2]
		text := strings.TrimSpace(css[at[2]:at[3]])
		mark := css[at[4]:at[5]]
		key, value, _ := strings.Cut(text, ":")
		key = strings.TrimSpace(key)
		value = strings.TrimSpace(value)
		switch {
		case cssLoad.MatchString(text):
			l.mistake(name, line, "a theme may not use @import or url()")
		case opened == 0 && mark == "{" && (text == ":root" || text == ".dark"):
			opened = line
			out.WriteString(text + " {\n")
		case mark == "{" || opened == 0 && text+mark != "":
			l.mistake(name, line, "a theme may hold only :root { } and .dark { } blocks, not %.40q", text+mark)
			return ""
		case text == "":
		case !themeVariable.MatchString(key):
			l.mistake(name, line, "%.40q is not one of the theme's variables", key)
		case !themeValue.MatchString(value) || strings.Contains(value, "/*") ||
			strings.Count(value, "(") != strings.Count(value, ")"):
			l.mistake(name, line, "the value of %s must be a colour or a length, and end with ;", key)
		default:
			fmt.Fprintf(&out, "  %s: %s;\n", key, value)
		}
		if mark == "}" {
			opened = 0
			out.WriteString("}\n")
		}
	}
	if opened > 0 {
		l.mistake(name, opened, "this block has no closing }")
	}
	return out.String()
}
