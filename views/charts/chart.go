// Package charts draws the charts that coworkers show, as SVG with their numbers in a table.
package charts

import (
	"fmt"
	"slices"

	"openbot/gateway/tools/components"
	"openbot/views"
	"openbot/views/charts/plot"
)

// The room for an axis's labels, in characters, on a phone and where there is more.
const narrowRoom, wideRoom = 48, 76

// Chart is series of values over shared labels.
type Chart struct {
	components.Lines
	kind string // "Bar", "Line" or "Area"
	axis plot.Axis
}

// New makes a chart of the kind "Bar", "Line" or "Area".
func New(kind string, lines components.Lines) Chart {
	var all []float64
	for _, series := range lines.Series {
		all = append(all, series.Values...)
	}
	return Chart{lines, kind, plot.NewAxis(all, kind == "Line")}
}

func barsAsChart(bars components.Bars) Chart {
	lines := components.Lines{
		Heading: bars.Heading, Series: []components.Series{{Name: "Value", Values: valuesOf(bars.Points)}},
	}
	for _, point := range bars.Points {
		lines.Labels = append(lines.Labels, point.Label)
	}
	return New("Bar", lines)
}

func valuesOf(points []components.Point) (values []float64) {
	for _, point := range points {
		values = append(values, point.Value)
	}
	return values
}

// upright reports whether every label fits whole beneath a column, even on a phone. Otherwise bars lie down.
func (c Chart) upright() bool {
	return len(c.Labels) <= 12 &&
		slices.EqualFunc(plot.Labels(c.Labels, narrowRoom), c.Labels, func(l plot.Label, text string) bool {
			return l.Text == text
		})
}

func (c Chart) x(i int) string { return plot.Percent(plot.Slot(i, len(c.Labels))) }

func (c Chart) y(value float64) string { return plot.Percent(1 - c.axis.At(value)) }

func (c Chart) summary() string {
	text := fmt.Sprintf("%s chart of %s.", c.kind, views.Plural(len(c.Labels), "point"))
	for _, series := range c.Series {
		text += fmt.Sprintf(" %s: lowest %s, highest %s.", series.Name, plot.Exact(slices.Min(series.Values)),
			plot.Exact(slices.Max(series.Values)))
	}
	return text + " The numbers follow as a table."
}

func seriesClass(i int) string { return fmt.Sprint("series-", i+1) }
