package channels

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"openbot/db"
	"openbot/gateway/base/fault"
)

// maxMentions is how many of a message's @ signs are looked at.
const maxMentions = 200

// Mentioned returns the index in among of the first one that a text mentions with @, or -1.
func Mentioned[T any](text string, among []T, names func(T) []string) int {
	if all := mentions(text, among, names); len(all) > 0 {
		return all[0]
	}
	return -1
}

// mentions returns the indexes in among of those that a text mentions with @, in the text's order.
// The longest name wins, in any letter case. An @ inside a word, as in an email address, is ignored.
func mentions[T any](text string, among []T, names func(T) []string) (all []int) {
	if !strings.Contains(text, "@") {
		return nil
	}
	text = fold(text)
	for range maxMentions {
		before, after, found := strings.Cut(text, "@")
		if !found {
			break
		}
		text = after
		if last, _ := utf8.DecodeLastRuneInString(before); inWord(last) || strings.ContainsRune("./+=", last) {
			continue
		}
		best, longest := -1, 0
		for i, candidate := range among {
			for _, name := range names(candidate) {
				rest, ok := strings.CutPrefix(after, fold(name))
				if ok && len(after)-len(rest) > longest && endsName(rest) {
					best = i
					longest = len(after) - len(rest)
				}
			}
		}
		if best >= 0 {
			all = append(all, best)
		}
	}
	return all
}

// fold makes names alike that differ in letter case, or in how their accents are encoded.
func fold(text string) string { return strings.ToLower(norm.NFC.String(Clean(text))) }

// inWord is false for the scripts that put no space between words.
func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '_' || r == '-') &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func endsName(rest string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(rest, "."))
	return !inWord(next)
}

// CoworkerNames are what a coworker can be addressed as.
func CoworkerNames(coworker db.Coworker) []string { return []string{coworker.Name, coworker.ID} }

// addressed returns the indexes of the coworkers, and of the people, whom a text addresses.
func (c Channel) addressed(text string) (coworkers, people []int) {
	var names [][]string
	for _, coworker := range c.Coworkers {
		names = append(names, CoworkerNames(coworker))
	}
	for _, person := range c.People {
		firstName, _, _ := strings.Cut(person.Name, " ")
		names = append(names, []string{person.Name, person.Email, firstName})
	}
	for _, i := range mentions(text, names, func(names []string) []string { return names }) {
		if i < len(c.Coworkers) {
			coworkers = append(coworkers, i)
		} else {
			people = append(people, i-len(c.Coworkers))
		}
	}
	return coworkers, people
}

// Address returns the channel with the addressed coworker first: the one that the text mentions, or else
// the one with the id, if given. Of several mentions, the first that the member can use wins.
func (c Channel) Address(text, coworker string) (Channel, error) {
	i := slices.IndexFunc(c.Coworkers, func(b db.Coworker) bool { return b.ID == coworker || coworker == "" })
	if named, _ := c.addressed(text); len(named) > 0 {
		usable := slices.IndexFunc(named, func(i int) bool { return !c.Closed[c.Coworkers[i].ID] })
		i = named[max(usable, 0)]
	}
	if i < 0 {
		return c, fault.New(fault.NotFound, "The coworker %.80q is not in this channel.", coworker)
	}
	c.Coworkers = slices.Concat(c.Coworkers[i:i+1], c.Coworkers[:i], c.Coworkers[i+1:])
	return c, nil
}

// PeopleOnly reports whether the member can use none of the coworkers here, but has colleagues to write to.
func (c Channel) PeopleOnly() bool {
	usable := slices.ContainsFunc(c.Coworkers, func(coworker db.Coworker) bool { return !c.Closed[coworker.ID] })
	return !usable && len(c.People) > 1
}

// ForColleagues reports whether a message is for the other members alone. It then addresses no coworker, and
// either opens by addressing a member, or is from somebody who can use no coworker here and chose none by id.
func (c Channel) ForColleagues(writer, text, chosen string) bool {
	coworkers, people := c.addressed(text)
	switch {
	case len(coworkers) > 0:
		return false
	case c.PeopleOnly() && chosen == "":
		return true
	}
	toOther := slices.ContainsFunc(people, func(i int) bool { return c.People[i].ID != writer })
	return toOther && strings.HasPrefix(strings.TrimSpace(text), "@")
}
