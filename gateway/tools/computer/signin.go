package computer

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pquerna/otp/totp"

	"openbot/computers/browser"
	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
)

type signInArgs struct {
	UsernameRef string `json:"usernameRef,omitempty"`
	PasswordRef string `json:"passwordRef,omitempty"`
	CodeRef     string `json:"codeRef,omitempty" jsonschema:"the one-time code's field, or its first box"`
	Submit      bool   `json:"submit,omitempty"`
	Login       string `json:"login,omitempty" jsonschema:"which one, if the site has several"`
	OfSnapshot
}

// loginField is one value of a saved login, and the types of input that may get it.
// A password goes into nothing else, lest a coworker post it as a comment.
type loginField struct {
	ref, name string
	types     []string
}

func (t *browserTools) signIn(ctx context.Context, call *gateway.Call, args signInArgs) (calls.Fields, error) {
	fields := slices.DeleteFunc([]loginField{
		{args.UsernameRef, "username", []string{"text", "email", "tel", "number"}},
		{args.PasswordRef, "password", []string{"password"}},
		{args.CodeRef, "one-time code", []string{"text", "tel", "number", "password"}},
	}, func(field loginField) bool { return field.ref == "" })
	if len(fields) == 0 {
		return t.authenticate(ctx, call, args.Login)
	}
	result, err := t.browse(ctx, call, func(b *browsing) error {
		for i, field := range fields {
			last := i == len(fields)-1
			var login db.Login
			err := b.step(ctx, move{
				Action: browser.Action{
					Kind: browser.Type, Ref: field.ref, Secret: true, Submit: last && args.Submit, Quiet: !last,
				},
				amend: func(ctx context.Context, plan *calls.Plan) (err error) {
					asSignIn(plan, "the saved "+field.name, b)
					login, err = b.loginFor(ctx, field, args.Login)
					plan.Digest = login.CredentialID
					return err
				},
				prepare: func(ctx context.Context, action *browser.Action) (err error) {
					// A username is judged like a secret, so it goes only to its site, but it is not masked in
					// what is read.
					action.Secret = field.name != "username"
					action.Text, err = t.loginValue(ctx, login, field.name)
					return err
				},
			})
			if err != nil {
				return stoppedAt(err, i, field.ref)
			}
		}
		call.Line = "Used a saved login" + desktop.OnHost(b.target.Effects[0].URL)
		return nil
	})
	if err == nil {
		result["filled"] = len(fields)
		result["submitted"] = args.Submit
	}
	return result, err
}

// authenticate answers the page's HTTP challenge with the saved login of its origin.
func (t *browserTools) authenticate(ctx context.Context, call *gateway.Call, label string) (calls.Fields, error) {
	return t.browse(ctx, call, func(b *browsing) error {
		var login db.Login
		return b.step(ctx, move{
			Action: browser.Action{Kind: browser.Authenticate, Secret: true},
			amend: func(ctx context.Context, plan *calls.Plan) (err error) {
				asSignIn(plan, "the saved login", b)
				login, err = b.loginFor(ctx, loginField{name: "password", types: []string{"password"}}, label)
				plan.Digest = login.CredentialID
				return err
			},
			prepare: func(ctx context.Context, action *browser.Action) (err error) {
				if action.Username, err = t.loginValue(ctx, login, "username"); err != nil {
					return err
				}
				password, err := t.loginValue(ctx, login, "password")
				action.Values = []string{password}
				return err
			},
		})
	})
}

// loginFor finds the login that may go into the step's field, by the origin of the field's own frame.
func (b *browsing) loginFor(ctx context.Context, field loginField, label string) (db.Login, error) {
	refuse := func(format string, args ...any) (db.Login, error) {
		stop := calls.Stopf(calls.Refused, format+" Use computer_request_secret or "+
			"computer_request_help instead.", args...)
		stop.Mendable = true
		return db.Login{}, stop
	}
	if b.Caller.Coworker.SharedComputer {
		return refuse("A saved login is not used on a shared computer, where colleagues would inherit it.")
	}
	if !slices.Contains(field.types, b.element().Type) {
		return refuse("That is not a field for a %s.", field.name)
	}
	origin := desktop.OriginOf(b.target.Effects[0].URL)
	logins, err := b.tools.store.LoginListGranted(ctx, db.LoginListGrantedParams{
		PersonID: b.Caller.Person.ID, Origin: origin, Coworker: b.Caller.Coworker.ID,
	})
	if err != nil {
		return db.Login{}, err
	}
	var labels []string
	for _, login := range logins {
		labels = append(labels, login.Label)
		if !strings.EqualFold(login.Label, label) && (label != "" || len(logins) > 1) {
			continue
		}
		if field.name == "one-time code" && !login.HasTOTP {
			return refuse("The saved login for %s has no one-time codes.", origin)
		}
		return login, nil
	}
	if len(logins) > 0 {
		return db.Login{}, calls.Stopf(calls.Invalid, "Say which login to use: %s.", strings.Join(labels, ", "))
	}
	saved, err := b.tools.store.LoginList(ctx, b.Caller.Person.ID)
	if err != nil {
		return db.Login{}, err
	}
	if slices.ContainsFunc(saved, func(login db.LoginListRow) bool { return login.Origin == origin }) {
		return refuse("The login for %s has not been granted to you. "+
			"The person can grant it at /settings/logins.", origin)
	}
	return refuse("You have no saved login for %s.", origin)
}

func (t *browserTools) loginValue(ctx context.Context, login db.Login, name string) (string, error) {
	values, err := t.vault.Reveal(ctx, login.CredentialID)
	switch {
	case err != nil:
		return "", err
	case name == "password":
		return values["password"], nil
	case name == "username":
		username, err := t.vault.Open(login.Username, "login "+login.CredentialID)
		return string(username), err
	}
	return totp.GenerateCode(values["totp"], time.Now())
}
