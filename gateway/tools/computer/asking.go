package computer

import (
	"context"
	"errors"
	"unicode/utf8"

	"openbot/computers/browser"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop"
)

type helpArgs struct {
	Reason string `json:"reason" jsonschema:"what the person should do"`
}

type secretArgs struct {
	Label string `json:"label" jsonschema:"what to enter"`
	Ref   string `json:"ref"`
	OfSnapshot
}

// personTools get what only a person has: their hands, a secret, a saved login.
func (t *browserTools) personTools() []*gateway.Tool {
	return []*gateway.Tool{
		gateway.NewTool(toolname.SignIn,
			"Fill the person's saved login for this site into the fields that the page shows, "+
				"or with no refs answer HTTP authentication. "+
				"You never see the password.", t.signIn),
		gateway.NewTool(toolname.RequestSecret,
			"Have the person enter a password or code straight into a field, and wait. You never see it. "+
				"Never ask for one in chat.", t.requestSecret),
		gateway.NewTool(toolname.RequestHelp,
			"Ask the person to take over the browser, as for a CAPTCHA, and wait until they "+
				"hand it back.", t.requestHelp),
	}
}

func (t *browserTools) requestHelp(ctx context.Context, call *gateway.Call, args helpArgs) (calls.Fields, error) {
	reply, err := call.Ask(ctx, approvals.Prompt{
		Kind: approvals.Help, Event: audit.ComputerHelpRequested, Message: args.Reason,
		Payload: audit.Payload{Reason: args.Reason},
		Resolve: func(_ context.Context, plan *calls.Plan) error {
			plan.Do = "Ask for help in the browser"
			plan.Did = "Got help in the browser"
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	page, err := t.once(ctx, call, browser.Action{Kind: browser.Read}, nil)
	if stop, ok := errors.AsType[*calls.Stop](err); ok && stop.Status == calls.Pending {
		return nil, err
	}
	call.Line = "Got help in the browser"
	if err != nil {
		page = calls.Fields{"result": "The person has finished, but the page could not be read: " + err.Error()}
	} else {
		page["result"] = "The person has handed the browser back. This is where the page now is."
	}
	if reply.Note != "" {
		page["note"] = reply.Note
	}
	return page, nil
}

func (t *browserTools) requestSecret(ctx context.Context, call *gateway.Call, args secretArgs) (calls.Fields, error) {
	action := browser.Action{Kind: browser.Type, Ref: args.Ref, Secret: true}
	result, err := t.browse(ctx, call, func(b *browsing) error {
		reply, err := call.Ask(ctx, approvals.Prompt{
			Kind: approvals.Secret, Event: audit.ComputerSecretRequested, Message: args.Label,
			Payload: audit.Payload{Label: args.Label, Ref: new(args.Ref)},
			Resolve: func(ctx context.Context, plan *calls.Plan) error {
				if err := b.resolve(ctx, action, plan); err != nil {
					return err
				}
				page := b.target.Effects[0].URL
				plan.Do = "Ask for a secret for " + desktop.NameOf(b.element()) + desktop.OnHost(page)
				plan.Shows = []calls.Field{
					{Label: "Site", Value: desktop.OriginOf(page)}, {Label: "Field", Value: b.element().Name},
				}
				if call.Coworker.SharedComputer {
					plan.Shows = append(plan.Shows, calls.Field{
						Label: "Shared computer",
						Value: "If this signs you in, everyone who uses this coworker is signed in as you.",
					})
				}
				return nil
			},
		})
		if err != nil {
			return err
		}
		agreed := b.target.Effects[0]
		return b.step(ctx, move{
			Action: action,
			amend: func(_ context.Context, plan *calls.Plan) error {
				asSignIn(plan, "a secret", b)
				plan.CannotWait = true
				plan.Agreed = true
				if reply.Secret == "" || b.target.Effects[0] != agreed {
					return calls.Stopf(calls.Stale, "The field changed, so the secret was not entered.")
				}
				return nil
			},
			prepare: func(ctx context.Context, action *browser.Action) error {
				action.Text = reply.Secret
				return call.Report(ctx, audit.ComputerSecretSupplied, audit.Payload{
					Says: "Supplied a secret", Ref: new(args.Ref),
					Characters: new(utf8.RuneCountInString(reply.Secret)),
				})
			},
		})
	})
	if err == nil {
		result["result"] = "The person entered the value into the field. The form has not been submitted."
	}
	return result, err
}

// asSignIn marks typing as a person's and not the coworker's, so that a rule against a coworker typing passwords
// leaves it alone.
func asSignIn(plan *calls.Plan, what string, b *browsing) {
	plan.Effects[0].Intent = "sign_in"
	where := what + " into " + desktop.NameOf(b.element()) + desktop.OnHost(b.target.Effects[0].URL)
	plan.Do = "Enter " + where
	plan.Did = "Entered " + where
}
