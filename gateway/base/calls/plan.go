package calls

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"openbot/gateway/audit"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
)

// Plan is what a step would do.
type Plan struct {
	// Do and Did say it in plain words, before and after: "Click …" and "Clicked …".
	Do, Did string
	// Effects are judged one by one, and all must pass. The gateway adds who is asking.
	Effects []policy.Facts
	// Carries is the text that this step sends, if that is only a part of the call's arguments.
	Carries []string
	// Kinds are further data.kinds, such as those of a file to upload.
	Kinds []string
	// Seen are the marks of what the step reads. It is judged with them, and its thread has them before it acts.
	Seen policy.Seen
	// Payload is added to the step's audit rows. It must hold no argument and no content.
	Payload audit.Payload
	// Check, if set, can still refuse a step that the policy permits. It may use the network, and runs once.
	Check func(ctx context.Context) *Stop

	// Shows and Picture are for the approval, should an ask rule match. It is bound to Shows and Digest.
	Shows   []Field
	Picture func(ctx context.Context) []byte
	Digest  string
	// Rest is kept while the step waits, and given back by Call.Resumes. It holds what earlier steps found.
	Rest any
	// CannotWait turns an ask into a refusal, for a step that could not be resumed later.
	CannotWait bool
	// Agreed says that the person has just supplied this step's value. That counts as their approval,
	// but not as an administrator's.
	Agreed bool
	// Covered, if set, reports whether an earlier approval, such as that of a request's gesture, answers an ask rule.
	Covered func(policy.Rule) bool
	// ForRequest marks the step of an HTTP request that has been stopped on its way out. Its effects keep
	// the tool, arguments and kinds of data that they have, which are not this call's.
	ForRequest bool
}

// Field is one labelled value that an approval shows.
type Field struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// AsIs resolves a step to this plan.
func (p Plan) AsIs(_ context.Context, into *Plan) error {
	*into = p
	return nil
}

// Binding is a digest of exactly what a person is asked about.
func (p Plan) Binding(tool toolname.Name, args Args) string {
	parts := []any{tool, args.Values, p.Shows, p.Digest}
	for _, e := range p.Effects {
		parts = append(parts, e.Intent, e.Page, e.Element, e.Form, e.Key, e.File, e.Command, e.MCP)
	}
	return fmt.Sprintf("%x", sha256.Sum256(must(json.Marshal(parts))))
}
