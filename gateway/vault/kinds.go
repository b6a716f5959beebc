package vault

import (
	"io"
	"net/url"
	"strings"

	"openbot/db"
	"openbot/gateway/policy"
	"openbot/gateway/policy/detect"
)

var storedSecretKinds = []string{"secret", policy.StoredSecret}

// Kinds adds to known the data.kinds of some texts, as they are and with URL escapes undone.
func (f Finder) Kinds(known, texts []string) []string {
	kinds := policy.Union(nil, known)
	for _, text := range texts {
		kinds = policy.Union(kinds, f.kindsIn(text))
		if plain, err := url.QueryUnescape(text); err == nil && plain != text {
			kinds = policy.Union(kinds, f.kindsIn(plain))
		}
	}
	return kinds
}

func (f Finder) kindsIn(text string) []string {
	if f.Holds(text) {
		return policy.Union(detect.Kinds(text), storedSecretKinds)
	}
	return detect.Kinds(text)
}

// KindsInStream is Kinds for a file, which it reads to the end in constant memory.
func (f Finder) KindsInStream(content io.Reader) ([]string, error) {
	watch := &secretWatch{secrets: f}
	content = io.TeeReader(content, watch)
	kinds, err := detect.Scan(content)
	if err == nil {
		_, err = io.Copy(io.Discard, content)
	}
	if watch.found {
		kinds = policy.Union(kinds, storedSecretKinds)
	}
	return kinds, err
}

// secretWatch looks for stored secrets in what is written to it, also across writes.
type secretWatch struct {
	secrets Finder
	tail    []byte
	found   bool
}

func (w *secretWatch) Write(p []byte) (int, error) {
	const overlap = 8 << 10
	w.tail = append(w.tail, p...)
	w.found = w.found || w.secrets.Holds(string(w.tail))
	w.tail = append(w.tail[:0], w.tail[max(0, len(w.tail)-overlap):]...)
	return len(p), nil
}

// Line makes text fit for the audit log: one line, with no secret, card number or URL query value.
func (f Finder) Line(text string, limit int) string {
	words := strings.Fields(policy.RedactText(f.Scrub(text)))
	return db.Text(strings.Join(words, " "), limit)
}

// URL is Line for a whole address. Inside other text, one seems to end at its first space or quote.
func (f Finder) URL(address string) string { return db.Text(policy.RedactURL(f.Scrub(address)), 280) }
