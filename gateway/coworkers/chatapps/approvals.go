package chatapps

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/base/fault"
)

// maxCard is the most characters that a card shows. Nobody approves a part, so a longer one has no buttons.
const maxCard = 2800

func (s *Service) approvalLink(id string) string { return s.config.PublicURL + "/approvals/" + id }

// TellApproval sends a linked person an approval's card, once, if it waits and they may see it.
func (s *Service) TellApproval(ctx context.Context, person, name, id string) error {
	app, direct, err := s.directAddress(ctx, person, name)
	if direct == "" {
		return err
	}
	return app.queueCard(ctx, person, direct, id)
}

// queueCard sends an approval's card to an address that only the person reads.
func (a appService) queueCard(ctx context.Context, personID, private, id string) error {
	person, err := a.store.PersonGet(ctx, personID)
	if err != nil {
		return err
	}
	approval, err := a.config.Approvals.Get(ctx, person, id)
	if fault.CodeOf(err) == fault.NotFound || err == nil && approval.Status != approvals.Pending {
		return nil
	} else if err != nil {
		return err
	}
	card := cardOf(approval, person, a.app.Interactive)
	card.Key = "approval/" + id + "/" + personID
	card.To = private
	card.Link = a.approvalLink(id)
	row := a.outboxRow(personID, card)
	row.ApprovalID = id
	defer a.store.Publish(workTopic)
	return a.store.ChatOutboxAdd(ctx, row)
}

func cardOf(a approvals.Approval, viewer db.Person, interactive bool) Outgoing {
	name := a.Coworker.Name
	switch {
	case a.Kind == approvals.Secret:
		return Outgoing{Text: name + " needs a secret. Enter it on its page, and never here."}
	case a.Kind == approvals.Help:
		return Outgoing{Text: name + " needs your help in the browser. Take the wheel on its page."}
	case a.AdminOnly && viewer.Role != "admin":
		return Outgoing{Text: name + " waits for an administrator's approval: " + a.Says}
	}
	heading := name + " asks:"
	if a.Kind == approvals.Action {
		heading = name + " needs approval: " + a.Says
	}
	text := describe(heading, a, viewer)
	tooLong := utf8.RuneCountInString(text) > maxCard || len(a.Options) > 20
	if !interactive || tooLong || len(a.Schema) > 0 {
		if a.Kind != approvals.Action {
			heading += " " + db.Text(a.Message, 2000)
		}
		return Outgoing{Text: heading + "\nSee it in full, and answer, on its page."}
	}
	card := answersOf(a)
	card.Text = text
	return card
}

func describe(heading string, a approvals.Approval, viewer db.Person) string {
	lines := []string{heading, a.Message, a.About}
	if a.PersonID != viewer.ID {
		lines = append(lines, "For "+a.Person.Email)
	}
	for _, finding := range a.Evidence {
		lines = append(lines, fmt.Sprintf("It would %s, because %s", finding.Kind, finding.Because))
	}
	if len(a.Rules) > 0 {
		lines = append(lines, "Held by the rule: "+strings.Join(a.Rules, "; "))
	}
	for _, field := range a.Fields {
		// The indent keeps a value's lines from passing for the card's own.
		value := strings.ReplaceAll(cmp.Or(field.Value, "(empty)"), "\n", "\n    ")
		lines = append(lines, "• "+strings.Join(strings.Fields(field.Label), " ")+": "+value)
	}
	for _, option := range a.Options {
		if a.Kind == approvals.Choice {
			lines = append(lines, strings.TrimSuffix("• "+option.Label+": "+option.Description, ": "))
		}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// answersOf returns a card's box and buttons.
func answersOf(a approvals.Approval) (card Outgoing) {
	label := func(option, otherwise string) string {
		own, _ := approvals.FindOption(a.Options, option)
		return cmp.Or(own.Label, otherwise)
	}
	approve := Button{Value: pressApprove + " " + a.ID, Primary: true}
	switch a.Kind {
	case approvals.Action:
		approve.Label = "Approve once"
		card.Buttons = []Button{approve}
		if slices.Contains(a.Scopes(), approvals.ForTurn) {
			forTurn := Button{Label: "Approve for the rest of the turn", Value: pressForTurn + " " + a.ID}
			card.Buttons = append(card.Buttons, forTurn)
		}
	case approvals.Choice:
		for i, option := range a.Options {
			value := fmt.Sprint(pressChoose, " ", a.ID, " ", i)
			card.Buttons = append(card.Buttons, Button{Label: option.Label, Value: value})
		}
	case approvals.Decision:
		approve.Label = label(approvals.Approved, "Approve")
		card.Buttons = []Button{approve}
	default:
		approve.Label = "Answer"
		card.Input = "Your answer"
		card.Buttons = []Button{approve}
	}
	decline := Button{Label: label(approvals.Declined, "Decline"), Value: pressDecline + " " + a.ID, Danger: true}
	card.Buttons = append(card.Buttons, decline)
	return card
}

// closeCards replaces the cards of approvals that no longer wait, wherever they were answered.
func (c *connection) closeCards(ctx context.Context) error {
	rows, err := c.store.ChatCardsClosed(ctx, c.app.Name)
	for _, row := range rows {
		word := "Answered"
		switch {
		case row.Status == approvals.Declined:
			word = "Declined"
		case row.Status == approvals.Lapsed || row.Status == "":
			word = "Lapsed"
		case row.Kind == approvals.Action:
			word = "Approved"
		}
		subject := row.Says
		if row.Kind != approvals.Action {
			subject = db.Text(row.Message, 500)
		}
		closed := Outgoing{Key: row.Key, Text: strings.TrimSuffix(word+": "+subject, ": ")}
		// A card that has not gone out is dropped, and one that cannot be replaced stays.
		closed.Remove = !c.app.Interactive
		if err := c.queueReplacement(ctx, c.store.Queries, row.PersonID, closed); err != nil {
			return err
		}
	}
	return err
}
