package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/wait"
	"openbot/gateway/coworkers/agui"
)

const (
	maxRetries = 6
	// maxWait is the longest Retry-After that is worth keeping a person waiting for.
	maxWait = 2 * time.Minute
	// briefWait is the longest for an impatient target.
	briefWait = 5 * time.Second
)

// RetryActivity is the type of the activity that shows a wait for a busy provider.
const RetryActivity = "WAITING_FOR_THE_MODEL"

// streamWithRetries calls t until it begins to answer. It waits if the provider is busy, and changes
// the request where a refusal shows how.
func (m *Models) streamWithRetries(ctx context.Context, r *translator, t target) error {
	r.target = m.prepare(ctx, t)
	r.summary = m.summarize(ctx, r.target, r.in)
	w := retryWait{translator: r, id: uuid.NewString(), most: maxRetries}
	if r.impatient {
		w.most = 1
	}
	r.retrying = retrying{}
	for {
		model, err := m.languageModel(ctx, r)
		if err != nil {
			return err
		}
		r.sending = r.nextPrompt()
		err = r.stream(ctx, model, r.call(r.sending))
		r.count(ctx, r.sending, err)
		refused := r.asRefusal(err)
		switch {
		case err == nil:
			m.remember(r.target)
			return nil
		case refused == nil || r.answering || !r.wanted:
			return err
		case refused.busy != "" && w.willWait(refused):
			if err := w.sleep(ctx, refused); err != nil {
				return err
			}
		case !r.adapt(refused):
			return refused
		}
	}
}

// retrying is how refusals have changed the requests of one reply, beside its target's quirks.
type retrying struct{ noPictures, skipSignatures, switchedAPI bool }

func (r *translator) nextPrompt() prompt {
	in := r.in
	if r.noReasoning {
		isReasoning := func(m agui.Message) bool { return m.Role == agui.RoleReasoning }
		in.Messages = slices.DeleteFunc(slices.Clone(in.Messages), isReasoning)
	}
	p := r.prompt(in, !r.noPictures)
	if r.skipSignatures && r.dialect == googleDialect {
		p.skipSignatures()
	}
	return p
}

// adapt changes the next request to meet a refusal, and reports whether there was anything left to change.
func (r *translator) adapt(refused *refusal) bool {
	switch {
	case refused.otherAPI && !r.switchedAPI:
		r.switchedAPI = true
		r.responses = !r.responses
	case refused.unsigned && !r.skipSignatures:
		r.skipSignatures = true
	case refused.unbound && !r.dropUnbound && !r.noReasoning:
		r.dropUnbound = true
	case refused.badReasoning && !r.noReasoning:
		r.dropUnbound = false
		r.noReasoning = true
	case refused.tooLong && r.context > MinContext:
		r.context = max(MinContext, min(r.context/2, r.sending.weight/token))
	case refused.unreadable && r.sending.pictures > 0:
		r.noPictures = true
	default:
		return false
	}
	return true
}

// remember keeps the quirks of a request that worked, so that later ones are not refused first.
func (m *Models) remember(t target) {
	// Claude takes its reasoning back. What it refused was one thread's.
	t.noReasoning = t.noReasoning && !strings.Contains(t.model, "claude") && t.dialect == openAIDialect
	m.learned.quirks.Store(t.id(), t.quirks)
}

var aboutLoad = regexp.MustCompile(`(?i)overloaded|rate.limit|server.?(error|exception)|unavailable|throttl`)

// asRefusal finds a refusal in err. A provider may refuse only after it has answered 200.
func (t target) asRefusal(err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok || err == nil {
		return refused
	}
	_, unsent := errors.AsType[*url.Error](err)
	said := []byte(err.Error())
	switch {
	case unsent || fault.CodeOf(err) != fault.Internal:
		return nil
	case aboutLength.Match(said), aboutReasoning.Match(said):
		return t.refusal(http.StatusBadRequest, said, "")
	case aboutLoad.Match(said):
		return t.refusal(statusOverloaded, nil, "")
	}
	return nil
}

// retryWait waits between retries, and shows that in the channel as an activity.
type retryWait struct {
	*translator
	id          string
	tries, most int
	total       time.Duration
}

func (w *retryWait) willWait(refused *refusal) bool {
	if w.impatient {
		return w.tries < w.most && refused.after <= briefWait
	}
	return w.tries < w.most && refused.after <= maxWait
}

func (w *retryWait) sleep(ctx context.Context, refused *refusal) error {
	pause := refused.after
	if pause < 0 {
		pause = time.Second << w.tries
	}
	w.tries++
	w.show("%s %s. Trying again in %s (%d of %d).", w.Name, refused.busy, pause.Round(time.Second), w.tries, w.most)
	began := time.Now()
	wait.Sleep(ctx, pause)
	// The line stays in the channel, so it must still be true later.
	w.total += time.Since(began)
	w.show("%s was busy. Waited %s in all.", w.Name, w.total.Round(time.Second))
	return ctx.Err()
}

func (w *retryWait) show(format string, args ...any) {
	w.notice(w.id, RetryActivity, fmt.Sprintf(format, args...))
}

// notice shows a line in the channel, or replaces the one with that id.
func (r *translator) notice(id, activity, message string) {
	content, _ := json.Marshal(map[string]string{"message": message})
	r.send(agui.Event{Type: agui.ActivitySnapshot, MessageID: id, ActivityType: activity, Content: content})
}
