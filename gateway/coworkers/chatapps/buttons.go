package chatapps

import (
	"context"
	"strconv"
	"strings"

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
