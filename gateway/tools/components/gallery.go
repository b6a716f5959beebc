package components

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
)

// entry is a component that ships with the product.
type entry struct {
	name               toolname.Name
	title, description string

	tool   func(*Service) *gateway.Tool
	decode func([]byte) (Args, error)
}

var gallery = []entry{
	drawn[Bars]("showBarChart", "Bar chart", "a bar chart", "Show a bar chart, to compare amounts."),
	drawn[Lines]("showLineChart", "Line chart", "a line chart",
		"Show a line chart, for change over time. One value per label in each series."),
	drawn[Areas]("showAreaChart", "Area chart", "an area chart",
		"Show an area chart, for volumes over time. One value per label in each series."),
	drawn[Pie]("showPieChart", "Pie chart", "a pie chart", "Show up to 10 parts of a whole."),
	drawn[Progress]("showProgress", "Progress", "progress", "Show values against their targets."),
	drawn[Metrics]("showMetrics", "Metrics", "metrics", "Show up to 6 headline figures."),
	drawn[Table]("showTable", "Table", "a table", "Show a table that the person can sort and download."),
	drawn[Record]("showRecord", "Record", "a record", "Show one thing, such as an order, as labelled fields."),
	drawn[Checklist]("showChecklist", "Checklist", "a checklist", "Show what is done and what is not."),
	drawn[Notice]("showNotice", "Notice", "a notice", "Set an important message apart."),
	drawn[Quote]("showQuote", "Quote", "a quotation", "Show a quotation and its source."),
	drawn[Report]("showActivityReport", "Activity report", "an activity report",
		"Show what coworkers did or were refused. You do not get the data."),
	asked("askApproval", "Approval", "Ask the person to approve or decline something, and wait.",
		(*Service).askApproval),
	asked("askChoice", "Choice", "Ask the person to pick one option, and wait.", (*Service).askChoice),
}

//go:embed samples.json
var samplesJSON []byte

// sampleArguments returns the arguments with which a gallery component is previewed, on one line.
func sampleArguments(name string) string {
	var samples map[string]json.RawMessage
	var line bytes.Buffer
	_ = json.Unmarshal(samplesJSON, &samples) // the tests parse every sample
	_ = json.Compact(&line, samples[name])
	return line.String()
}

func galleryIndex(name string) int {
	return slices.IndexFunc(gallery, func(e entry) bool { return e.name == toolname.Name(name) })
}

func drawn[A Args](name toolname.Name, title, what, description string) entry {
	return define(entry{name: name, title: title, description: description}, true,
		func(s *Service, ctx context.Context, call *gateway.Call, args A) (calls.Fields, error) {
			return s.show(ctx, call, what, args)
		})
}

type runner[A Args] = func(*Service, context.Context, *gateway.Call, A) (calls.Fields, error)

func asked[A Args](name toolname.Name, title, description string, run runner[A]) entry {
	return define(entry{name: name, title: title, description: description}, false, run)
}

func define[A Args](e entry, isDrawn bool, run runner[A]) entry {
	e.tool = func(s *Service) *gateway.Tool {
		tool := gateway.NewTool(e.name, e.description,
			func(ctx context.Context, call *gateway.Call, args A) (calls.Fields, error) {
				return run(s, ctx, call, args)
			})
		tool.Events = auditEvents(string(e.name))
		tool.Drawn = isDrawn
		return tool
	}
	e.decode = func(encoded []byte) (Args, error) {
		var args A
		err := json.Unmarshal(encoded, &args)
		return args, err
	}
	return e
}

// Parse returns the arguments of a call of a gallery component, as one of this package's types.
func Parse(name, arguments string) (Args, error) {
	at := galleryIndex(name)
	if at < 0 {
		return nil, errors.New("not a component of the gallery")
	}
	// As the gateway read them: a repeated name keeps only its last value, and null is absent.
	var fields map[string]json.RawMessage
	if err := json.NewDecoder(strings.NewReader(arguments)).Decode(&fields); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	args, err := gallery[at].decode(encoded)
	if err != nil {
		return nil, err
	}
	return args, args.check()
}
