package api

import (
	"openbot/db"
	"openbot/gateway/coworkers/usage"
	"openbot/handlers"
)

// Usage serves the tokens that were used, their prices and the monthly cap.
type Usage struct{ Book usage.Service }

func (h Usage) operations(r *registry) {
	r.tag = "Models"
	add(r, r.Auditor, h.get, operation{
		ID: "getUsage", Route: "GET /api/admin/usage", Summary: "Read a month's tokens and cost",
	})
	add(r, r.Admin, h.setPrices, operation{
		ID: "setPrices", Route: "PUT /api/admin/usage/prices", Summary: "Set a model's prices for a million tokens",
		Description: "`model` alone removes them.", Exact: true,
		Example: `{"model": "large", "input": 3, "output": 15}`,
	})
	add(r, r.Admin, h.setCap, operation{
		ID: "setCap", Route: "PUT /api/admin/usage/cap", Summary: "Set the monthly cap",
		Description: "A figure of 0 stops all calls. One that is left out or null is no cap of that kind.",
		Exact:       true, Example: `{"cost": 500}`,
	})
	add(r, r.Admin, h.removeCap, operation{
		ID: "removeCap", Route: "DELETE /api/admin/usage/cap", Summary: "Remove the monthly cap",
	})
}

type usageQuery struct {
	Month string `query:"month" doc:"Such as 2027-01; this month by default."`
}

type usageReport struct {
	Month     string     `json:"month"`
	Total     usageSum   `json:"total"`
	Cap       usageCap   `json:"cap"`
	Days      []usageSum `json:"days"`
	Coworkers []usageSum `json:"bots" maxItems:"50"`
	People    []usageSum `json:"people" maxItems:"50"`
	Models    []usageSum `json:"models" maxItems:"50"`
	Turns     []usageSum `json:"turns" maxItems:"50"`
}

type usageCap struct {
	Tokens *int64   `json:"tokens" doc:"Null is no cap."`
	Cost   *float64 `json:"cost" doc:"Null is no cap."`
	Share  float64  `json:"share" doc:"The part of the cap that is used."`
}

type usageSum struct {
	ID        string   `json:"id" doc:"The day, coworker, person, model or turn."`
	Calls     int64    `json:"calls"`
	Estimated int64    `json:"estimatedCalls,omitempty" doc:"The calls whose tokens are estimated, if any."`
	Input     int64    `json:"inputTokens"`
	Cached    int64    `json:"cachedTokens"`
	Output    int64    `json:"outputTokens"`
	Cost      *float64 `json:"cost,omitempty" doc:"Only where a price is known."`
}

func sumOf(row db.UsageByRow) usageSum {
	sum := usageSum{
		ID: row.Key, Calls: row.Calls, Estimated: row.EstimatedCalls,
		Input: row.Input, Cached: row.Cached, Output: row.Output,
	}
	if row.Priced {
		sum.Cost = &row.Cost
	}
	return sum
}

func (h Usage) get(r request, in usageQuery) (usageReport, error) {
	month, err := usage.ParseMonth(in.Month)
	if err != nil {
		return usageReport{}, err
	}
	report, err := h.Book.Report(r, month)
	if err != nil {
		return usageReport{}, err
	}
	return usageReport{
		Month: report.Month.Format(usage.MonthFormat), Total: sumOf(report.Total),
		Cap:  usageCap{Tokens: report.Cap.Tokens, Cost: report.Cap.Cost, Share: report.Cap.Share()},
		Days: handlers.Map(report.Days, sumOf), Coworkers: handlers.Map(report.Coworkers, sumOf),
		People: handlers.Map(report.People, sumOf),
		Models: handlers.Map(report.Models, sumOf), Turns: handlers.Map(report.Turns, sumOf),
	}, nil
}

type prices struct {
	Model      string   `json:"model"`
	Input      *float64 `json:"input,omitempty"`
	Output     *float64 `json:"output,omitempty"`
	Cached     *float64 `json:"cached,omitempty"`
	CacheWrite *float64 `json:"cacheWrite,omitempty"`
}

func (h Usage) setPrices(r request, in prices) (none, error) {
	return none{}, h.Book.SetPrice(r, r.person.ID, usage.Price{
		Model: in.Model, Input: in.Input, Output: in.Output, Cached: in.Cached, CacheWrite: in.CacheWrite,
	})
}

type newCap struct {
	Tokens *float64 `json:"tokens" required:"false"`
	Cost   *float64 `json:"cost" required:"false"`
}

func (h Usage) setCap(r request, in newCap) (none, error) {
	return none{}, h.Book.SetCap(r, r.person.ID, in.Tokens, in.Cost)
}

func (h Usage) removeCap(r request, _ none) (none, error) {
	return none{}, h.Book.RemoveCap(r, r.person.ID)
}
