package gateway

import (
	"context"
	"io"
	"net/url"
	"slices"
	"time"

	"openbot/db"
	"openbot/gateway/policy"
	"openbot/gateway/policy/detect"
	"openbot/gateway/vault"
)

// bind completes a plan's effects with what the gateway knows of the call.
func (j *Call) bind(plan *Plan) {
	carried := plan.Carries
	if carried == nil {
		carried = texts(j.args, true)
	}
	kinds := union(nil, plan.Kinds)
	for _, text := range carried {
		kinds = union(kinds, j.kindsIn(text))
		if plain, err := url.QueryUnescape(text); err == nil && plain != text {
			kinds = union(kinds, j.kindsIn(plain))
		}
	}
	for i := range plan.Effects {
		effect := &plan.Effects[i]
		j.identify(effect, j.seen)
		effect.Tool, effect.Args, effect.DataKinds = j.Tool, j.args, kinds
	}
}

// identify fills in who is asking.
func (c Caller) identify(facts *policy.Facts, seen policy.Seen) {
	facts.Coworker = c.Coworker.ID
	facts.Actor = policy.Actor{ID: c.Person.ID, Email: c.Person.Email, Role: c.Person.Role, Groups: c.Person.Groups}
	facts.Initiator, facts.Spent, facts.Seen, facts.Now = c.initiator(), c.Spent, seen, time.Now()
}

// kindsIn returns the data.kinds of a text.
func (j *Call) kindsIn(text string) []string {
	kinds := detect.Kinds(text)
	if j.Secrets().Holds(text) {
		kinds = union(kinds, storedSecret)
	}
	return kinds
}

var storedSecret = []string{"secret", policy.StoredSecret}

// KindsInStream is kindsIn for a file, which it reads to the end in constant memory.
func (g *Gateway) KindsInStream(person string, content io.Reader) ([]string, error) {
	watch := &secretWatch{secrets: g.Vault.For(person)}
	content = io.TeeReader(content, watch)
	kinds, err := detect.Scan(content)
	if err == nil {
		_, err = io.Copy(io.Discard, content)
	}
	if watch.found {
		kinds = union(kinds, storedSecret)
	}
	return kinds, err
}

// secretWatch looks for stored secrets in what is written to it, also across writes.
type secretWatch struct {
	secrets vault.Finder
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

// seenBy returns what a thread has read. The same query shows whether the policy, the pauses or
// any grant has changed unnoticed, in which case they are read again before it returns.
func (g *Gateway) seenBy(ctx context.Context, thread string) (policy.Seen, error) {
	marks, err := g.Store.MarksGet(ctx, thread)
	if err == nil {
		err = g.Store.CatchUp(ctx, marks.Mirrors)
	}
	return policy.Seen{Hosts: marks.Hosts, Servers: marks.Servers, Kinds: marks.Kinds}, err
}

// Read passes text on its way to the model, from the given hosts or servers if any. It
// adds those and the text's kinds to what the thread has seen, durably, and takes stored secrets out of the text.
func (j *Call) Read(ctx context.Context, from policy.Seen, texts ...*string) error {
	for _, text := range texts {
		*text = j.Secrets().Scrub(*text)
		from.Kinds = union(from.Kinds, detect.Kinds(*text))
	}
	if err := j.gateway.mark(ctx, j.Thread, &j.seen, from); err != nil {
		return Stopf(Failed, "This was done, but its result is withheld, because the server could not record that it was read.")
	}
	return nil
}

// ReadFrom is Read for text that another thread wrote, and adds all that that thread has seen.
func (j *Call) ReadFrom(ctx context.Context, thread string, texts ...*string) error {
	seen, err := j.gateway.seenBy(ctx, thread)
	if err != nil {
		return Stopf(Failed, "The answer is withheld, because the server could not tell what it rests on.")
	}
	return j.Read(ctx, seen, texts...)
}

func (g *Gateway) mark(ctx context.Context, thread string, seen *policy.Seen, more policy.Seen) error {
	grow := func(set *[]string, more []string) (added []string) {
		had := len(*set)
		*set = union(*set, more)
		return (*set)[had:]
	}
	add := db.MarksAddParams{ThreadID: thread, Hosts: grow(&seen.Hosts, more.Hosts), Servers: grow(&seen.Servers, more.Servers), Kinds: grow(&seen.Kinds, more.Kinds)}
	if len(add.Hosts)+len(add.Servers)+len(add.Kinds) == 0 {
		return nil
	}
	return g.Store.MarksAdd(ctx, add)
}

// union appends to a copy of set those of more that it lacks, other than "".
func union(set, more []string) []string {
	set = slices.Clip(set)
	for _, item := range more {
		if item != "" && !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}
