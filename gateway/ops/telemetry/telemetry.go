// Package telemetry times turns, decisions and actions, for Prometheus and for an OpenTelemetry
// collector. It records ids, tool names and outcomes, and never content.
package telemetry

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/trace"
)

// Kind is what a span times.
type Kind string

// The kinds of span.
const (
	Turn     Kind = "turn"
	Decision Kind = "decision"
	Action   Kind = "action"
)

// Recorder takes spans. A nil one does nothing, and either part may be nil.
type Recorder struct {
	Metrics *Metrics
	Traces  *Traces
}

// Subject says whose work a span is. All the spans of one turn share a trace, across waits and replicas.
type Subject struct{ Turn, Coworker, Tool string }

// Span is a piece of work under way. A nil one does nothing.
type Span struct {
	metrics *Metrics
	kind    Kind
	start   time.Time
	traced  trace.Span
}

// Start begins a span, below the one in ctx if that is of the same turn.
func (r *Recorder) Start(ctx context.Context, kind Kind, of Subject) (context.Context, *Span) {
	if r == nil {
		return ctx, nil
	}
	s := &Span{metrics: r.Metrics, kind: kind, start: time.Now()}
	if r.Traces != nil {
		ctx, s.traced = r.Traces.start(ctx, kind, of)
	}
	return ctx, s
}

// End records the span. Its outcome is one of a few fixed words, since each makes a series.
func (s *Span) End(outcome string, failed bool) {
	if s == nil {
		return
	}
	if s.metrics != nil {
		s.metrics.seconds[s.kind].WithLabelValues(outcome).Observe(time.Since(s.start).Seconds())
	}
	if s.traced != nil {
		end(s.traced, outcome, failed)
	}
}
