package config

import (
	"errors"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Operations are the settings of logs, metrics, traces and limits.
type Operations struct {
	LogFormat         string `env:"OPENBOT_LOG_FORMAT" default:"auto" help:"json, text, or auto: text on a terminal and JSON elsewhere."`
	MetricsToken      string `env:"OPENBOT_METRICS_TOKEN" help:"The bearer token for /metrics, which is served only if this is set."`
	OtlpEndpoint      string `env:"OTEL_EXPORTER_OTLP_ENDPOINT" help:"An OpenTelemetry collector's HTTP address, such as http://localhost:4318, for traces."`
	OtlpHeaders       string `env:"OTEL_EXPORTER_OTLP_HEADERS" help:"Headers for it, as name=value with commas."`
	ServiceName       string `env:"OTEL_SERVICE_NAME" default:"openbot" help:"The service's name in traces."`
	MessagesPerMinute uint16 `env:"OPENBOT_MESSAGES_PER_MINUTE" default:"120" help:"How many messages one person may send; 0 is any number."`
	DiskReserveBytes  uint64 `env:"OPENBOT_DISK_RESERVE_BYTES" default:"268435456" help:"The free space below which no new work is taken."`
}

func (o Operations) check() error {
	switch {
	case o.LogFormat != "auto" && o.LogFormat != "json" && o.LogFormat != "text":
		return errors.New("OPENBOT_LOG_FORMAT must be auto, json or text")
	case o.MetricsToken != "" && len(o.MetricsToken) < 16:
		return errors.New("OPENBOT_METRICS_TOKEN must have at least 16 characters")
	}
	_, err := o.TraceHeaders()
	return err
}

// TraceHeaders parses OtlpHeaders.
func (o Operations) TraceHeaders() (map[string]string, error) {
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
