package gateway

import (
	"regexp"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

// Scrub makes text from a person's work fit for the trail: one line, with no secret, card number or URL query value.
func (g *Gateway) Scrub(person, text string, limit int) string {
	return db.Text(strings.Join(strings.Fields(policy.KeptText(g.Vault.For(person).Scrub(text))), " "), limit)
}

// ScrubURL is Scrub for a whole address. Inside other text, one seems to end at its first space or quote.
func (g *Gateway) ScrubURL(person, address string) string {
	return db.Text(policy.KeptURL(g.Vault.For(person).Scrub(address)), 280)
}

// Secrets finds the stored secrets that count in this call.
func (j *Call) Secrets() vault.Finder { return j.gateway.Vault.For(j.Person.ID) }

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*(?:"|$)|“[^”]*(?:”|$)`)

// failure makes the reason for a failure fit for the trail. It may repeat an argument, whole or cut short, and quote a page.
func (j *Call) failure(reason string) string {
	const shortest, beginning = 4, 40
	reason = db.Text(j.Secrets().Scrub(reason), 2000)
	given := texts(j.args, false)
	slices.SortFunc(given, func(a, b string) int { return len(b) - len(a) })
	for _, text := range given {
		if len(text) < shortest {
			break
		}
		reason = strings.ReplaceAll(reason, text, "…")
		if before, _, cut := strings.Cut(reason, text[:min(len(text), beginning)]); cut {
			reason = before + "…"
		}
	}
	return j.gateway.Scrub(j.Person.ID, quoted.ReplaceAllString(reason, "“…”"), 500)
}
