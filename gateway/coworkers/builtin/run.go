package builtin

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"net/url"

	"charm.land/fantasy"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/usage"
)

// ErrNoModel means that no model has been set up.
var ErrNoModel = fault.New(fault.Unavailable,
	"No model is set up yet, so this coworker cannot answer. An administrator can choose one on the home page.")

// For returns the same models for calls that are part of no turn here. Their tokens are counted under purpose.
func (m *Models) For(purpose string) *Models {
	counted := *m
	counted.purpose = purpose
	return &counted
}

// Run yields the events of one reply from the model that the thread's channel has chosen, else from in.Model of the
// main model's provider, else from the main model. The system messages of in are the coworker's instructions; the
// guidance on sources and on using the computer is added to them.
func (m *Models) Run(ctx context.Context, in agui.Input) iter.Seq2[agui.Event, error] {
	return func(yield func(agui.Event, error) bool) {
		t, err := m.permitted(ctx, in)
		wanted := true
		if err == nil {
			err = m.reply(ctx, t, in, func(e agui.Event) bool {
				wanted = wanted && yield(e, nil)
				return wanted
			})
		}
		if err != nil && wanted {
			yield(agui.Event{}, err)
		}
	}
}

// permitted returns the model to call, with its backup, if there is one and the cap allows it.
func (m *Models) permitted(ctx context.Context, in agui.Input) (target, error) {
	t, _, err := m.current(ctx)
	if err != nil {
		return t, err
	}
	t.model = cmp.Or(in.Model, t.model)
	others, err := m.config.Store.OtherModelsOfThread(ctx, in.ThreadID)
	if err != nil {
		return t, err
	}
	var backup *target
	for _, row := range others {
		model := row.OtherModel
		other, err := m.resolve(ctx, Choice{Provider: model.Provider, BaseURL: model.BaseURL, Model: model.Model})
		if row.Chosen && err != nil {
			return t, err
		} else if row.Chosen {
			t = other
		} else if err == nil && m.admit(ctx, &other) == nil {
			backup = &other
		}
	}
	if backup != nil && backup.id() != t.id() {
		t.backup = backup
	}
	err = m.admit(ctx, &t)
	return t, err
}

// admit checks that t is set up and within the cap, and gives it the context size that is stored for it.
func (m *Models) admit(ctx context.Context, t *target) error {
	if !t.ready() {
		return ErrNoModel
	}
	set, err := m.config.Store.ModelContextGet(ctx, t.model)
	t.contextGiven = t.contextGiven || set != 0
	t.context = cmp.Or(int(set), t.context)
	return cmp.Or(err, usage.Check(ctx, m.config.Store, t.model))
}

func (m *Models) reply(ctx context.Context, t target, in agui.Input, emit func(agui.Event) bool) error {
	// The SDKs do not close a stream that is left early.
	streaming, cancel := context.WithCancel(ctx)
	defer cancel()
	if !emit(agui.Event{Type: agui.RunStarted, ThreadID: in.ThreadID, RunID: in.RunID, ProtocolVersion: agui.Version}) {
		return nil
	}
	r := newTranslator(t, in, emit)
	err := m.streamOrBackup(streaming, r, t)
	if m.purpose != "" || !r.wanted {
		m.record(ctx, cmp.Or(m.purpose, "Abandoned answers"), r.used)
	}
	finished := agui.Event{Type: agui.RunFinished, ThreadID: in.ThreadID, RunID: in.RunID, Usage: r.used}
	if err != nil {
		// A failed answer still uses tokens. A cancelled outcome reports them and runs none of its calls.
		finished.Outcome.Type = agui.Cancelled
		err = r.explain(ctx, err)
	}
	if r.used != nil {
		r.send(finished)
	}
	return err
}

// explain turns the error of a call to t into one that a person can act on.
func (t target) explain(ctx context.Context, err error) error {
	_, unsent := errors.AsType[*url.Error](err)
	stalled, isStall := errors.AsType[*agui.StallError](err)
	refused, isRefusal := errors.AsType[*refusal](err)
	switch {
	case isStall:
		return stalled
	case isRefusal:
		return refused
	case unsent || ctx.Err() != nil || fault.CodeOf(err) != fault.Internal:
		return agui.Unreachable(ctx, t.Name+" at "+t.base, err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fault.New(fault.Unavailable, "The model's answer broke off before it was finished. "+
			"Try again; if it keeps happening, check the base URL.")
	}
	said := err.Error()
	if failed, ok := errors.AsType[*fantasy.ProviderError](err); ok {
		said = cmp.Or(failed.Message, said)
	}
	return fault.New(fault.Unavailable, "%s failed while answering: %s", t.Name, t.quote(said))
}
