package plot

import (
	"math"
	"strconv"
	"strings"
)

// Exact writes a number in full, with its thousands apart and without the noise of binary fractions.
func Exact(value float64) string {
	value = rounded(value, 15)
	if size := math.Abs(value); size == 0 {
		return "0"
	} else if size >= 1e15 || size < 1e-6 {
		return strings.NewReplacer("e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(value, 'e', -1, 64))
	}
	return Grouped(strconv.FormatFloat(value, 'f', -1, 64))
}

// Grouped sets the thousands of a decimal number apart.
func Grouped(text string) string {
	whole, _, _ := strings.Cut(text, ".")
	for at := len(whole) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Short writes a number in a few characters, such as 48.2k.
func Short(value float64) string {
	if size := math.Abs(value); size < 10_000 && len(Exact(size)) <= 5 {
		return Exact(value)
	} else if size >= 100 && size < 10_000 {
		return Exact(math.Round(value))
	}
	value = rounded(value, 3)
	return inUnitOf(value, math.Abs(value))
}

// inUnitOf writes a value in the unit that suits a size.
func inUnitOf(value, size float64) string {
	if value == 0 || size < 1e4 || size >= 1e15 {
		return Exact(value)
	}
	power := 1
	for size >= math.Pow10(3*power+3) {
		power++
	}
	return Exact(value/math.Pow10(3*power)) + " kMBT"[power:power+1]
}

func rounded(value float64, digits int) float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64) // it was just formatted
	return value
}

// Share writes a fraction as a percentage. It says 0% and 100% only when that is so.
func Share(fraction float64) string {
	percent := rounded(fraction*100, 12)
	switch {
	case percent > 0 && percent < 1:
		return "<1%"
	case percent > 99 && percent < 100:
		return "99%"
	}
	return Short(math.Round(percent)) + "%"
}

// Percent is an SVG length that is a fraction of the picture.
func Percent(fraction float64) string { return Coordinate(fraction*100) + "%" }

// Coordinate is a number for an SVG attribute.
func Coordinate(value float64) string {
	return strconv.FormatFloat(math.Round(value*100)/100+0, 'f', -1, 64)
}
