package vault

import (
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"openbot/computers/mask"
)

// Finder finds the secrets that count in somebody's work. Package mask says in which forms.
type Finder struct{ mask.Matcher }

// Scrub replaces each secret with [REDACTED].
func (f Finder) Scrub(text string) string { return f.Hide(text, mask.Stored) }

// ScrubPart is Scrub for a part that was cut from between before and after, perhaps inside a secret.
func (f Finder) ScrubPart(before, part, after string) string {
	return f.HidePart(before, part, after, mask.Stored)
}

// For finds the deployment's secrets and one person's, or with no person everybody's. A password may be an
// ordinary word: finding it in a colleague's text would spoil that text, and tell them the password.
func (v *Vault) For(person string) Finder {
	known := v.secrets.Get()
	if person == "" {
		return Finder{mask.Matcher{known.deployment, known.everybody}}
	}
	return Finder{mask.Matcher{known.deployment, known.byHolder[person], v.supplied.of(person)}}
}

// Deployment finds only the secrets that are masked for everybody.
func (v *Vault) Deployment() Finder { return Finder{mask.Matcher{v.secrets.Get().deployment}} }

// Scrub takes everybody's secrets out of text that is part of no person's work.
func (v *Vault) Scrub(text string) string { return v.For("").Scrub(text) }

// knownSecrets are the stored and configured secrets. A holder is the person who chose a secret.
type knownSecrets struct {
	deployment, everybody *mask.Set
	byHolder              map[string]*mask.Set
}

func (v *Vault) loadSecrets(ctx context.Context, configured []string) (knownSecrets, error) {
	rows, err := v.store.CredentialSecretList(ctx)
	if err != nil {
		return knownSecrets{}, err
	}
	held := map[string][]string{}
	for _, secret := range configured {
		held[""] = append(held[""], withParts(secret)...)
	}
	for _, row := range rows {
		values, err := v.openValues(row.CredentialID, row.Sealed)
		if err != nil {
			slog.Warn("a stored credential is damaged; rotate or revoke it", "id", row.CredentialID)
		}
		for _, secret := range values {
			held[row.Holder] = append(held[row.Holder], withParts(secret)...)
		}
	}
	known := knownSecrets{byHolder: map[string]*mask.Set{}}
	known.deployment = mask.NewSet(slices.DeleteFunc(held[""], isPlaceholder)...)
	delete(held, "")
	var all []string
	for holder, secrets := range held {
		known.byHolder[holder] = mask.NewSet(secrets...)
		all = append(all, secrets...)
	}
	// A short password is an ordinary word or number to everybody else.
	known.everybody = mask.NewSet(slices.DeleteFunc(all, isShort)...)
	return known, nil
}

// keyLine matches a line of the body of a key in PEM or a like format.
var keyLine = regexp.MustCompile(`(?m)^[A-Za-z0-9+/=]{40,}\r?$`)

// withParts adds to a secret those of its parts that are secrets by themselves: a header's token
// without the scheme, and each line of a key, which may be indented, numbered or printed alone.
func withParts(secret string) []string {
	secret = strings.TrimSpace(secret)
	parts := append(keyLine.FindAllString(secret, -1), secret)
	scheme, token, _ := strings.Cut(secret, " ")
	if slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) && !isShort(token) {
		parts = append(parts, token)
	}
	return parts
}

func isShort(secret string) bool { return utf8.RuneCountInString(secret) < mask.Distinctive }

// isPlaceholder tells what is given as a key to a server that needs none.
func isPlaceholder(key string) bool {
	return isShort(key) || slices.Contains([]string{"ollama", "lm-studio", "not-needed", "sk-no-key-required"}, key)
}

const (
	suppliedFor = 24 * time.Hour
	maxSupplied = 100
)

// MaskSupplied has a value from the secret box masked in the person's work for a day, also where no browser
// sees it, as in a download. It is kept only in this process's memory.
func (v *Vault) MaskSupplied(person, secret string) {
	if isShort(secret) {
		return
	}
	v.supplied.change(person, func(values []string) []string {
		return append(values[max(0, len(values)+1-maxSupplied):], secret)
	})
	time.AfterFunc(suppliedFor, func() {
		v.supplied.change(person, func(values []string) []string {
			if oldest := slices.Index(values, secret); oldest >= 0 {
				return slices.Delete(values, oldest, oldest+1)
			}
			return values
		})
	})
}

// suppliedSecrets are the values from the secret box, by person.
type suppliedSecrets struct {
	mu     sync.RWMutex
	values map[string][]string
	sets   map[string]*mask.Set
}

func (s *suppliedSecrets) of(person string) *mask.Set {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.sets[person]
}

func (s *suppliedSecrets) change(person string, edit func([]string) []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.values == nil {
		s.values = map[string][]string{}
		s.sets = map[string]*mask.Set{}
	}
	s.values[person] = edit(s.values[person])
	s.sets[person] = mask.NewSet(s.values[person]...)
}
