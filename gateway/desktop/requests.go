package desktop

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/browser/writes"
	"openbot/computers/mask"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop/outbound"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
	"openbot/gateway/policy/requests"
)

// smallBody is the size up to which a body is read without waiting for one of the gate's largeBodies.
const smallBody = 64 << 10

// enteredSecret is a password or code that the server has put into a page.
type enteredSecret struct{ origin, value string }

// NoteSecret notes that a secret is about to be entered on a page, which may then send it to its own site.
func (s *Session) NoteSecret(page, value string) {
	const most = 100
	c := s.computer
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entered = append(c.entered[max(0, len(c.entered)+1-most):], enteredSecret{OriginOf(page), value})
}

// Admit reads a browser's request that can change something, and has it judged.
func (g *gate) Admit(ctx context.Context, key Key, paused *writes.Paused) {
	c := g.states.of(key)
	caller, known := c.browserUser(paused.Thread)
	if !known || HostPort(paused.URL) == "" {
		paused.Refuse("Nobody has used this browser yet, or that is not a web address.")
		return
	}
	request, err := g.read(ctx, c, caller, paused)
	if err != nil {
		paused.Refuse("The server could not read this request, so it was not sent.")
		return
	}
	if stop := g.outbound.Admit(ctx, request, paused); stop != nil && (request.HTTP.Facts.Writes || request.Form) {
		c.tell(computers.Browser, caller.Thread, refusal{stop, policy.PageAt(paused.URL).Host, request.Form})
	}
}

func (g *gate) read(
	ctx context.Context, c *state, caller calls.Caller, paused *writes.Paused,
) (outbound.Request, error) {
	if paused.BodyBytes > smallBody {
		select {
		case g.largeBodies <- struct{}{}:
			defer func() { <-g.largeBodies }()
		case <-ctx.Done():
			return outbound.Request{}, ctx.Err()
		}
	}
	raw := requests.Raw{
		Method: paused.Method, URL: paused.URL, Header: http.Header{},
		Body: paused.Body, Opaque: paused.Opaque, Beacon: paused.Beacon,
	}
	for name, value := range paused.Header {
		raw.Header.Set(name, value)
	}
	read, err := requests.Read(raw)
	if err != nil {
		return outbound.Request{}, err
	}
	request := outbound.Request{
		Caller: caller, HTTP: read, Page: policy.PageAt(cmp.Or(paused.Page, paused.Masked, paused.URL)),
		Form: paused.Document, Gesture: paused.Gesture, During: paused.During,
	}
	stored := g.vault.For(caller.Person.ID)
	entered := mask.Matcher{mask.NewSet(paused.Secrets...)}
	request.Hide = func(text string) string { return stored.Scrub(entered.Hide(text, mask.Entered)) }

	texts := read.Texts()
	passwords, isNew := read.Passwords()
	ownSite := sameSite(request.Page.URL, paused.URL)
	request.SignsIn = ownSite && passwords == 1 && !isNew && len(paused.Secrets) > 0
	if slices.ContainsFunc(texts, stored.Holds) {
		if texts, err = g.withoutOwnLogins(ctx, c, request, texts); err != nil {
			return request, err
		}
	}
	request.Kinds = stored.Kinds(nil, texts)
	if paused.BodyBytes > requests.MaxParsed {
		more, err := stored.KindsInStream(paused.Body)
		if err != nil {
			return request, err
		}
		request.Kinds = policy.Union(request.Kinds, more)
	}
	if paused.Masked != "" {
		read.MaskAddress(paused.Masked)
	}
	return request, nil
}

// withoutOwnLogins takes out of a request's texts the secrets that belong where it is going: the person's
// logins for that origin, and for the sending page's if the two are one site, as with a sign-in API.
func (g *gate) withoutOwnLogins(ctx context.Context, c *state, r outbound.Request, texts []string) ([]string, error) {
	origins := []string{OriginOf(r.HTTP.Facts.URL)}
	if sameSite(r.Page.URL, r.HTTP.Facts.URL) {
		origins = append(origins, OriginOf(r.Page.URL))
	}
	logins, err := g.store.LoginList(ctx, r.Person.ID)
	if err != nil {
		return nil, err
	}
	var own []string
	for _, login := range logins {
		// A short password is an ordinary word on other sites' pages.
		values, err := g.vault.Reveal(ctx, login.ID)
		if err != nil {
			return nil, err
		}
		password := values["password"]
		isWord := utf8.RuneCountInString(password) < mask.Distinctive && login.Origin != OriginOf(r.Page.URL)
		if isWord || slices.Contains(origins, login.Origin) {
			own = append(own, password)
		}
	}
	c.mu.Lock()
	for _, secret := range c.entered {
		if slices.Contains(origins, secret.origin) {
			own = append(own, secret.value)
		}
	}
	c.mu.Unlock()
	matcher := mask.Matcher{mask.NewSet(own...)}
	rest := make([]string, len(texts))
	for i, text := range texts {
		rest[i] = matcher.Hide(text, " ")
	}
	return rest, nil
}

// sameSite reports whether two addresses have one origin, or one scheme and one registrable domain.
func sameSite(a, b string) bool {
	site := func(address string) string {
		origin := OriginOf(address)
		u, err := url.Parse(origin)
		if err != nil || net.ParseIP(u.Hostname()) != nil {
			return origin
		}
		domain, err := publicsuffix.EffectiveTLDPlusOne(u.Hostname())
		if err != nil {
			return origin
		}
		return u.Scheme + "://" + domain
	}
	return site(a) == site(b)
}

// ControlOf is what a gesture's control, the dialog around it and its key say of its consequences.
func ControlOf(effect browser.Effect, around browser.Surroundings) consequence.Evidence {
	if effect.Element.Role == "dialog" && effect.Element.Ref == "" {
		return consequence.Evidence{Role: "button", Name: "OK", Dialog: effect.Element.Name}
	}
	return consequence.Evidence{
		Role: effect.Element.Role, Name: effect.Element.Name, Key: effect.Key, Icon: around.Icon, Dialog: around.Dialog,
	}
}
