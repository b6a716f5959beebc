package components_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"pgregory.net/rapid"

	"openbot/gateway/tools/components"
)

func sortValues(texts ...string) []float64 {
	var table components.Table
	for _, text := range texts {
		table.Rows = append(table.Rows, []components.Cell{{Text: text}})
	}
	return table.SortValues(0)
}

func TestAColumnSortsByValue(t *testing.T) {
	for _, ascending := range []string{
		"-1.000,00 €|9,5 €|999,99 €|1.234 €|1.234,50 €|12.000,00 €",
		"($1,200.00)|-$5|$.50|$9|$1,200.50|$1.5k|$2M|$1.1B",
		"0.125|1.234|2.5|10", "0,125|1,234|2,5|10", "999|1,234|12,34,567", "5|1\u00a0234,5|CHF 12'000.50",
		"−3.5e6|8%|12 %|1e3", "900 B|12 KB|1.5 MB|2 GB", "45 s|2 min|1.5 hours|3 days",
		"31/12/2026|02/01/2027|01/02/2027", "12/31/2026|1/2/2027|2/1/2027", "02.01.27|01.02.27|1.3.2027",
		"Dec 31, 2026|Mon, 4 Jan 2027|February 1st, 2027|3. März 2027|5-Apr-27|1 de mayo de 2027",
		"Jan|Feb|Mar|Apr", "Dec 2026|Jan 2027|Apr 2027", "Q4 2026|Q1 2027|2027-Q2", "12/2026|01/2027",
		"12:30 AM|9am|9:15 a.m.|12:00 PM|13:00|2:30 PM",
		"2027-01-02T10:00:00+05:30|2027-01-02T05:00:00Z|2027-01-02 06:00 UTC|Jan 2, 2027 at 3:00 PM|2027-1-10",
	} {
		values := sortValues(strings.Split(ascending, "|")...)
		for i := range values[1:] {
			assert.Less(t, values[i], values[i+1], ascending)
		}
	}
	for _, text := range []string{"", "n/a", "Item 10", "10.0.0.1", "1.2.3", "Mayor", "INV-0042", "+1 415 555 0132"} {
		assert.True(t, math.IsNaN(sortValues(text)[0]), text)
	}
}

func TestAmountsAndDatesKeepTheirOrderHoweverTheyAreWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(rapid.IntRange(-1e9, 1e9), 1, 8).Draw(t, "numbers")
		slices.Sort(numbers)
		printer := message.NewPrinter(language.MustParse(rapid.SampledFrom([]string{
			"en", "de", "fr", "de-CH", "en-IN",
		}).Draw(t, "language")))
		layout := rapid.SampledFrom([]string{
			time.RFC3339, time.RFC1123, "02.01.2006 15:04", "1/2/2006 3:04 PM", "January 2, 2006",
		}).Draw(t, "layout")
		var amounts, dates []string
		for _, number := range numbers {
			amounts = append(amounts, printer.Sprintf("%.2f €", float64(number)/100))
			dates = append(dates, time.Unix(int64(number), 0).UTC().Format(layout))
		}
		for i, value := range sortValues(amounts...) {
			require.InDelta(t, float64(numbers[i])/100, value, 0.001, amounts[i])
		}
		values := sortValues(dates...)
		require.True(t, slices.IsSorted(values) && !slices.ContainsFunc(values, math.IsNaN), dates)
	})
}
