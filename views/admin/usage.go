package admin

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"openbot/db"
	"openbot/gateway/coworkers/usage"
	"openbot/views"
)

// usageBar is a day in the chart. Its heights are out of 100, and each includes those below it.
type usageBar struct {
	says                  string
	cached, input, output float64
}

// usageBars returns a bar for each day of the month, and the tokens of the highest.
func usageBars(r usage.Report) (bars []usageBar, most int64) {
	for _, day := range r.Days {
		most = max(most, day.Input+day.Output)
	}
	height := func(tokens int64) float64 { return float64(tokens*1000/max(most, 1)) / 10 }
	for date := r.Month; date.Month() == r.Month.Month(); date = date.AddDate(0, 0, 1) {
		var day db.UsageByRow
		if i := slices.IndexFunc(r.Days, func(row db.UsageByRow) bool {
			return row.Key == date.Format(time.DateOnly)
		}); i >= 0 {
			day = r.Days[i]
		}
		says := fmt.Sprintf("%s: %s in, %s out", date.Format("2 January"), views.Thousands(day.Input),
			views.Thousands(day.Output))
		if day.Priced {
			says += ", " + usageCost(day)
		}
		bars = append(bars, usageBar{says, height(day.Cached), height(day.Input), height(day.Input + day.Output)})
	}
	return bars, most
}

func dollars(amount float64) string {
	if 0 < amount && amount < 0.005 {
		return "< $0.01"
	}
	return message.NewPrinter(language.English).Sprintf("$%.2f", amount)
}

// usageCost marks a sum that leaves out a model with no price.
func usageCost(row db.UsageByRow) string {
	switch {
	case !row.Priced:
		return "–"
	case row.Unpriced:
		return dollars(row.Cost) + "+"
	}
	return dollars(row.Cost)
}

func usageCostNote(total db.UsageByRow) string {
	switch {
	case !total.Priced:
		return "Shown once a model that was used has prices"
	case total.Unpriced:
		return "Leaves out the models that have no prices"
	}
	return "At the prices below"
}

func usageCapNote(c usage.Cap) (note string) {
	if c.Tokens != nil {
		note = fmt.Sprintf("%s of %s tokens. ", views.Thousands(c.SpentTokens), views.Thousands(*c.Tokens))
	}
	if c.Cost != nil {
		note += fmt.Sprintf("%s of %s.", dollars(c.SpentCost), dollars(*c.Cost))
	}
	return note
}

// usageTokens marks a sum that is partly estimated.
func usageTokens(row db.UsageByRow, tokens int64) string {
	if row.EstimatedCalls > 0 {
		return "≈ " + views.Thousands(tokens)
	}
	return views.Thousands(tokens)
}

func usageMonth(month time.Time, later int) string {
	return "/admin/usage?month=" + month.AddDate(0, later, 0).Format(usage.MonthFormat)
}

func hasPrice(r usage.Report, model string) bool {
	return slices.ContainsFunc(r.Prices, func(p db.ModelPrice) bool { return p.Model == model })
}

func plainNumber(figure float64) string { return strconv.FormatFloat(figure, 'f', -1, 64) }

// price has cents, and as many more places as it needs.
func price(figure float64) string {
	if math.Round(figure*100)/100 == figure {
		return dollars(figure)
	}
	return "$" + plainNumber(figure)
}

// capFigure leaves a field empty for no cap.
func capFigure[T int64 | float64](figure *T) string {
	if figure == nil {
		return ""
	}
	return plainNumber(float64(*figure))
}
