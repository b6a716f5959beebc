package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"charm.land/fantasy"
	"github.com/google/uuid"

	"openbot/gateway/coworkers/agui"
)

const (
	maxRetries = 6
	// maxWait is the longest Retry-After that is worth keeping a person waiting for.
	maxWait = 2 * time.Minute
)

// RetryActivity is the type of the activity that shows a wait for a busy provider.
const RetryActivity = "WAITING_FOR_THE_MODEL"

// streamWithRetries calls the model until it begins to answer. It waits if the provider is busy, and retries
// without pictures, with a smaller context or with signatures skipped if the provider refuses for those reasons.
func (r *translator) streamWithRetries(ctx context.Context, model fantasy.LanguageModel) error {
	t := r.target
	w := retryWait{translator: r, id: uuid.NewString()}
	sees, skipSignatures := true, false
	for {
		p := t.prompt(r.in, sees)
		if skipSignatures {
			p.skipSignatures()
		}
		err := r.stream(ctx, model, t.call(p))
		r.count(ctx, p, err)
		refused := t.asRefusal(err)
		switch {
		case refused == nil || r.answering || !r.wanted:
			return err
		case refused.busy != "" && w.tries < maxRetries && refused.after <= maxWait:
			if err := w.sleep(ctx, refused); err != nil {
				return err
			}
		case refused.unsigned && !skipSignatures:
			skipSignatures = true
		case refused.tooLong && t.context > MinContext:
			t.context = max(MinContext, min(t.context/2, p.weight/token))
		case refused.unreadable && p.pictures > 0:
			sees = false
		default:
			return refused
		}
	}
}

var aboutLoad = regexp.MustCompile(`(?i)overloaded|rate.limit|server.error|unavailable`)

// asRefusal finds a refusal in err. A busy provider may say so only after it has answered 200.
func (t target) asRefusal(err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok || err == nil {
		return refused
	}
	_, fromProvider := errors.AsType[*fantasy.ProviderError](err)
	_, fromLibrary := errors.AsType[*fantasy.Error](err)
	if (fromProvider || fromLibrary) && aboutLoad.MatchString(err.Error()) {
		return t.refusal(statusOverloaded, nil, "")
	}
	return nil
}

// retryWait waits between retries, and shows that in the channel as an activity.
type retryWait struct {
	*translator
	id    string
	tries int
	total time.Duration
}

func (w *retryWait) sleep(ctx context.Context, refused *refusal) error {
	pause := refused.after
	if pause < 0 {
		pause = time.Second << w.tries
	}
	w.tries++
	w.show("%s %s. Trying again in %s (%d of %d).", w.Name, refused.busy, pause.Round(time.Second), w.tries, maxRetries)
	began := time.Now()
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	// The line stays in the channel, so it must still be true later.
	w.total += time.Since(began)
	w.show("%s was busy. Waited %s in all.", w.Name, w.total.Round(time.Second))
	return ctx.Err()
}

func (w *retryWait) show(format string, args ...any) {
	content, _ := json.Marshal(map[string]string{"message": fmt.Sprintf(format, args...)})
	w.send(agui.Event{Type: agui.ActivitySnapshot, MessageID: w.id, ActivityType: RetryActivity, Content: content})
}
