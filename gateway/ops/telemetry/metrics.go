package telemetry

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const namespace = "openbot"

// Metrics holds a histogram of seconds for each kind of span, by outcome.
type Metrics struct {
	registry *prometheus.Registry
	seconds  map[Kind]*prometheus.HistogramVec
}

// NewMetrics returns metrics that have observed nothing.
func NewMetrics() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), seconds: map[Kind]*prometheus.HistogramVec{}}
	for _, kind := range []Kind{Turn, Decision, Action} {
		m.seconds[kind] = promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{
			Namespace: namespace,
			Name:      string(kind) + "_seconds",
			Help:      "How long each " + string(kind) + " took.",
			Buckets:   []float64{0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600},
		}, []string{"outcome"})
	}
	return m
}

// Gauge is a figure that is read at each scrape.
type Gauge struct {
	Name, Help string
	Value      int64
}

// Serve answers a scrape with the histograms and the gauges.
func (m *Metrics) Serve(w http.ResponseWriter, r *http.Request, gauges ...Gauge) {
	now := prometheus.NewRegistry()
	for _, gauge := range gauges {
		options := prometheus.GaugeOpts{Namespace: namespace, Name: gauge.Name, Help: gauge.Help}
		promauto.With(now).NewGauge(options).Set(float64(gauge.Value))
	}
	handler := promhttp.HandlerFor(prometheus.Gatherers{m.registry, now},
		promhttp.HandlerOpts{DisableCompression: true})
	handler.ServeHTTP(w, r)
}
