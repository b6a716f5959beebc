package builtin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"sync"
	"time"

	"github.com/google/uuid"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
)

// downFor is how long a model that has failed is left alone, so that each step does not wait for it again.
const downFor = time.Minute

// backupActivity is the type of the activity that says that the backup has taken over.
const backupActivity = "BACKUP_MODEL"

// outage is a model's failure.
type outage struct {
	until time.Time
	told  *sync.Map // the threads that have been told of it
}

// streamOrBackup calls first, or its backup while first is down.
func (m *Models) streamOrBackup(ctx context.Context, r *translator, first target) error {
	if first.backup == nil {
		return m.streamWithRetries(ctx, r, first)
	}
	down := outage{told: &sync.Map{}}
	if known, ok := m.learned.outages.Load(first.id()); ok {
		down = known.(outage)
	}
	if time.Now().After(down.until) {
		first.impatient = true
		err := m.streamWithRetries(ctx, r, first)
		if err == nil {
			m.learned.outages.Delete(first.id())
		}
		if r.answering || !r.wanted || ctx.Err() != nil || !isOutage(err) {
			return err
		}
		slog.Warn("the backup model takes over", "model", first.model, "error", r.explain(ctx, err))
		down.until = time.Now().Add(downFor)
		m.learned.outages.Store(first.id(), down)
	}
	if _, told := down.told.LoadOrStore(r.in.ThreadID, true); !told {
		message := fmt.Sprintf("%s was not answering, so %s took over.", first.model, first.backup.model)
		r.notice(uuid.NewString(), backupActivity, message)
	}
	err := m.streamWithRetries(ctx, r, *first.backup)
	if err != nil && ctx.Err() == nil {
		// With the backup failing too, the next reply tries the first again.
		m.learned.outages.Delete(first.id())
	}
	return err
}

// isOutage reports whether a provider cannot serve for now.
// A refused key or request is no outage: somebody must see it.
func isOutage(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.busy != "" || refused.noCredit
	}
	_, stalled := errors.AsType[*agui.StallError](err)
	_, unsent := errors.AsType[*url.Error](err)
	return stalled || unsent && fault.CodeOf(err) == fault.Internal || errors.Is(err, io.ErrUnexpectedEOF)
}
