package usage

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// MaxListed is how many coworkers, people and models a report has, and maxTurns how many turns.
const (
	MaxListed = 50
	maxTurns  = 10
)

// Service reports usage, and keeps the prices and the cap. Its caller has checked the person's role.
type Service struct {
	Store *db.Store
	Audit *audit.Log
}

// Report is one month. Each list of sums has the largest first.
type Report struct {
	Month                                  time.Time
	Total                                  db.UsageByRow
	Days, Coworkers, People, Models, Turns []db.UsageByRow
	Prices                                 []db.ModelPrice
	// Cap is as it stands in the current month.
	Cap Cap
}

// Report adds up the month that holds t, at today's prices.
func (s Service) Report(ctx context.Context, t time.Time) (r Report, err error) {
	r.Month = Month(t)
	sums := db.UsageByParams{Since: r.Month, Until: r.Month.AddDate(0, 1, 0), Most: MaxListed}
	turns := db.UsageByParams{Since: sums.Since, Until: sums.Until, Most: maxTurns, OfTurns: true}
	var meanwhile errgroup.Group
	meanwhile.Go(func() (err error) {
		r.Turns, err = s.Store.UsageBy(ctx, turns)
		return err
	})
	rows, err := s.Store.UsageBy(ctx, sums)
	if err := cmp.Or(err, meanwhile.Wait()); err != nil {
		return r, err
	}
	for _, row := range rows {
		switch row.Dimension {
		case "day":
			r.Days = append(r.Days, row)
		case "bot":
			r.Coworkers = append(r.Coworkers, row)
		case "person":
			r.People = append(r.People, row)
		case "model":
			r.Models = append(r.Models, row)
		default:
			r.Total = row
		}
	}
	if r.Prices, err = s.Store.ModelPriceList(ctx); err != nil {
		return r, err
	}
	limit, err := s.Store.UsageCapGet(ctx)
	r.Cap = Cap(limit)
	return r, err
}

// Price is in dollars for a million tokens. Cached and CacheWrite default to Input.
type Price struct {
	Model                             string
	Input, Cached, CacheWrite, Output *float64
}

// SetPrice stores a model's price, or removes it if no figure is given.
func (s Service) SetPrice(ctx context.Context, actor string, p Price) error {
	model := strings.TrimSpace(p.Model)
	if model == "" || model != db.Text(model, maxName) {
		return fault.New(fault.Invalid, "Give the model's name, in at most %d characters.", maxName)
	}
	if p == (Price{Model: p.Model}) {
		return s.change(ctx, actor, "model_price_removed", audit.Payload{Model: model}, func(q *db.Queries) error {
			return q.ModelPriceDelete(ctx, model)
		})
	}
	if p.Input == nil || p.Output == nil {
		return fault.New(fault.Invalid, "Give a price for both input and output.")
	}
	row := db.ModelPriceSetParams{Model: model, Input: *p.Input, Cached: *p.Input, Written: *p.Input, Output: *p.Output}
	if p.Cached != nil {
		row.Cached = *p.Cached
	}
	if p.CacheWrite != nil {
		row.Written = *p.CacheWrite
	}
	if !within(1e6, row.Input, row.Cached, row.Written, row.Output) {
		return fault.New(fault.Invalid, "A price must be from 0 to 1,000,000 dollars for a million tokens.")
	}
	details := audit.Payload{
		Model: model, Input: new(row.Input), Cached: new(row.Cached),
		CacheWrite: new(row.Written), Output: new(row.Output),
	}
	return s.change(ctx, actor, "model_price_set", details, func(q *db.Queries) error {
		return q.ModelPriceSet(ctx, row)
	})
}

// SetCap replaces the monthly cap. A nil figure is no cap of that kind, and zero stops all calls.
func (s Service) SetCap(ctx context.Context, actor string, tokens, cost *float64) error {
	const most = 1e15
	row := db.UsageCapSetParams{Cost: cost}
	if tokens != nil {
		if !within(most, *tokens) || *tokens != math.Trunc(*tokens) {
			return fault.New(fault.Invalid, "A cap in tokens is a whole number, and is not negative.")
		}
		row.Tokens = new(int64(*tokens))
	}
	if cost != nil && !within(most, *cost) {
		return fault.New(fault.Invalid, "A cap in dollars is an amount such as 250, and is not negative.")
	}
	change := "usage_cap_set"
	details := audit.Payload{TokenCap: row.Tokens, CostCap: row.Cost}
	if tokens == nil && cost == nil {
		change = "usage_cap_removed"
		details = audit.Payload{}
	}
	return s.change(ctx, actor, change, details, func(q *db.Queries) error { return q.UsageCapSet(ctx, row) })
}

// RemoveCap lifts the monthly cap.
func (s Service) RemoveCap(ctx context.Context, actor string) error {
	return s.SetCap(ctx, actor, nil, nil)
}

func within(most float64, figures ...float64) bool {
	for _, f := range figures {
		if math.IsNaN(f) || f < 0 || f > most {
			return false
		}
	}
	return true
}

func (s Service) change(
	ctx context.Context, actor, change string, details audit.Payload, write func(*db.Queries) error,
) error {
	details.Change = change
	return s.Audit.Change(ctx, audit.Entry{
		Type: audit.ConfigurationChanged, Actor: actor, TargetType: "usage", Payload: details,
	}, write)
}
