// Package plot is the arithmetic of charts: axes with round ticks, positions as fractions of
// the picture, labels that fit, and numbers as people read them. Positions are fractions so that
// a chart stretches to any width while its text keeps its size. Values must be finite.
package plot

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// Axis runs from one round number to another.
type Axis struct {
	// Ticks are its labels, evenly spaced from the low end to the high.
	Ticks     []string
	low, high float64
}

// NewAxis spans the values and zero. With zoom it leaves zero out where that would flatten the values.
func NewAxis(values []float64, zoom bool) Axis {
	low := slices.Min(values)
	high := slices.Max(values)
	if size := max(-low, high); !zoom || high-low > size/3 || high-low <= size*1e-12 {
		low = min(low, 0)
		high = max(high, 0)
	}
	if low == high {
		high = 1
	}
	step := roundStep((high - low) / 5)
	if !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }) {
		step = max(step, 1)
	}
	first := math.Floor(rounded(low/step, 15))
	last := math.Ceil(rounded(high/step, 15))
	a := Axis{low: first * step, high: last * step}
	for i := first; i <= last; i++ {
		a.Ticks = append(a.Ticks, inUnitOf(i*step, max(-a.low, a.high)))
	}
	return a
}

// roundStep is the least of 1, 2 and 5 times a power of ten that is not below the rough step.
func roundStep(rough float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(rough))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= rough {
			return factor * power
		}
	}
	return 10 * power
}

// Tight spans exactly the values and zero, and has no ticks.
func Tight(values []float64) Axis {
	a := Axis{low: min(slices.Min(values), 0), high: max(slices.Max(values), 0)}
	if a.low == a.high {
		a.high = 1
	}
	return a
}

// At is how far along the axis a value lies, from 0 to 1.
func (a Axis) At(value float64) float64 { return min(max((value-a.low)/(a.high-a.low), 0), 1) }

// Bar is the stretch from zero to a value. One that is not zero is never too short to see.
func (a Axis) Bar(value float64) (start, length float64) {
	zero := a.At(0)
	if value != 0 {
		length = max(math.Abs(a.At(value)-zero), 0.005)
	}
	if value < 0 {
		return zero - length, length
	}
	return zero, length
}

// Slot is the middle of the i-th of n equal parts.
func Slot(i, n int) float64 { return (float64(i) + 0.5) / float64(n) }

// Line is the path through a series, in a box of 100 by 100.
func (a Axis) Line(values []float64) string {
	points := make([]string, len(values))
	for i, value := range values {
		points[i] = Coordinate(100*Slot(i, len(values))) + " " + Coordinate(100-100*a.At(value))
	}
	return "M" + strings.Join(points, "L")
}

// Area is Line, closed along zero.
func (a Axis) Area(values []float64) string {
	return a.Line(values) + "V" + Coordinate(100-100*a.At(0)) + "H" + Coordinate(100*Slot(0, len(values))) + "Z"
}

// Label is a text at a fraction of the width.
type Label struct {
	At   float64
	Text string
}

// Labels picks and shortens the labels that fit side by side in room for so many characters.
func Labels(labels []string, room int) (fitting []Label) {
	n, widest := len(labels), 0
	for _, label := range labels {
		widest = max(widest, width(label))
	}
	most := max(min(widest, 12), room/n-1)
	every := ((most+1)*n + room - 1) / room
	if every > 1 {
		every = ((most+3)*n + room - 1) / room
	}
	// The first and the last keep clear of the edges.
	for i := (every - 1) / 2; i < n-(every-1)/2; i += every {
		fitting = append(fitting, Label{Slot(i, n), clip(labels[i], most)})
	}
	return fitting
}

// width counts the characters of East Asian scripts, and emoji, twice, and capitals as somewhat more than one.
func width(text string) int {
	quarters := 0
	for _, r := range text {
		switch {
		case r >= 0x2E80:
			quarters += 8
		case unicode.IsUpper(r):
			quarters += 5
		default:
			quarters += 4
		}
	}
	return (quarters + 2) / 4
}

func clip(text string, most int) string {
	if width(text) <= most {
		return text
	}
	letters := []rune(text)
	letters = letters[:min(len(letters), most)]
	for width(string(letters)) >= most && len(letters) > 0 {
		letters = letters[:len(letters)-1]
	}
	return strings.TrimSpace(string(letters)) + "…"
}

// Slice is a part of a ring. Start and Share are fractions of a turn, clockwise from the top.
type Slice struct{ Start, Share float64 }

// Slices divides a ring among values that are not negative. If their total is zero, so is every share.
func Slices(values []float64) (parts []Slice, total float64) {
	for _, value := range values {
		total += value
	}
	parts = make([]Slice, len(values))
	for i, start := 0, 0.0; i < len(values) && total > 0; i++ {
		parts[i] = Slice{start, values[i] / total}
		start += parts[i].Share
	}
	return parts, total
}

// Around is the point at a fraction of a turn on a circle about the origin.
func Around(turn, radius float64) (x, y string) {
	sin, cos := math.Sincos(2 * math.Pi * turn)
	return Coordinate(radius * sin), Coordinate(-radius * cos)
}
