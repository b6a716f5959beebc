package components

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
)

// Args are the arguments of a gallery component. check refuses what its schema allows but cannot be drawn.
type Args interface{ check() error }

// Heading is above most components.
type Heading struct {
	Title   string `json:"title"`
	Caption string `json:"caption,omitempty"`
}

func (h Heading) check() error { return checkText("title", h.Title) }

func checkText(field, text string) error {
	if strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > 300 {
		return fmt.Errorf("%s needs 1 to 300 characters", field)
	}
	return nil
}

func checkCount[T any](field string, list []T, least, most int) error {
	if len(list) < least || len(list) > most {
		return fmt.Errorf("%s has %d entries, and takes %d to %d", field, len(list), least, most)
	}
	return nil
}

// Tone says whether something is good news.
type Tone string

// Describe lists the tones.
func (Tone) Describe(schema *jsonschema.Schema) {
	schema.Enum = []any{"neutral", "positive", "caution", "negative"}
}

// Record is one thing and its fields.
type Record struct {
	Title      string        `json:"title"`
	Subtitle   string        `json:"subtitle,omitempty"`
	Status     string        `json:"status,omitempty"`
	StatusTone Tone          `json:"statusTone,omitempty"`
	Fields     []calls.Field `json:"fields"`
}

func (r Record) check() error {
	return cmp.Or(checkText("title", r.Title), checkCount("fields", r.Fields, 0, 100))
}

// Metrics are headline figures.
type Metrics struct {
	Heading
	Metrics []struct {
		Label      string `json:"label"`
		Value      string `json:"value"`
		Change     string `json:"change,omitempty"`
		ChangeTone Tone   `json:"changeTone,omitempty"`
	} `json:"metrics"`
}

func (m Metrics) check() error {
	return cmp.Or(m.Heading.check(), checkCount("metrics", m.Metrics, 1, 6))
}

// Checklist is what is done and what is not.
type Checklist struct {
	Heading
	Items []struct {
		Text string `json:"text"`
		Done bool   `json:"done"`
		Note string `json:"note,omitempty"`
	} `json:"items"`
}

func (c Checklist) check() error {
	return cmp.Or(c.Heading.check(), checkCount("items", c.Items, 1, 100))
}

// Notice is a message that is set apart.
type Notice struct {
	Title  string   `json:"title"`
	Body   string   `json:"body"`
	Tone   Tone     `json:"tone,omitempty"`
	Points []string `json:"points,omitempty"`
}

func (n Notice) check() error {
	return cmp.Or(checkText("title", n.Title), checkCount("points", n.Points, 0, 50))
}

// Quote is somebody's words.
type Quote struct {
	Quote       string `json:"quote"`
	Attribution string `json:"attribution"`
	Context     string `json:"context,omitempty"`
}

func (q Quote) check() error {
	if strings.TrimSpace(q.Quote) == "" {
		return errors.New("quote is empty")
	}
	return checkText("attribution", q.Attribution)
}

// Approval is a question that the person answers with yes or no.
type Approval struct {
	Title        string        `json:"title"`
	Summary      string        `json:"summary"`
	Details      []calls.Field `json:"details,omitempty"`
	ApproveLabel string        `json:"approveLabel,omitempty"`
	RejectLabel  string        `json:"rejectLabel,omitempty"`
}

// Labels are the words on its two buttons.
func (a Approval) Labels() (yes, no string) {
	return cmp.Or(strings.TrimSpace(a.ApproveLabel), "Approve"), cmp.Or(strings.TrimSpace(a.RejectLabel), "Decline")
}

func (a Approval) check() error {
	yes, no := a.Labels()
	if max(utf8.RuneCountInString(yes), utf8.RuneCountInString(no)) > 30 || strings.EqualFold(yes, no) {
		return errors.New("approveLabel and rejectLabel must differ, and have at most 30 characters")
	}
	return cmp.Or(checkText("title", a.Title), checkCount("details", a.Details, 0, 50))
}

// Choice is a question that the person answers with one of its options.
type Choice struct {
	Title   string             `json:"title"`
	Summary string             `json:"summary,omitempty"`
	Options []approvals.Option `json:"options"`
}

func (c Choice) check() error {
	if err := cmp.Or(checkText("title", c.Title), checkCount("options", c.Options, 1, 20)); err != nil {
		return err
	}
	for i, option := range c.Options {
		if err := cmp.Or(checkText("an option's id", option.ID),
			checkText("an option's label", option.Label)); err != nil {
			return err
		}
		// A form would not send such an id back as it is.
		if option.ID != strings.TrimSpace(option.ID) || strings.ContainsFunc(option.ID, unicode.IsControl) {
			return fmt.Errorf("the id %q has a control character, or a space at one end", option.ID)
		}
		if _, taken := approvals.FindOption(c.Options[:i], option.ID); taken {
			return fmt.Errorf("two options have the id %q", option.ID)
		}
	}
	return nil
}
