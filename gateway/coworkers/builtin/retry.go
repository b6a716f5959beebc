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

// persist asks the model until it begins to answer: again if it is busy, without pictures if it
// does not see, with less if its context is smaller than it is set to be, and with unsigned calls excused.
func (r *relay) persist(ctx context.Context, model fantasy.LanguageModel) error {
	t, sees, w := r.target, true, wait{relay: r, id: uuid.NewString()}
	for excused := false; ; {
		p := t.prompt(r.in, sees)
		if excused {
			p.excuseCalls()
		}
		err := r.stream(ctx, model, t.call(p))
		r.count(ctx, p, err)
		refused := t.asRefusal(err)
		switch {
		case refused == nil || r.answering || !r.wanted:
			return err
		case refused.busy != "" && w.tries < maxRetries && refused.after <= maxWait:
			if err := w.sit(ctx, refused); err != nil {
				return err
			}
		case refused.unsigned && !excused:
			excused = true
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
	if _, fromLibrary := errors.AsType[*fantasy.Error](err); (fromProvider || fromLibrary) && aboutLoad.MatchString(err.Error()) {
		return t.refusal(overloaded, nil, "")
	}
	return nil
}

// wait is the line in the channel that says why nothing happens.
type wait struct {
	*relay
	id    string
	tries int
	total time.Duration
}

func (w *wait) sit(ctx context.Context, refused *refusal) error {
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

func (w *wait) show(format string, args ...any) {
	content, _ := json.Marshal(map[string]string{"message": fmt.Sprintf(format, args...)})
	w.send(agui.Event{Type: agui.ActivitySnapshot, MessageID: w.id, ActivityType: RetryActivity, Content: content})
}
