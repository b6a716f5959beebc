package components

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// The data functions.
const (
	CoworkerActivity = "botActivity"
	RecentRefusals   = "recentRefusals"
)

// Function is data that a component can be granted. It goes to the page, and never to a model.
type Function struct{ Name, Reads string }

// Functions lists them.
var Functions = []Function{
	{CoworkerActivity, "How many actions each coworker completed"},
	{RecentRefusals, "The latest refused actions, and why"},
}

// Report is the arguments of the component that draws the data functions.
type Report struct {
	Report reportKind `json:"report"`
	Title  string     `json:"title,omitempty"`
	Days   float64    `json:"days,omitempty"`
}

type reportKind string

func (reportKind) Describe(schema *jsonschema.Schema) { schema.Enum = []any{"activity", "refusals"} }

// Function names the data function that the report needs.
func (r Report) Function() string {
	switch r.Report {
	case "activity":
		return CoworkerActivity
	case "refusals":
		return RecentRefusals
	}
	return ""
}

func (r Report) check() error {
	if r.Days != 0 && (r.Days < 1 || r.Days > 90) {
		return errors.New("days is from 1 to 90")
	}
	return checkText("title", cmp.Or(r.Title, "untitled"))
}

// Activity is what botActivity gives.
type Activity struct {
	Days int           `json:"days"`
	Rows []ActivityRow `json:"rows"`
}

// ActivityRow is one coworker's count.
type ActivityRow struct {
	Coworker string `json:"bot"`
	Actions  int64  `json:"actions"`
}

// Refusals is what recentRefusals gives.
type Refusals struct {
	Rows []RefusalRow `json:"rows"`
}

// RefusalRow is one refused action.
type RefusalRow struct {
	At       time.Time `json:"at"`
	Coworker string    `json:"bot"`
	What     string    `json:"what"`
	Reason   string    `json:"reason"`
}

// Sample returns made-up data in the shape of a function's, for previews.
func Sample(function string) any {
	if function == CoworkerActivity {
		return Activity{Days: 7, Rows: []ActivityRow{{"Purchasing", 412}, {"Research", 268}, {"Support", 97}}}
	}
	return Refusals{
		Rows: []RefusalRow{
			{
				time.Date(2026, 9, 30, 9, 12, 0, 0, time.UTC), "Purchasing",
				"Click “Place order” on shop.example", "No orders over the limit",
			},
		},
	}
}

// permits fails unless the component is open to the coworker and has been granted the function, if one is named.
func (s *Service) permits(name, coworker, function string) error {
	c, err := s.open(name, coworker)
	if err == nil && function != "" && !slices.Contains(c.Functions, function) {
		return fault.New(fault.Forbidden, "The component %s has not been granted the data function %s. "+
			"An administrator can grant it under Components.", name, function)
	}
	return err
}

// Params narrow a data function. Zero is the default, and others are brought into range.
type Params struct{ Days, Limit float64 }

// Fetch calls a data function for a component that is shown to the viewer, and returns an Activity or
// Refusals. Only an administrator gets other people's rows. It returns no data unless the call was audited.
func (s *Service) Fetch(
	ctx context.Context, viewer db.Person, item db.Item, function string, params Params,
) (data any, err error) {
	entry := audit.Entry{
		Type:       audit.ComponentFunctionCalled,
		Actor:      viewer.ID,
		Coworker:   item.CoworkerID,
		Thread:     item.ThreadID,
		TargetType: "component",
		TargetID:   item.Tool,
		Payload: audit.Payload{
			Coworker: item.CoworkerID, Function: function, Says: "Fetch " + function + " for " + item.Tool,
		},
	}
	if err = s.permits(item.Tool, item.CoworkerID, function); err != nil {
		entry.Type = audit.ComponentFunctionRefused
		entry.Payload.Reason = err.Error()
	} else if data, entry.Payload.Reads, err = s.read(ctx, viewer, function, params); err != nil {
		slog.Warn("a data function failed", "function", function, "error", err)
		err = fault.New(fault.Unavailable, "The data could not be read. Reload the page to try again.")
		entry.Type = audit.ComponentFunctionFailed
		entry.Payload.Failure = err.Error()
	}
	if _, unrecorded := s.audit.Record(ctx, entry); unrecorded != nil {
		return nil, unrecorded
	}
	return data, err
}

const dataTimeout = 10 * time.Second

func (s *Service) read(
	ctx context.Context, viewer db.Person, function string, params Params,
) (data any, reads string, err error) {
	ctx, cancel := context.WithTimeout(ctx, dataTimeout)
	defer cancel()
	actor := viewer.ID
	reads = "the person's own rows of the audit log"
	if viewer.Role == "admin" {
		actor = ""
		reads = "everybody's rows of the audit log"
	}
	if function == CoworkerActivity {
		data, err = s.activity(ctx, actor, int(min(max(cmp.Or(params.Days, 7), 1), 90)))
	} else {
		data, err = s.refusals(ctx, actor, int(min(max(cmp.Or(params.Limit, 10), 1), 50)))
	}
	return data, reads, err
}

func (s *Service) activity(ctx context.Context, actor string, days int) (Activity, error) {
	result := Activity{Days: days, Rows: []ActivityRow{}}
	rows, err := s.store.ComponentCoworkerActivity(ctx, db.ComponentCoworkerActivityParams{
		Types: []string{string(audit.ActionDone), string(audit.ConnectorCallSucceeded)},
		Since: time.Now().AddDate(0, 0, -days).UnixMicro(),
		Actor: actor,
	})
	if err != nil {
		return result, err
	}
	for _, row := range rows {
		result.Rows = append(result.Rows, ActivityRow{row.CoworkerID, row.Actions})
	}
	return result, resolveNames(ctx, s.store, result.Rows, func(row *ActivityRow) *string { return &row.Coworker })
}

func (s *Service) refusals(ctx context.Context, actor string, limit int) (Refusals, error) {
	result := Refusals{Rows: []RefusalRow{}}
	page, err := s.audit.List(ctx, audit.Query{
		Filter: audit.Filter{Outcome: "refused", Actor: actor}, Limit: limit, TimeBudget: dataTimeout / 2,
	})
	if err != nil {
		return result, err
	}
	for _, e := range page.Events {
		reason := cmp.Or(e.Why(), e.Rule, "No rule permits this.")
		if e.Outcome() != "refused" {
			reason += " (dry-run: it was carried out)"
		}
		result.Rows = append(result.Rows, RefusalRow{e.CreatedAt, e.CoworkerID, e.Says(), reason})
	}
	return result, resolveNames(ctx, s.store, result.Rows, func(row *RefusalRow) *string { return &row.Coworker })
}

// resolveNames replaces the id of each row's coworker with its name.
func resolveNames[Row any](ctx context.Context, store *db.Store, rows []Row, coworker func(*Row) *string) error {
	var ids []string
	for i := range rows {
		ids = append(ids, *coworker(&rows[i]))
	}
	names, err := store.ComponentCoworkerNames(ctx, ids)
	for _, found := range names {
		for i, id := range ids {
			if id == found.ID {
				*coworker(&rows[i]) = found.Name
			}
		}
	}
	return err
}
