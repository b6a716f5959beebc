// Package seen stores what each thread has read so far, which rules know as seen.*.
package seen

import (
	"context"

	"openbot/db"
	"openbot/gateway/policy"
	"openbot/gateway/policy/detect"
)

// Load returns what a thread has read. The same query shows whether the policy, the pauses or
// any grant has changed unnoticed, in which case they are read again before it returns.
func Load(ctx context.Context, store *db.Store, thread string) (policy.Seen, error) {
	marks, err := store.MarksGet(ctx, thread)
	if err == nil {
		err = store.CatchUp(ctx, marks.Mirrors)
	}
	return policy.Seen{Hosts: marks.Hosts, Servers: marks.Servers, Kinds: marks.Kinds}, err
}

// WithKindsOf adds the kinds of data in a text.
func WithKindsOf(seen policy.Seen, text string) policy.Seen {
	seen.Kinds = policy.Union(seen.Kinds, detect.Kinds(text))
	return seen
}

// Add adds more to known, which is what the thread has read, and stores whatever is new.
func Add(ctx context.Context, store *db.Store, thread string, known *policy.Seen, more policy.Seen) error {
	added := db.MarksAddParams{
		ThreadID: thread,
		Hosts:    grow(&known.Hosts, more.Hosts),
		Servers:  grow(&known.Servers, more.Servers),
		Kinds:    grow(&known.Kinds, more.Kinds),
	}
	if len(added.Hosts)+len(added.Servers)+len(added.Kinds) == 0 {
		return nil
	}
	return store.MarksAdd(ctx, added)
}

func grow(set *[]string, more []string) (added []string) {
	had := len(*set)
	*set = policy.Union(*set, more)
	return (*set)[had:]
}
