package components

import (
	"context"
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
	name, title, description, sample string

	tool   func(*Service) *gateway.Tool
	decode func([]byte) (Args, error)
}

var gallery = []entry{
	drawn[Bars]("showBarChart", "Bar chart", "a bar chart", "Show a bar chart, to compare amounts.",
		`{"title":"Revenue by region","caption":"Third quarter, in euros","points":[{"label":"Nordics","value":482000},{"label":"Benelux","value":371500},{"label":"Iberia","value":264000},{"label":"Alps","value":198200},{"label":"Baltics","value":87400}]}`),
	drawn[Lines]("showLineChart", "Line chart", "a line chart", "Show a line chart, for change over time. One value per label in each series.",
		`{"title":"Tickets per week","caption":"Support, last eight weeks","labels":["W31","W32","W33","W34","W35","W36","W37","W38"],"series":[{"name":"Opened","values":[142,168,155,191,176,163,149,131]},{"name":"Resolved","values":[98,121,140,152,181,188,172,169]}]}`),
	drawn[Areas]("showAreaChart", "Area chart", "an area chart", "Show an area chart, for volumes over time. One value per label in each series.",
		`{"title":"Storage in use","caption":"Gigabytes","labels":["Apr","May","Jun","Jul","Aug","Sep"],"series":[{"name":"Documents","values":[310,365,402,488,530,612]},{"name":"Recordings","values":[90,140,128,205,260,284]}]}`),
	drawn[Pie]("showPieChart", "Pie chart", "a pie chart", "Show up to 10 parts of a whole.",
		`{"title":"Spending by team","caption":"September, in euros","points":[{"label":"Engineering","value":54200},{"label":"Sales","value":31800},{"label":"Support","value":18400},{"label":"Finance","value":9100}]}`),
	drawn[Progress]("showProgress", "Progress", "progress", "Show values against their targets.",
		`{"title":"Goals for the quarter","points":[{"label":"New customers","value":38,"target":50},{"label":"Renewals","value":126,"target":120},{"label":"Case studies","value":2,"target":6}]}`),
	drawn[Metrics]("showMetrics", "Metrics", "metrics", "Show up to 6 headline figures.",
		`{"title":"This month","caption":"Against August","metrics":[{"label":"Revenue","value":"€1.40M","change":"+8.2%","changeTone":"positive"},{"label":"Orders","value":"3,912","change":"+140"},{"label":"Refunds","value":"2.9%","change":"+0.6 points","changeTone":"negative"}]}`),
	drawn[Table]("showTable", "Table", "a table", "Show a table that the person can sort and download.",
		`{"title":"Open invoices","columns":["Customer","Due","Days late","Amount"],"rows":[["Northwind","2026-09-02",28,12400.5],["Contoso","2026-09-18",12,860],["Fabrikam","2026-09-27",3,3275.25],["Tailspin","2026-09-30",0,19000]]}`),
	drawn[Record]("showRecord", "Record", "a record", "Show one thing, such as an order, as labelled fields.",
		`{"title":"Order 10482","subtitle":"Northwind Traders","status":"Shipped","statusTone":"positive","fields":[{"label":"Items","value":"2 desk lamps"},{"label":"Total","value":"€98.00"},{"label":"Arrives","value":"Thursday 8 October"}]}`),
	drawn[Checklist]("showChecklist", "Checklist", "a checklist", "Show what is done and what is not.",
		`{"title":"Closing the month","items":[{"text":"Reconcile the bank accounts","done":true},{"text":"Book the accruals","done":true},{"text":"Approve expenses","done":false,"note":"Three claims have no receipt."}]}`),
	drawn[Notice]("showNotice", "Notice", "a notice", "Set an important message apart.",
		`{"title":"Two contracts end this month","body":"Neither renews by itself.","tone":"caution","points":["Office cleaning, on the 14th","Parcel service, on the 30th"]}`),
	drawn[Quote]("showQuote", "Quote", "a quotation", "Show a quotation and its source.",
		`{"quote":"Claims are paid with the next salary if they are approved by the 20th.","attribution":"Expense policy","context":"Section 4, Payment"}`),
	drawn[Report]("showActivityReport", "Activity report", "an activity report", "Show what coworkers did or were refused. You do not get the data.",
		`{"report":"activity","days":7}`),
	asked("askApproval", "Approval", "Ask the person to approve or decline something, and wait.", (*Service).askApproval,
		`{"title":"Refund order 10482?","summary":"The lamps arrived broken, and the customer sent pictures.","details":[{"label":"Amount","value":"€98.00"},{"label":"To","value":"The card that paid"}],"approveLabel":"Refund"}`),
	asked("askChoice", "Choice", "Ask the person to pick one option, and wait.", (*Service).askChoice,
		`{"title":"How should it be shipped?","options":[{"id":"standard","label":"Standard","description":"Four days, free"},{"id":"express","label":"Express","description":"Tomorrow, €14"}]}`),
}

func place(name string) int {
	return slices.IndexFunc(gallery, func(e entry) bool { return e.name == name })
}

func drawn[A Args](name, title, what, description, sample string) entry {
	return define(entry{name: name, title: title, description: description, sample: sample}, true,
		func(s *Service, ctx context.Context, call *gateway.Call, args A) (calls.Fields, error) {
			return s.show(ctx, call, what, args)
		})
}

type runner[A Args] = func(*Service, context.Context, *gateway.Call, A) (calls.Fields, error)

func asked[A Args](name, title, description string, run runner[A], sample string) entry {
	return define(entry{name: name, title: title, description: description, sample: sample}, false, run)
}

func define[A Args](e entry, isDrawn bool, run runner[A]) entry {
	e.tool = func(s *Service) *gateway.Tool {
		tool := gateway.NewTool(toolname.Name(e.name), e.description, func(ctx context.Context, call *gateway.Call, args A) (calls.Fields, error) {
			return run(s, ctx, call, args)
		})
		tool.Events, tool.Drawn = trail(e.name), isDrawn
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
	at := place(name)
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
