package telemetry

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"
)

type postedSpan struct{ Name, TraceID, SpanID, ParentSpanID string }

// collect returns a recorder, and a function that sends its spans and returns those of the last request.
// The collector answers with the statuses in turn.
func collect(t *testing.T, statuses ...int) (*Recorder, func() []postedSpan) {
	answers := make(chan int, len(statuses))
	posts := make(chan []postedSpan, len(statuses))
	for _, status := range statuses {
		answers <- status
	}
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct {
			ResourceSpans []struct {
				ScopeSpans []struct{ Spans []postedSpan }
			}
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
		posts <- body.ResourceSpans[0].ScopeSpans[0].Spans
		w.WriteHeader(<-answers)
	}))
	t.Cleanup(collector.Close)
	traces, err := NewTraces(t.Context(), Collector{URL: collector.URL, Client: collector.Client()})
	require.NoError(t, err)
	t.Cleanup(traces.Close)
	return &Recorder{Traces: traces}, func() (last []postedSpan) {
		_ = traces.provider.ForceFlush(t.Context()) // It fails where the collector refuses.
		for len(posts) > 0 {
			last = <-posts
		}
		return last
	}
}

func TestSpansWaitForABusyCollectorButNotForOneThatRefuses(t *testing.T) {
	recorder, sent := collect(t, http.StatusServiceUnavailable, http.StatusOK, http.StatusBadRequest, http.StatusOK)
	for _, kind := range []Kind{Turn, Decision, Action} {
		_, span := recorder.Start(t.Context(), kind, Subject{})
		span.End("done", false)
		spans := sent()
		require.Len(t, spans, 1)
		assert.EqualValues(t, kind, spans[0].Name)
	}
}

func TestATurnIsOneTraceAcrossItsStretchesOfWork(t *testing.T) {
	recorder, sent := collect(t, http.StatusOK)
	ctx, first := recorder.Start(t.Context(), Turn, Subject{Turn: "a"})
	assert.False(t, trace.SpanContextFromContext(ctx).IsValid(), "no library can add to the trace")
	_, step := recorder.Start(ctx, Action, Subject{Turn: "a"})
	_, resumed := recorder.Start(t.Context(), Turn, Subject{Turn: "a"})
	_, other := recorder.Start(ctx, Turn, Subject{Turn: "b"})
	for _, span := range []*Span{first, step, resumed, other} {
		span.End("done", false)
	}

	spans := sent()
	require.Len(t, spans, 4)
	assert.Equal(t, spans[0].SpanID, spans[1].ParentSpanID)
	assert.Equal(t, spans[0].TraceID, spans[2].TraceID)
	assert.NotEqual(t, spans[0].TraceID, spans[3].TraceID)
	assert.Empty(t, spans[2].ParentSpanID+spans[3].ParentSpanID)
}
