package chat

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/a-h/templ"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/tools/components"
	"openbot/views"
	"openbot/views/charts/plot"
)

// placement is where a component is drawn.
type placement struct {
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
	at := placement{source: "/shown/" + item.ID}
	if components.IsCustom(item.Tool) {
		return customFrame(at.source, strings.TrimPrefix(item.Text, "Showed "))
	}
	args, err := components.Parse(item.Tool, item.Args)
	if err != nil || json.Unmarshal([]byte(item.Result), &at) != nil {
		return nil
	}
	return shown(args, at)
}

// ComponentSample draws a component with its sample arguments.
func ComponentSample(c *components.Component) templ.Component {
	source := views.GalleryPath + "/" + c.Name + "/sample"
	if c.Custom() {
		return customFrame(source, c.Title())
	}
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		args, err := components.Parse(c.Name, c.Live.SampleArguments)
		if err != nil {
			return err
		}
		return shown(args, placement{source: source, sample: true}).Render(ctx, w)
	})
}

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
			styles[i] = columnStyle{numeric: styles[i].numeric ||
				row[i].Number, decimals: max(styles[i].decimals, len(fraction))}
		}
		styles[i].values = table.SortValues(i)
	}
	return styles
}

// text lines amounts up on their points. A column of whole numbers stays as written, since they may be years or ids.
func (s columnStyle) text(cell components.Cell) string {
	if !cell.Number || s.decimals == 0 || s.decimals > 4 || len(cell.Text) > 30 ||
		strings.ContainsAny(cell.Text, "eE") {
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
