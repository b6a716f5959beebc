package views

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/tools/components"
	"openbot/views/charts/plot"
)

// showing is where a component is drawn.
type showing struct {
	// source serves what is not in the page: a table's CSV, a report's data, a custom component's document.
	source string
	// sample is set in a gallery. In a channel, the others are the person's answer to a question.
	sample                 bool
	Decision, Note, Choice string
}

// componentOf draws a call that showed a component, and is nil for any other.
func componentOf(item db.Item) templ.Component {
	if item.Status != channels.Done {
		return nil
	}
	at := showing{source: "/shown/" + item.ID}
	if components.IsCustom(item.Tool) {
		return customFrame(at.source, strings.TrimPrefix(item.Text, "Showed "))
	}
	args, err := components.Parse(item.Tool, item.Args)
	if err != nil || json.Unmarshal([]byte(item.Result), &at) != nil {
		return nil
	}
	return shown(args, at)
}

// sampleOf draws a component with its sample arguments.
func sampleOf(c *components.Component) templ.Component {
	source := galleryPath + "/" + c.Name + "/sample"
	if c.Custom() {
		return customFrame(source, c.Title())
	}
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		args, err := components.Parse(c.Name, c.Live.SampleArguments)
		if err != nil {
			return err
		}
		return shown(args, showing{source: source, sample: true}).Render(ctx, w)
	})
}

const galleryPath = "/settings/components-gallery"

var toneClasses = map[components.Tone]string{"positive": "good", "caution": "warn", "negative": "bad"}

// The room for an axis's labels, in characters, on a phone and where there is more.
const narrowRoom, wideRoom = 48, 76

// chart is series of values over shared labels.
type chart struct {
	components.Lines
	kind string // "Bar", "Line" or "Area"
	axis plot.Axis
}

func newChart(kind string, lines components.Lines) chart {
	var all []float64
	for _, series := range lines.Series {
		all = append(all, series.Values...)
	}
	return chart{lines, kind, plot.NewAxis(all, kind == "Line")}
}

func barsAsChart(bars components.Bars) chart {
	lines := components.Lines{Heading: bars.Heading, Series: []components.Series{{Name: "Value", Values: valuesOf(bars.Points)}}}
	for _, point := range bars.Points {
		lines.Labels = append(lines.Labels, point.Label)
	}
	return newChart("Bar", lines)
}

func valuesOf(points []components.Point) (values []float64) {
	for _, point := range points {
		values = append(values, point.Value)
	}
	return values
}

// upright reports whether every label fits whole beneath a column, even on a phone. Otherwise bars lie down.
func (c chart) upright() bool {
	return len(c.Labels) <= 12 && slices.EqualFunc(plot.Labels(c.Labels, narrowRoom), c.Labels, func(l plot.Label, text string) bool { return l.Text == text })
}

func (c chart) x(i int) string { return plot.Percent(plot.Slot(i, len(c.Labels))) }

func (c chart) y(value float64) string { return plot.Percent(1 - c.axis.At(value)) }

func (c chart) summary() string {
	text := fmt.Sprintf("%s chart of %s.", c.kind, Plural(len(c.Labels), "point"))
	for _, series := range c.Series {
		text += fmt.Sprintf(" %s: lowest %s, highest %s.", series.Name, plot.Exact(slices.Min(series.Values)), plot.Exact(slices.Max(series.Values)))
	}
	return text + " The numbers follow as a table."
}

func seriesClass(i int) string { return fmt.Sprint("series-", i+1) }

func activityBars(activity components.Activity) (points []components.Point) {
	for _, row := range activity.Rows {
		points = append(points, components.Point{Label: row.Coworker, Value: float64(row.Actions)})
	}
	return points
}

// columnStyle is how a table's column is written. It is numeric if it has numbers, and no text but blanks.
type columnStyle struct {
	numeric  bool
	decimals int
	// values are what the column's cells sort by.
	values []float64
}

func columnStyles(table components.Table) []columnStyle {
	styles := make([]columnStyle, len(table.Columns))
	for i := range styles {
		for _, row := range table.Rows {
			if !row[i].Number && row[i].Text != "" {
				styles[i] = columnStyle{}
				break
			}
			_, fraction, _ := strings.Cut(row[i].Text, ".")
			styles[i] = columnStyle{numeric: styles[i].numeric || row[i].Number, decimals: max(styles[i].decimals, len(fraction))}
		}
		styles[i].values = table.SortValues(i)
	}
	return styles
}

// text lines amounts up on their points. A column of whole numbers stays as written, since they may be years or ids.
func (s columnStyle) text(cell components.Cell) string {
	if !cell.Number || s.decimals == 0 || s.decimals > 4 || len(cell.Text) > 30 || strings.ContainsAny(cell.Text, "eE") {
		return cell.Text
	}
	whole, fraction, _ := strings.Cut(cell.Text, ".")
	return plot.Grouped(whole) + "." + (fraction + "0000")[:s.decimals]
}

func doneCount(list components.Checklist) (done int) {
	for _, item := range list.Items {
		if item.Done {
			done++
		}
	}
	return done
}
