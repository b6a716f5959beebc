package pagetext

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func parse(rendering string) []Line {
	return Parse(rendering, func(text string) string { return text })
}

func control(fields ...string) string {
	if len(fields) > 3 {
		value, _ := json.Marshal(fields[3])
		fields[3] = string(value)
	}
	return controlMark + strings.Join(append(fields, make([]string, 6-len(fields))...), fieldMark) + controlMark
}

// pageText is text that tries hard to look like a control.
var pageText = rapid.Map(
	rapid.SliceOf(rapid.SampledFrom([]string{"[", "e", "1", "[e7", " ", "button", `"`, `\`, "]", "é", strings.Repeat("long", 370)})),
	func(pieces []string) string { return strings.Join(pieces, "") })

func TestOnlyControlsLookLikeControls(t *testing.T) {
	marker := regexp.MustCompile(`\[e\d+ `)
	rapid.Check(t, func(t *rapid.T) {
		draw := func() string { return pageText.Draw(t, "text") }
		text, _ := Part(parse(control("e1", "link", draw(), draw(), "", draw()+optionMark+draw())+draw()), 0)
		require.Equal(t, []string{"[e1 "}, marker.FindAllString(text, -1))
		require.True(t, utf8.ValidString(text))
	})
}

func TestWholeValueCanBePutTogetherFromItsParts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := "a" + strings.Repeat(pageText.Draw(t, "text")+rapid.String().Draw(t, "any"), rapid.IntRange(0, 20).Draw(t, "times"))
		field := Controls(parse(control("e1", "textbox", "", value)), "")[0]
		whole := ""
		for offset := 0; ; {
			part, next := field.Whole("", offset)
			whole = whole + part
			offset = next
			if next == 0 {
				break
			}
		}
		var read string
		quoted := strings.TrimSuffix(strings.TrimPrefix(whole, `[e1 textbox "" value=`), "]")
		require.NoError(t, json.Unmarshal([]byte(quoted), &read))
		require.Equal(t, value, read)
	})
}

func TestParseTakesAnything(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, line := range parse(rapid.StringOf(rapid.RuneFrom([]rune("\x01\x02\x03\x04\n e1[é"))).Draw(t, "rendering")) {
			require.NotContains(t, line.Text, "\n")
		}
	})
}

func TestPartsAddUpToThePage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		page := strings.Repeat(rapid.StringMatching(`[aé \n]{0,60}`).Draw(t, "text"), rapid.IntRange(0, 2000).Draw(t, "times"))
		lines, whole := parse(page), ""
		for offset := 0; ; {
			part, next := Part(lines, offset)
			require.LessOrEqual(t, utf8.RuneCountInString(part), PartSize)
			whole, offset = whole+part, next
			if next == 0 {
				break
			}
		}
		squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
		require.Equal(t, squeeze(page), squeeze(whole))
	})
}

func TestSecretIsHiddenBeforeTextIsCut(t *testing.T) {
	hide := strings.NewReplacer("swordfish", "•••").Replace
	text, _ := Part(Parse(strings.Repeat("x", maxLine-4)+"swordfish"+control("e1", "link", strings.Repeat("x", MaxName-5)+"swordfish"), hide), 0)
	assert.NotContains(t, text, "sw")
}

func TestChanges(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"a b c", "a b c", Unchanged},
		{"a b c d", "a B c D", "B\nD"},
		{"a c", "a b b c", "b\nb"},
		{"a b c d e f", "a f", "(Gone: b / c / d / and 1 more lines)"},
		{"a b c z", "a B z", "B\n(Gone: c)"},
		{"a b c z", "a c b z", ""},
		{"a b", "c d", ""},
	} {
		report, ok := Changes(parse(strings.ReplaceAll(c.before, " ", "\n")), parse(strings.ReplaceAll(c.after, " ", "\n")))
		assert.Equal(t, c.want, report, c)
		assert.Equal(t, c.want != "", ok, c)
	}
}

func TestChangesMissNoNewLine(t *testing.T) {
	page := rapid.Map(rapid.StringMatching(`([a-f]\n){0,12}`), parse)
	rapid.Check(t, func(t *rapid.T) {
		before := page.Draw(t, "before")
		after := page.Draw(t, "after")
		report, ok := Changes(before, after)
		for _, line := range after {
			if ok && !Contains(before, line.Text) {
				require.Contains(t, strings.Split(report, "\n"), line.Text)
			}
		}
	})
}

func TestFind(t *testing.T) {
	lines := parse("| Tea | 4 |\n| Green tea | 5 |\nTotal\n9\n" + control("e1", "button", "Pay"))
	find := func(query string) string {
		text, _ := Part(Find(lines, query), 0)
		return text
	}
	assert.Equal(t, "| Green tea | 5 |", find("GREEN  tea"))
	assert.Equal(t, "| Tea | 4 |", find("4 tea"))
	assert.Contains(t, find("total"), "Total\n9")
	assert.Empty(t, find("coffee"))
	assert.Equal(t, "e1", Controls(lines, "total")[0].Ref)
}

func TestALineOfControlsThatAreAllAlikeIsCondensed(t *testing.T) {
	squares := func(change func(i int, fields []string)) []Line {
		var markers []string
		for i := range 20 {
			fields := []string{fmt.Sprint("e", 8+i), "button", "day"}
			change(i, fields)
			markers = append(markers, control(fields...))
		}
		return parse(strings.Join(markers, " "))
	}
	text, _ := Part(Condense(squares(func(int, []string) {})), 0)
	assert.Equal(t, `[e8 button "day"] (and 19 more of the same: e9 to e27)`, text)

	for field, other := range []string{"e99", "link", "today"} {
		mixed := squares(func(i int, fields []string) {
			if i == 15 {
				fields[field] = other
			}
		})
		assert.Equal(t, mixed, Condense(mixed), other)
	}
}
