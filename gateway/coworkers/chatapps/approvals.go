package chatapps

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/base/fault"
)

// A button's value is one of these words, an id and perhaps an option's number. It carries no authority:
// whoever presses it is checked as on our pages.
const (
	pressApprove = "approve"
	pressForTurn = "approve-turn"
	pressDecline = "decline"
	pressChoose  = "choose"
	pressStop    = "stop"
	pressFile    = "file"
)

// maxCard is the most characters that a card shows. Nobody approves a part, so a longer one has no buttons.
const maxCard = 2800

// press does what a button stands for, as the person who pressed it.
func (c *connection) press(ctx context.Context, event received) error {
	verb, rest, _ := strings.Cut(event.Press.Value, " ")
	id, option, _ := strings.Cut(rest, " ")
	answer := approvals.Answer{Approve: verb != pressDecline, Note: strings.TrimSpace(event.Press.Input)}
	switch verb {
	case pressStop:
		_, err := c.config.Turns.Stop(ctx, event.person.ID, id)
		if fault.CodeOf(err) == fault.NotFound {
			return fault.New(fault.Forbidden, "Only the person who asked for that work can stop it.")
		}
		return err
	case pressFile:
		file, _, err := c.config.Channels.OpenGiven(ctx, event.person.ID, id)
		if err != nil {
			return err
		}
		message := Outgoing{Key: "accepted/" + event.id, To: event.private, Files: []File{c.fileOf(file)}}
		message.Files[0].Consent = event.Press.Input
		return c.queue(ctx, c.store.Queries, event.person.ID, message)
	case pressForTurn:
		answer.Scope = approvals.ForTurn
	case pressApprove, pressDecline, pressChoose:
	default:
		return nil
	}
	approval, err := c.config.Approvals.Get(ctx, event.person, id)
	if err != nil {
		return err
	}
	if answer.Approve && (approval.Kind == approvals.Secret || approval.Kind == approvals.Help) {
		return fault.New(fault.Forbidden, "That is answered only on its page: %s", c.approvalLink(id))
	}
	if i, err := strconv.Atoi(option); err == nil && i >= 0 && i < len(approval.Options) {
		answer.Note = approval.Options[i].ID
	}
	_, err = c.config.Gateway.Answer(ctx, event.person, id, answer)
	return err
}

func (s *Service) approvalLink(id string) string { return s.config.PublicURL + "/approvals/" + id }

// TellApproval sends a linked person an approval's card, once, if it waits and they may see it.
func (s *Service) TellApproval(ctx context.Context, person, name, id string) error {
	app, err := s.App(name)
	if err != nil {
		return err
	}
	link, err := s.store.ChatLinkGet(ctx, db.ChatLinkGetParams{App: name, PersonID: person})
	if linked, err := found(err); !linked {
		return err
	}
	return inbox{s, app}.queueCard(ctx, person, link.Direct, id)
}

// queueCard sends an approval's card to an address that only the person reads.
func (in inbox) queueCard(ctx context.Context, personID, private, id string) error {
	person, err := in.store.PersonGet(ctx, personID)
	if err != nil {
		return err
	}
	approval, err := in.config.Approvals.Get(ctx, person, id)
	if fault.CodeOf(err) == fault.NotFound || err == nil && approval.Status != approvals.Pending {
		return nil
	} else if err != nil {
		return err
	}
	card := cardOf(approval, person, in.app.Interactive)
	card.Key = "approval/" + id + "/" + personID
	card.To = private
	card.Link = in.approvalLink(id)
	row := in.outboxRow(personID, card)
	row.ApprovalID = id
	defer in.store.Publish(workTopic)
	return in.store.ChatOutboxAdd(ctx, row)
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
		if err := c.store.ChatOutboxSet(ctx, db.ChatOutboxSetParams(c.outboxRow(row.PersonID, closed))); err != nil {
			return err
		}
	}
	return err
}
