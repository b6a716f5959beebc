package components

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// SortValues returns the sort key of each cell of a column: an amount, or a date or a time in seconds.
// It is NaN for a cell that sorts as text. The column as a whole settles how 1.234 and 03/04/2027 are read.
func (t Table) SortValues(column int) []float64 {
	texts := make([]string, len(t.Rows))
	for i, row := range t.Rows {
		texts[i] = strings.Join(strings.Fields(row[column].Text), " ")
	}
	amounts := amountsIn(texts)
	for i, row := range t.Rows {
		if row[column].Number {
			amounts[i], _ = strconv.ParseFloat(texts[i], 64)
		}
	}
	if dates := datesIn(texts); known(dates) > 0 && known(dates) >= known(amounts) {
		return dates
	}
	return amounts
}

func known(values []float64) int { return len(slices.DeleteFunc(slices.Clone(values), math.IsNaN)) }

const currencyCodes = `USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|MXN|NZD|ZAR|SGD|HKD|CZK|` +
	`[Kk]r\.?|Rs\.?|Fr\.?`

var (
	// amount has a sign, a currency, a sign again, the figure, its exponent and a unit.
	amount = regexp.MustCompile(`^[~≈<>≤≥]? ?([-+(]?) ?([A-Z]{0,3}\p{Sc}|` + currencyCodes + `)? ?` +
		`([-+(]?)([.,]?\d(?:[\d.,'’ ]*\d)?)([eE][-+]?\d+)?([^\d]{0,16})$`)
	// The figures that can be written with a decimal point, and those with a decimal comma.
	withPoint = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([,'’ ]\d{2,3})*[,'’ ]\d{3})(\.\d+)?$`)
	withComma = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([.'’ ]\d{3})+)(,\d+)?$`)
	dashes    = strings.NewReplacer("−", "-", "–", "-")
	unitWord  = regexp.MustCompile(`\pL+`)
)

// scales are the units that have siblings in the same column, as multiples of the plain one.
var scales = map[string]float64{
	"k": 1e3, "thousand": 1e3, "million": 1e6, "mio": 1e6, "mn": 1e6, "billion": 1e9, "bn": 1e9, "mrd": 1e9,
	"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	"mg": 1e-3, "kg": 1e3, "mm": 1e-3, "cm": 1e-2, "km": 1e3,
	"ms": 1e-3, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600,
	"d": 86400, "day": 86400, "week": 7 * 86400, "month": 30 * 86400, "year": 365 * 86400,
}

func amountsIn(texts []string) []float64 {
	parts := make([][]string, len(texts))
	points, commas := 0, 0
	for i, text := range texts {
		parts[i] = amount.FindStringSubmatch(dashes.Replace(text))
		if parts[i] == nil {
			continue
		}
		if withPoint.MatchString(parts[i][4]) {
			points++
		}
		if withComma.MatchString(parts[i][4]) {
			commas++
		}
	}
	hasBytes := slices.ContainsFunc(texts, func(text string) bool { return byteUnit.MatchString(text) })
	values := make([]float64, len(texts))
	for i, found := range parts {
		values[i] = math.NaN()
		if found == nil {
			continue
		}
		sign := found[1] + found[3]
		currency := found[2]
		unit := found[6]
		values[i] = figureOf(found[4], found[5], commas > points) * scaleOf(unit, currency != "", hasBytes)
		if strings.ContainsAny(sign, "-(") || strings.TrimSpace(unit) == "-" {
			values[i] = -values[i]
		}
	}
	return values
}

var byteUnit = regexp.MustCompile(`(?i)\d ?[kmgt]i?b$`)

// figureOf reads digits with their separators. One that can be read both ways follows its column.
func figureOf(figure, exponent string, preferComma bool) float64 {
	point := withPoint.MatchString(figure)
	comma := withComma.MatchString(figure)
	if !point && !comma {
		return math.NaN()
	}
	if comma && (preferComma || !point) {
		figure = strings.NewReplacer(".", "", ",", ".").Replace(figure)
	}
	digits := strings.NewReplacer(",", "", "'", "", "’", "", " ", "").Replace(figure)
	value, err := strconv.ParseFloat(digits+exponent, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

func scaleOf(unit string, isMoney, amongBytes bool) float64 {
	word := unitWord.FindString(unit)
	lower := strings.ToLower(word)
	switch {
	case strings.HasPrefix(strings.TrimSpace(unit), "/"): // a rate, as in $5/month
		return 1
	case word == "M" || word == "m" && isMoney:
		return 1e6
	case word == "B" && !amongBytes || word == "b" && isMoney:
		return 1e9
	case word == "T" && isMoney:
		return 1e12
	case scales[lower] != 0:
		return scales[lower]
	case len(lower) > 2 && scales[strings.TrimSuffix(lower, "s")] != 0:
		return scales[strings.TrimSuffix(lower, "s")]
	}
	return 1
}
