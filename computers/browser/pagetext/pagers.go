package pagetext

import (
	"regexp"
	"slices"
)

// The names of controls that turn a page. They only lead to warnings: nothing is clicked for its name.
var (
	forward = regexp.MustCompile(`(?i)^\W*(?:(?:go to )?(?:the )?next(?: page| \d+)?|older(?: \w+)?|` +
		`(?:load|show) more\b.*|weiter|nächste(?: seite)?|(?:page )?suivante?|siguiente|` +
		`(?:chevron|angle) right)\W*$|^[›»>→]+$`)
	backward = regexp.MustCompile(`(?i)^\W*(?:(?:go to )?(?:the )?prev(?:ious)?(?: page| \d+)?|newer(?: \w+)?|` +
		`vorherige(?: seite)?|(?:page )?précédente?|anterior)\W*$|^[‹«<←]+$`)
	figures = regexp.MustCompile(`\d+`)
)

// Pager finds an enabled control that seems to lead to a further page.
func Pager(lines []Line) (Control, bool) { return enabled(lines, forward) }

// BackPager finds an enabled control that seems to lead to an earlier page.
func BackPager(lines []Line) (Control, bool) { return enabled(lines, backward) }

func enabled(lines []Line, name *regexp.Regexp) (Control, bool) {
	controls := Controls(lines, "")
	i := slices.IndexFunc(controls, func(c Control) bool {
		return (c.Role == "link" || c.Role == "button") && !c.Is("disabled") && name.MatchString(c.Name)
	})
	if i < 0 {
		return Control{}, false
	}
	return controls[i], true
}

// SameButForFigures says whether two names are one pager's, such as "Next, page 2" and "Next, page 3".
// Names that are only figures must be equal.
func SameButForFigures(a, b string) bool {
	words := figures.ReplaceAllString(a, "")
	return a == b || len(words) > len("page ") && words == figures.ReplaceAllString(b, "")
}
