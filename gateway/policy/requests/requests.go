// Package requests reads an HTTP request, from any source, into what rules and people need to judge it: its
// facts, its fields, the values to show and the texts that it carries. It uses no network and keeps nothing.
package requests

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
)

// MaxParsed is how much of a body is parsed into fields. Beyond it a body is only searched for kinds of data.
const MaxParsed = 8 << 20

// Raw is a request as it is about to leave.
type Raw struct {
	Method, URL string
	Header      http.Header
	// Body may be nil.
	Body io.Reader
	// Opaque is set if some of the body is not in Body, as with a stream or a file that the browser reads later.
	Opaque bool
	// Beacon is set if the sender wants no answer, as with sendBeacon or a link's ping.
	Beacon bool
}

// Request is a request that has been read.
type Request struct {
	Facts policy.Request
	// Fields are those of the body. A nested one is named like order.items[0].price.
	Fields []Field

	query []Field
	// operations are all its names: those in Facts.Operation, and the root fields of a GraphQL operation.
	operations []string
	// texts is what the body carries besides Fields: what could not be parsed, and files.
	texts []string
	// unread is set if Fields is not the whole of the body.
	unread bool
	// queries is set if its body says that it only reads, and mutates if that says the opposite.
	queries, mutates bool
}

// Field is one value of a request.
type Field struct {
	Name, Value string
	// digest stands for the content of a file, whose Value is its name and size.
	digest string
}

// Read reads a request. It takes at most MaxParsed+1 bytes of the body, and leaves the rest in raw.Body.
func Read(raw Raw) (*Request, error) {
	address := policy.PageAt(raw.URL).URL
	address, _, _ = strings.Cut(address, "#")
	path, query := splitAddress(address)
	r := &Request{
		Facts:  policy.Request{Method: strings.ToUpper(raw.Method), URL: address, Path: path},
		query:  formFields(query),
		unread: raw.Opaque,
	}
	if raw.Body != nil {
		body, err := io.ReadAll(io.LimitReader(raw.Body, MaxParsed+1))
		if err != nil {
			return nil, fmt.Errorf("reading the request's body: %w", err)
		}
		r.readBody(raw.Header, body)
	}
	r.nameOperation(raw.Header)
	r.Facts.Writes = r.writes(raw.Beacon) && !r.onlyFetches(raw.Header)
	return r, nil
}

// splitAddress does without url.Parse, which refuses addresses that browsers send.
func splitAddress(address string) (path, query string) {
	address, query, _ = strings.Cut(address, "?")
	_, address, _ = strings.Cut(address, "://")
	_, path, _ = strings.Cut(address, "/")
	return "/" + path, query
}

func formFields(encoded string) (fields []Field) {
	for pair := range strings.SplitSeq(encoded, "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" {
			fields = append(fields, Field{Name: unescape(name), Value: unescape(value)})
		}
	}
	return fields
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// Evidence is what the request itself says of its consequences.
func (r *Request) Evidence() consequence.Evidence {
	evidence := consequence.Evidence{
		Method: r.Facts.Method, URL: r.Facts.URL, Operation: strings.Join(r.operations, ","),
	}
	for _, field := range r.Fields {
		evidence.Fields = append(evidence.Fields, consequence.Field{Name: field.Name, Value: field.Value})
	}
	return evidence
}

// Texts is all that the address and the body carry, decoded, for finding kinds of data and secrets in it.
func (r *Request) Texts() []string {
	var fields strings.Builder
	for _, field := range slices.Concat(r.query, r.Fields) {
		// The separator keeps the digits of two fields from reading as one number.
		fields.WriteString(field.Name + " ;\n" + field.Value + " ;\n")
	}
	return append([]string{unescape(r.Facts.Path), fields.String()}, r.texts...)
}

// Passwords counts the different values in its fields for passwords. Signing in takes one, and changing it two.
func (r *Request) Passwords() (count int, isNew bool) {
	seen := map[string]bool{}
	for _, field := range r.Fields {
		if name := lastName(field.Name); passwordName.MatchString(name) && field.Value != "" {
			seen[field.Value] = true
			isNew = isNew || newName.MatchString(name)
		}
	}
	return len(seen), isNew
}

// Identity is equal for two requests with the same method, address and values, tokens aside: a retry has it too.
func (r *Request) Identity() string {
	hash := sha256.New()
	address, _, _ := strings.Cut(r.Facts.URL, "?")
	fmt.Fprintf(hash, "%q %q %q\n", r.Facts.Method, address, r.operations)
	for _, field := range slices.Concat(r.query, r.Fields) {
		if !isToken(field.Name) {
			fmt.Fprintf(hash, "%q %q %q\n", field.Name, field.Value, field.digest)
		}
	}
	if r.unread {
		for _, text := range r.texts {
			fmt.Fprintf(hash, "%d %s\n", len(text), text)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Shape is Identity without the values, which is equal for the requests of one poll.
func (r *Request) Shape() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q\n", r.Facts.Method, policy.RedactURL(r.Facts.URL), r.operations)
	for _, field := range r.Fields {
		fmt.Fprintf(hash, "%q\n", field.Name)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// MaskAddress gives the facts an address from which the source has taken its secrets.
func (r *Request) MaskAddress(masked string) {
	r.Facts.URL = policy.PageAt(masked).URL
	r.Facts.Path, _ = splitAddress(r.Facts.URL)
}
