package views

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/a-h/templ"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"openbot/gateway/coworkers/channels"
)

// Bytes writes a size as people read it.
func Bytes(n int64) string {
	size, unit := float64(n), 0
	units := []string{"B", "KB", "MB", "GB", "TB"}
	for ; size >= 1000 && unit < len(units)-1; unit++ {
		size /= 1000
	}
	if unit > 0 && size < 10 {
		return fmt.Sprintf("%.1f %s", size, units[unit])
	}
	return fmt.Sprintf("%.0f %s", size, units[unit])
}

// Plural counts a noun whose plural ends in s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Thousands writes a number with its digits in threes.
func Thousands[N int | int64](n N) string { return message.NewPrinter(language.English).Sprint(n) }

// InWords turns a name such as fill_form into "Fill form".
func InWords(name string) string { return SentenceCase(strings.ReplaceAll(name, "_", " ")) }

// SentenceCase makes the first letter a capital.
func SentenceCase(text string) string {
	letters := []rune(text)
	first := min(1, len(letters))
	return strings.ToUpper(string(letters[:first])) + string(letters[first:])
}

// IndentJSON lays out JSON, and returns any other text as it is.
func IndentJSON(text []byte) string {
	var out bytes.Buffer
	if json.Indent(&out, text, "", "  ") != nil {
		return string(text)
	}
	return out.String()
}

var quoted = regexp.MustCompile("“([^”]+)”")

// EmphasiseQuoted sets off the names that a line quotes.
func EmphasiseQuoted(line string) templ.Component {
	return templ.Raw(quoted.ReplaceAllString(templ.EscapeString(channels.Shorten(line, 300)), "<em>$1</em>"))
}

// Either returns the first text if the condition holds, and else the second.
func Either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
