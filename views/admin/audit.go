package admin

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/views"
)

// AuditLog is all that the audit page shows.
type AuditLog struct {
	// Form holds the filters as they were sent, and Problem says why they were not accepted.
	Form    url.Values
	Problem string
	// Filter is what they were read as, and Zone the time zone of From and To.
	Filter audit.Filter
	Zone   string
	Names  []db.AuditNamesRow
	Page   audit.Page
	Chart  audit.Chart
	Proof  audit.Proof
}

// Live reports whether new rows could belong on this page.
func (t AuditLog) Live() bool { return t.Problem == "" && !t.has("cursor", "to") }

func (t AuditLog) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return t.Form.Get(name) != "" })
}

// The filters that are folded away until one is used, and those that only a link can set.
var (
	auditMoreFilters   = []string{"host", "rule", "eventType", "from", "to"}
	auditLinkedFilters = []string{"run", "thread", "targetType", "targetId"}
)

func (t AuditLog) filtered() bool {
	return t.has("q", "bot", "actorUserId", "outcome", "hours") || t.has(auditMoreFilters...) ||
		t.has(auditLinkedFilters...)
}

// link returns path with the page's filters, from its first page, and one parameter changed.
func (t AuditLog) link(path, name, value string) string {
	form := maps.Clone(t.Form)
	form.Del("cursor")
	form.Set(name, value)
	maps.DeleteFunc(form, func(_ string, values []string) bool { return values[0] == "" })
	if len(form) == 0 {
		return path
	}
	return path + "?" + form.Encode()
}

func (t AuditLog) with(name, value string) string { return t.link("/admin/audit", name, value) }

func (t AuditLog) name(kind, id string) string {
	if i := slices.IndexFunc(t.Names, func(n db.AuditNamesRow) bool { return n.ID == id && n.Kind == kind }); i >= 0 {
		return t.Names[i].Name
	}
	return id
}

// opaqueID matches the ids that the server makes up, which tell a person nothing.
var opaqueID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|^[A-Za-z2-7]{26}$`)

// thing names what a row is about, or says what kind of thing it is if it has only an id.
func (t AuditLog) thing(kind, id string) string {
	for _, known := range []string{"person", "bot"} {
		if name := t.name(known, id); name != id {
			return name
		}
	}
	kind = strings.ReplaceAll(cmp.Or(thingWords[kind], kind), "_", " ")
	if opaqueID.MatchString(id) {
		return "One " + kind
	}
	return views.InWords(kind) + " " + id
}

var thingWords = map[string]string{
	"bot": "coworker", "agent": "coworker", "mcp_server": "connector", "knowledge": "source", "run": "turn",
	"thread": "conversation", "": "target", "targetId": "target", "targetType": "kind",
}

// says is a row's line, with a name in place of the id that one with no words of its own ends in.
func (t AuditLog) says(e audit.Event) string {
	line, endsInID := strings.CutSuffix(e.Says(), ": "+e.TargetID)
	name := t.thing(e.TargetType, e.TargetID)
	switch {
	case !endsInID || strings.HasSuffix(name, e.TargetID):
		return e.Says()
	case strings.HasPrefix(name, "One "):
		return line
	}
	return line + ": " + name
}

func (t AuditLog) who(e audit.Event) string {
	coworker := t.name("bot", e.CoworkerID)
	person := t.name("person", e.ActorID)
	if coworker != "" && person != "" {
		return coworker + " · " + person
	}
	return cmp.Or(coworker, person, "System")
}

// choices returns the value and label of each coworker or person.
func (t AuditLog) choices(kind string) (choices []views.Option) {
	for _, n := range t.Names {
		if n.Kind == kind {
			choices = append(choices, views.Option{Value: n.ID, Label: n.Name})
		}
	}
	return choices
}

var auditSpans = []views.Option{
	{Value: "1", Label: "Last hour"},
	{Value: "today", Label: "Today"},
	{Value: "24", Label: "Last 24 hours"},
	{Value: "168", Label: "Last 7 days"},
	{Value: "720", Label: "Last 30 days"},
	{Value: "8760", Label: "Last year"},
}

var auditTabs = []views.Option{
	{Label: "All"},
	{Value: "permitted", Label: "Permitted"},
	{Value: "refused", Label: "Refused"},
	{Value: "asked", Label: "Asked"},
	{Value: "failed", Label: "Not completed"},
}

// auditOutcomes holds the tone and label of each audit.Event.Outcome.
var auditOutcomes = map[string]struct{ tone, label string }{
	"done": {"good", "Done"}, "permitted": {"good", "Permitted"}, "refused": {"bad", "Refused"},
	"would refuse": {"warn", "Would refuse"},
	"asked":        {"info", "Asked"}, "failed": {"warn", "Failed"}, "outcome unknown": {"", "Outcome unknown"},
}

// auditSeries is one outcome in the chart.
type auditSeries struct {
	outcome, label string
	count          int64
}

func auditSeriesOf(b audit.Bucket) []auditSeries {
	return []auditSeries{
		{"permitted", "Permitted", b.Permitted},
		{"asked", "Asked", b.Asked},
		{"failed", "Failed", b.Failed},
		{"refused", "Refused", b.Refused},
	}
}

func auditSum(b audit.Bucket) int64 { return b.Permitted + b.Asked + b.Failed + b.Refused }

func auditPeak(chart audit.Chart) (peak int64) {
	for _, b := range chart.Buckets {
		peak = max(peak, auditSum(b))
	}
	return peak
}

type auditBar struct {
	outcome   string
	y, height float64
}

// auditBars stacks a bucket in a chart 100 high. A rare refusal stays visible on top of many permits.
func auditBars(b audit.Bucket, peak int64) (bars []auditBar) {
	y := 100.0
	for _, series := range auditSeriesOf(b) {
		if series.count > 0 {
			height := max(94*float64(series.count)/float64(peak), 2)
			y -= height
			bars = append(bars, auditBar{series.outcome, y, height})
		}
	}
	return bars
}

func (t AuditLog) bucketTitle(b audit.Bucket) string {
	start := b.Start.UTC()
	if zone, err := time.LoadLocation(t.Zone); err == nil {
		start = start.In(zone)
	}
	return fmt.Sprintf("From %s: %d permitted, %d asked, %d failed, %d refused",
		start.Format("2 Jan 15:04 MST"), b.Permitted, b.Asked, b.Failed, b.Refused)
}

var chartSteps = map[time.Duration]string{
	time.Hour: "hour", 6 * time.Hour: "six hours", 24 * time.Hour: "day", 7 * 24 * time.Hour: "week",
	30 * 24 * time.Hour: "30 days",
}

// chartCaption says what is counted, and what a bar is.
func (t AuditLog) chartCaption() string {
	subject := "All actions"
	if t.Chart.Partial {
		subject = "Only the latest actions that match"
	} else if t.filtered() {
		subject = "The actions that match"
	}
	return subject + ", per " + chartSteps[t.Chart.Step]
}

// total marks a count that leaves out older rows.
func (t AuditLog) total(count int64) string {
	if t.Chart.Partial {
		return views.Thousands(count) + "+"
	}
	return views.Thousands(count)
}

// timeInput is From or To as its field shows it, in the filter's zone, however the address spelled it.
func (t AuditLog) timeInput(name string) string {
	at := t.Filter.From
	if name == "to" {
		at = t.Filter.To
	}
	zone, err := time.LoadLocation(t.Zone)
	if !t.has(name) || at.IsZero() || err != nil {
		return t.Form.Get(name)
	}
	return at.In(zone).Format("2006-01-02T15:04")
}

// auditLines drops each failure that is already shown within its decision.
func auditLines(events []audit.Event) []audit.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e audit.Event) bool {
		return e.IsEnding() && slices.ContainsFunc(events, func(decision audit.Event) bool {
			return decision.ID == e.DecisionID && decision.Outcome() == "failed"
		})
	})
}
