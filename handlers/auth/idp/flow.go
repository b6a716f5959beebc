package idp

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/egress"
	"openbot/gateway/people/directory"
)

var errNoAttempt = fault.New(fault.Unauthorized,
	"That sign-in has expired, was used already, or did not begin here. Start again.")

// OtherAccount ends a sign-in in which the provider, which had a session, answered for another address than was
// typed. Restart goes on from there.
type OtherAccount struct{ Next string }

func (OtherAccount) Error() string { return "the provider answered for another account" }

// Begin returns the address at which a browser signs in with a provider. next comes back from Finish.
func (p *Providers) Begin(ctx context.Context, id string, browser []byte, next, email string) (string, error) {
	return p.begin(ctx, id, browser, next, hint{email: email})
}

// Restart is Begin that has the provider ask who is there. Its answer stands, since an address may be an alias.
func (p *Providers) Restart(ctx context.Context, id string, browser []byte, next string) (string, error) {
	return p.begin(ctx, id, browser, next, hint{askAgain: true})
}

// hint is what a provider is told of who is coming.
type hint struct {
	email    string
	askAgain bool
}

// digestOf stands for an address in an attempt, and is empty if there is none.
func digestOf(state, email string) string {
	if email == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(state+strings.ToLower(strings.TrimSpace(email)))))
}

func (p *Providers) begin(
	ctx context.Context, id string, browser []byte, next string, who hint,
) (address string, err error) {
	provider, err := p.get(id)
	if err != nil {
		return "", err
	}
	attempt := db.AttemptCreateParams{
		State: rand.Text(), Provider: id, BrowserHash: browser, Next: next,
		Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(),
	}
	attempt.Expected = digestOf(attempt.State, who.email)
	if provider.Protocol == SAML {
		address, err = p.samlAddress(provider, attempt.State, who)
	} else {
		address, err = p.oidcAddress(ctx, provider, attempt, who)
	}
	if err != nil {
		return "", signInError(id, err)
	}
	return address, p.store.AttemptCreate(ctx, attempt)
}

// Receive takes a SAML provider's answer, and returns the path at which the browser finishes. The answer is
// posted from the provider's site and so comes with no cookie; following the path, the browser sends it.
func (p *Providers) Receive(ctx context.Context, id string, form url.Values) (string, error) {
	provider, err := p.get(id)
	if err != nil {
		return "", err
	}
	state := db.Text(form.Get("RelayState"), 80)
	code := rand.Text()
	if provider.Protocol != SAML || state == "" {
		return "", errNoAttempt
	}
	claims, err := p.samlClaims(provider, state, form.Get("SAMLResponse"))
	if err != nil {
		return "", p.Directory.RecordRefusal(ctx, directory.Claims{Provider: id}, signInError(id, err))
	}
	answer, _ := json.Marshal(claims) // Strings always encode.
	stored, err := p.store.AttemptAnswer(ctx, db.AttemptAnswerParams{
		State: state, Provider: id, Answer: answer, Code: code,
	})
	if err != nil {
		return "", err
	}
	if stored == 0 {
		return "", p.Directory.RecordRefusal(ctx, directory.Claims{Provider: id, Email: claims.Email}, errNoAttempt)
	}
	return "/api/auth/callback/" + id + "?" + url.Values{"state": {state}, "code": {code}}.Encode(), nil
}

// Finish ends a sign-in, once, in the browser that began it, and returns who has signed in.
func (p *Providers) Finish(
	ctx context.Context, id string, browser []byte, query url.Values,
) (person db.Person, next string, err error) {
	provider, err := p.get(id)
	if err != nil {
		return person, "", err
	}
	attempt, err := p.store.AttemptTake(ctx, db.AttemptTakeParams{State: query.Get("state"), Provider: id})
	if db.Missing(err) || err == nil && subtle.ConstantTimeCompare(attempt.BrowserHash, browser) != 1 {
		return person, "", errNoAttempt
	} else if err != nil {
		return person, "", err
	}
	var claims directory.Claims
	switch {
	case query.Get("error") != "":
		err = fault.New(fault.Forbidden,
			"The provider did not sign you in (%.60s). %.300s", query.Get("error"), query.Get("error_description"))
	case provider.Protocol == OIDC:
		claims, err = p.oidcClaims(ctx, provider, attempt, query)
	case subtle.ConstantTimeCompare([]byte(attempt.Code), []byte(query.Get("code"))) != 1 ||
		json.Unmarshal(attempt.Answer, &claims) != nil:
		err = errNoAttempt
	}
	claims.Provider = id
	if err != nil {
		return person, "", p.Directory.RecordRefusal(ctx, claims, signInError(id, err))
	}
	if attempt.Expected != "" && claims.Email != "" && attempt.Expected != digestOf(attempt.State, claims.Email) {
		return person, "", OtherAccount{attempt.Next}
	}
	claims.Domains = provider.Domains
	person, err = p.Directory.Admit(ctx, claims)
	return person, attempt.Next, err
}

// signInError turns a provider's failure into a message for a stranger. The cause goes to the log alone.
func signInError(id string, err error) error {
	if _, guarded := errors.AsType[*egress.Refusal](err); !guarded && fault.CodeOf(err) != fault.Internal {
		return err
	}
	slog.Warn("a sign-in failed", "provider", id, "error", db.Text(err.Error(), 1000))
	return fault.New(fault.Unavailable, "The provider %q could not be reached, or its answer could not be verified. "+
		"Try again; the server's log has the cause.", id)
}
