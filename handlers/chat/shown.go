package chat

import (
	"cmp"
	"encoding/json"
	"strings"
	"unicode"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/tools/components"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/chat"
)

// Shown serves what a component in a channel fetches.
type Shown struct {
	Store      *db.Store
	Components *components.Service
}

// Routes registers the group.
func (h Shown) Routes(r *handlers.Router) {
	r.SignedIn.GET("/shown/:item", h.shown)
}

// shown serves the part of a component that is not in the channel's page, to the person whom it was shown to.
func (h Shown) shown(c echo.Context) error {
	item, err := h.Store.ComponentItemGet(ctx(c), db.ComponentItemGetParams{
		ID: c.Param("item"), PersonID: person(c).ID,
	})
	if err != nil {
		return err
	}
	if components.IsCustom(item.Tool) {
		return h.custom(c, item)
	}
	args, _ := components.Parse(item.Tool, item.Args) // any other call has nothing to fetch
	if report, ok := args.(components.Report); ok {
		return h.report(c, item, report)
	}
	return DownloadTable(c, args)
}

// DownloadTable answers with a table component as a CSV file.
func DownloadTable(c echo.Context, args components.Args) error {
	table, ok := args.(components.Table)
	if !ok {
		return echo.ErrNotFound
	}
	words := strings.FieldsFunc(table.Title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	name := cmp.Or(db.Text(strings.Join(words, "-"), 60), "table") + ".csv"
	c.Response().Header().Set("Content-Type", "text/csv; charset=utf-8")
	handlers.AsAttachment(c, name)
	return table.WriteCSV(c.Response())
}

func (h Shown) report(c echo.Context, item db.Item, report components.Report) error {
	data, err := h.Components.Fetch(ctx(c), person(c), item, report.Function(), components.Params{Days: report.Days})
	whose := "For you, as of now"
	if views.IsAdmin(ctx(c)) {
		whose = "For everybody, as of now"
	}
	body := pages.ReportData(data, whose)
	status, problem := handlers.Explain(c, err)
	if err != nil {
		body = views.Problem(problem)
	}
	if handlers.IsHTMX(c) {
		return handlers.RenderFragment(c, status, body)
	}
	return handlers.RenderPage(c, status, views.Page{Title: "Report", Narrow: true}, body)
}

func (h Shown) custom(c echo.Context, item db.Item) error {
	var result struct{ Revision int32 }
	var params components.Params
	_ = json.Unmarshal([]byte(item.Result), &result) // with no revision, none is found
	_ = json.Unmarshal([]byte(item.Args), &params)   // most components have neither days nor limit
	d, err := h.Components.Revision(ctx(c), item.Tool, result.Revision)
	input := pages.SandboxInput{
		Args: json.RawMessage(cmp.Or(strings.TrimSpace(item.Args), "{}")), Data: map[string]any{},
	}
	for _, function := range d.Calls() {
		data, failure := h.Components.Fetch(ctx(c), person(c), item, function, params)
		if failure == nil {
			input.Data[function] = data
		} else if fault.CodeOf(failure) != fault.Forbidden {
			err = failure
		}
	}
	return sandbox(c, d, input, err)
}

// sandboxPolicy gives the document an origin of its own and nothing to load. The component's frame inherits it.
const sandboxPolicy = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; style-src " +
	"'unsafe-inline'; img-src data:; font-src data:; " +
	"form-action 'none'; base-uri 'none'; frame-ancestors 'self'"

// sandbox answers with the document of a custom component or, in its place, with the problem.
func sandbox(c echo.Context, d components.Definition, input pages.SandboxInput, problem error) error {
	status, message := handlers.Explain(c, problem)
	if problem != nil {
		d = pages.SandboxProblem(message)
		input = pages.SandboxInput{}
	}
	header := c.Response().Header()
	header.Set("Content-Security-Policy", sandboxPolicy)
	// These cover what that policy does not: WebRTC, preconnects and look-ups of names.
	// Chromium 156 ends the whole tab if a component tries WebRTC from a nested frame.
	header.Set("Connection-Allowlist", "()")
	header.Set("X-DNS-Prefetch-Control", "off")
	header.Set("Referrer-Policy", "no-referrer")
	return handlers.RenderFragment(c, status, pages.Sandbox(d, input))
}

// SandboxSample runs a definition on its sample arguments and on made-up data.
func SandboxSample(c echo.Context, d components.Definition, err error) error {
	input := pages.SandboxInput{Data: map[string]any{}}
	if err == nil {
		input.Args, err = d.Sample()
	}
	for _, function := range d.Calls() {
		input.Data[function] = components.Sample(function)
	}
	return sandbox(c, d, input, err)
}
