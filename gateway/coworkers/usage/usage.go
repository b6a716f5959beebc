// Package usage counts the tokens of each turn, adds them up by day, coworker, person and model, puts
// a cost on them where prices are entered, and holds built-in coworkers to a monthly cap.
package usage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
)

// Limits on what one answer counts for, since a remote agent may report anything.
const (
	maxModels = 20
	maxTokens = 1_000_000_000
	maxName   = 200
)

// Unnamed stands for the model of an agent that reports tokens and no name.
const Unnamed = "(not named)"

// Record counts one answer of a turn. builtin is false for what a remote agent says that it used.
func Record(ctx context.Context, q *db.Queries, turn db.Turn, builtin bool, used []agui.Usage) error {
	within := func(n, most int64) int64 { return max(0, min(n, most)) }
	for _, u := range used[:min(len(used), maxModels)] {
		row := db.UsageAddParams{
			TurnID: turn.ID, CoworkerID: turn.CoworkerID, PersonID: turn.PersonID,
			Model: cmp.Or(db.Text(u.Model, maxName), Unnamed), Builtin: builtin,
		}
		row.Estimated = u.Estimated
		row.Output = within(u.OutputTokens, maxTokens)
		row.Input = max(within(u.InputTokens, maxTokens), within(u.TotalTokens, maxTokens)-row.Output)
		row.Cached = within(u.CachedInputTokens, row.Input)
		row.Written = within(u.CacheWriteInputTokens, row.Input-row.Cached)
		if row.Input+row.Output == 0 {
			continue
		}
		if err := q.UsageAdd(ctx, row); err != nil {
			return err
		}
	}
	return nil
}

// Cap is the monthly cap, in tokens and in dollars, and what counts towards it.
// A nil figure is no cap, and zero stops all calls.
type Cap db.UsageCapGetRow

// IsSet reports whether there is a cap of either kind.
func (c Cap) IsSet() bool { return c.Tokens != nil || c.Cost != nil }

// Share is how much of the cap is spent, where 1 is all of it.
func (c Cap) Share() (share float64) {
	if c.stopsAll() {
		return 1
	}
	if c.Tokens != nil {
		share = float64(c.SpentTokens) / float64(*c.Tokens)
	}
	if c.Cost != nil {
		share = max(share, c.SpentCost / *c.Cost)
	}
	return share
}

func (c Cap) stopsAll() bool {
	return c.Tokens != nil && *c.Tokens == 0 || c.Cost != nil && *c.Cost == 0
}

// Check refuses a call to one of the deployment's models once the month's cap is reached (fault.TooMany),
// and one that a cap in dollars could not count (fault.Conflict).
func Check(ctx context.Context, store *db.Store, model string) error {
	row, err := store.UsageCapGet(ctx)
	if err != nil {
		return err
	}
	switch limit := Cap(row); {
	case limit.stopsAll():
		return fault.New(fault.TooMany, "The cap on model use is 0, so no model is called. "+
			"An administrator can raise or remove it on the Usage page.")
	case limit.Share() >= 1:
		next := Month(time.Now()).AddDate(0, 1, 0).Format("2 January")
		return fault.New(fault.TooMany, "This month's cap on model use is reached, so built-in coworkers cannot "+
			"answer until %s (UTC). An administrator can raise it on the Usage page.", next)
	case limit.Cost == nil:
		return nil
	}
	prices, err := store.ModelPriceList(ctx)
	if err != nil || slices.ContainsFunc(prices, func(price db.ModelPrice) bool { return price.Model == model }) {
		return err
	}
	return fault.New(fault.Conflict, "There is a cap in dollars, and the model %q has no prices. "+
		"An administrator can enter them on the Usage page: 0 for a model that is free.", model)
}

// Month returns the start of the UTC month that holds t.
func Month(t time.Time) time.Time {
	year, month, _ := t.UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}
