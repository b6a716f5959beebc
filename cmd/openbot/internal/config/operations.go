package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"sync/atomic"

	"golang.org/x/net/http/httpguts"

	"openbot/gateway/ops/telemetry"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
	"openbot/handlers"
	"openbot/views"
)

type operationSettings struct {
	LogFormat         string `env:"OPENBOT_LOG_FORMAT" default:"auto" help:"json, text, or auto: text on a terminal and JSON elsewhere."`
	MetricsToken      string `env:"OPENBOT_METRICS_TOKEN" help:"The bearer token for /metrics, which is served only if this is set."`
	OtlpEndpoint      string `env:"OTEL_EXPORTER_OTLP_ENDPOINT" help:"An OpenTelemetry collector's HTTP address, such as http://localhost:4318, for traces."`
	OtlpHeaders       string `env:"OTEL_EXPORTER_OTLP_HEADERS" help:"Headers for it, as name=value with commas."`
	ServiceName       string `env:"OTEL_SERVICE_NAME" default:"openbot" help:"The service's name in traces."`
	MessagesPerMinute uint16 `env:"OPENBOT_MESSAGES_PER_MINUTE" default:"120" help:"How many messages one person may send; 0 is any number."`
	DiskReserveBytes  uint64 `env:"OPENBOT_DISK_RESERVE_BYTES" default:"268435456" help:"The free space below which no new work is taken."`
}

func (o operationSettings) check() error {
	switch {
	case o.LogFormat != "auto" && o.LogFormat != "json" && o.LogFormat != "text":
		return errors.New("OPENBOT_LOG_FORMAT must be auto, json or text")
	case o.MetricsToken != "" && len(o.MetricsToken) < 16:
		return errors.New("OPENBOT_METRICS_TOKEN must have at least 16 characters")
	}
	_, err := o.headers()
	return err
}

func (o operationSettings) headers() (map[string]string, error) {
	header := map[string]string{}
	for pair := range strings.FieldsFuncSeq(o.OtlpHeaders, func(r rune) bool { return r == ',' }) {
		name, encoded, paired := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		value, err := url.PathUnescape(strings.TrimSpace(encoded))
		if !paired || err != nil || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, errors.New("OTEL_EXPORTER_OTLP_HEADERS must be name=value pairs, with commas between them")
		}
		header[name] = value
	}
	return header, nil
}

// logSecrets is the vault, once it is open.
var logSecrets atomic.Pointer[vault.Vault]

// logger takes from each line the vault's secrets, whatever looks like one, and addresses' users and queries.
func (o operationSettings) logger() *slog.Logger {
	options := &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); kind != slog.KindString && kind != slog.KindAny {
			return attr
		}
		text := attr.Value.String()
		if secrets := logSecrets.Load(); secrets != nil {
			text = secrets.Scrub(text)
		}
		return slog.String(attr.Key, policy.RedactText(text))
	}}
	info, err := os.Stderr.Stat()
	if terminal := err == nil && info.Mode()&os.ModeCharDevice != 0; o.LogFormat == "text" || o.LogFormat == "auto" && terminal {
		return slog.New(slog.NewTextHandler(os.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, options))
}

func (a *app) wireTelemetry(ctx context.Context) error {
	logSecrets.Store(a.core.Vault)
	var recorder telemetry.Recorder
	o := a.Operations
	if o.MetricsToken != "" {
		recorder.Metrics = telemetry.NewMetrics()
		a.groups = append(a.groups, handlers.Metrics{Token: o.MetricsToken, Metrics: recorder.Metrics, Store: a.storage.Store, Disk: a.disk()})
	}
	if o.OtlpEndpoint != "" {
		header, err := o.headers()
		if err != nil {
			return err
		}
		address := strings.TrimSuffix(strings.TrimRight(o.OtlpEndpoint, "/"), "/v1/traces") + "/v1/traces"
		collector := telemetry.Collector{URL: address, Service: o.ServiceName, Headers: header, Client: a.guard.ProviderClient()}
		if recorder.Traces, err = telemetry.NewTraces(ctx, collector); err != nil {
			return err
		}
		a.closers = append(a.closers, recorder.Traces.Close)
	}
	if recorder != (telemetry.Recorder{}) {
		a.core.Telemetry = &recorder
	}
	return nil
}

func (a *app) disk() handlers.Disk {
	limits := views.DiskLimits{Reserve: a.core.Disk.Bytes, Workspace: int64(a.Computers.QuotaBytes), Profile: int64(a.Computers.ProfileBytes),
		PictureDays: cmp.Or(int(a.Rules.PictureDays), 30)}
	if days := a.Rules.RetentionDays; days != nil {
		limits.RetentionDays, limits.PictureDays = int(*days), min(limits.PictureDays, int(*days))
	}
	return handlers.Disk{Reserve: a.core.Disk, Limits: limits}
}
