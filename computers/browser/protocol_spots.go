package browser

import (
	"fmt"
	"regexp"
	"strconv"

	"openbot/computers/link"
)

// Glance tells a recording what a person has changed since the last glance, and what an input of theirs would fall on.
const Glance link.Method[Driving, Glimpse] = "browser.glance"

// Glimpse answers Glance.
type Glimpse struct {
	URL   string
	Edits []Sighting
	// Aimed is nil if there was no input, or it falls on no control.
	Aimed *Sighting
}

// Spot names a control as a person would. As text it can stand in for a ref, and then
// the action fails as link.Stale unless exactly one control fits all of it.
type Spot struct {
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty" doc:"The control's name, or a file's path."`
	// Row is the text of another cell of its row, Heading the last one before it, and Form a form or group around it.
	Row     string `json:"row,omitempty" doc:"The text of another cell in its row."`
	Heading string `json:"heading,omitempty"`
	Form    string `json:"form,omitempty"`
}

// Sighting is a control that somebody used.
type Sighting struct {
	Spot
	// Secret is "password" or "code" for a field that takes one. Its Value is then empty.
	Secret string
	// Settable is set for a field, which is given a Value rather than clicked.
	Settable bool
	Value    string
	// Multiline is set where Enter breaks the line.
	Multiline bool
}

// String writes a spot as in: button "Remove" row "Desk lamp".
func (s Spot) String() string {
	text := fmt.Sprintf("%s %q", s.Role, s.Name)
	for _, part := range [][2]string{{"row", s.Row}, {"heading", s.Heading}, {"form", s.Form}} {
		if part[1] != "" {
			text += fmt.Sprintf(" %s %q", part[0], part[1])
		}
	}
	return text
}

const quotedText = `("(?:[^"\\]|\\.)*")`

var spotText = regexp.MustCompile(`^([a-z]+) ` + quotedText + `(?: row ` + quotedText + `)?(?: heading ` + quotedText + `)?(?: form ` + quotedText + `)?$`)

// ParseSpot reads what String wrote.
func ParseSpot(text string) (s Spot, ok bool) {
	match := spotText.FindStringSubmatch(text)
	if match == nil {
		return s, false
	}
	s.Role = match[1]
	for i, part := range []*string{&s.Name, &s.Row, &s.Heading, &s.Form} {
		var err error
		if *part, err = strconv.Unquote(match[i+2]); err != nil && match[i+2] != "" {
			return Spot{}, false
		}
	}
	return s, true
}
