package telemetry

import (
	"context"
	"crypto/sha256"
	"log/slog"
	"net/http"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

const (
	maxWaiting = 8192
	sendEvery  = 2 * time.Second
	// retryFor is how long one batch of spans waits for a collector that is busy or away.
	retryFor    = 10 * time.Minute
	sendTimeout = 5 * time.Second
)

// Collector says where traces go.
type Collector struct {
	URL, Service string
	Headers      map[string]string
	// Client should dial through the address guard.
	Client *http.Client
}

// Traces posts spans to a collector as OTLP over HTTP, in JSON. It never holds work up.
type Traces struct{ provider *sdk.TracerProvider }

// NewTraces sends spans until Close is called.
func NewTraces(ctx context.Context, to Collector) (*Traces, error) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		slog.Warn("the collector does not take traces", "error", err)
	}))
	client := *to.Client
	client.Timeout = sendTimeout
	exporter, err := otlptracehttp.New(ctx,
		otlptracehttp.WithEndpointURL(to.URL),
		otlptracehttp.WithHeaders(to.Headers),
		otlptracehttp.WithHTTPClient(&client),
		otlptracehttp.WithEncoding(otlptracehttp.EncodingJSON),
		otlptracehttp.WithRetry(otlptracehttp.RetryConfig{
			Enabled: true, InitialInterval: time.Second, MaxInterval: time.Minute, MaxElapsedTime: retryFor,
		}),
	)
	if err != nil {
		return nil, err
	}
	return &Traces{sdk.NewTracerProvider(
		sdk.WithResource(resource.NewSchemaless(attribute.String("service.name", to.Service))),
		sdk.WithBatcher(exporter,
			sdk.WithMaxQueueSize(maxWaiting), sdk.WithBatchTimeout(sendEvery), sdk.WithExportTimeout(retryFor)),
	)}, nil
}

// Close sends the spans that wait, for a few seconds at most.
func (t *Traces) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), sendTimeout)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		otel.Handle(err)
	}
}

// parentKey keeps a span from the libraries that look for one in a context. They would add spans with addresses in
// them.
type parentKey struct{}

func (t *Traces) start(ctx context.Context, kind Kind, of Subject) (context.Context, trace.Span) {
	var id trace.TraceID
	if of.Turn != "" {
		sum := sha256.Sum256([]byte(of.Turn))
		copy(id[:], sum[:])
	}
	parent, _ := ctx.Value(parentKey{}).(trace.SpanContext)
	if parent.TraceID() != id {
		parent = trace.SpanContext{}.WithTraceID(id)
	}
	_, span := t.provider.Tracer("openbot").Start(trace.ContextWithSpanContext(ctx, parent), string(kind))
	label(span, "openbot.run", of.Turn)
	label(span, "openbot.bot", of.Coworker)
	label(span, "openbot.tool", of.Tool)
	return context.WithValue(ctx, parentKey{}, span.SpanContext()), span
}

func end(span trace.Span, outcome string, failed bool) {
	label(span, "openbot.outcome", outcome)
	if failed {
		span.SetStatus(codes.Error, "")
	}
	span.End()
}

func label(span trace.Span, name, value string) {
	if value != "" {
		span.SetAttributes(attribute.String(name, value))
	}
}
