package plot

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAxisHasRoundTicks(t *testing.T) {
	for _, c := range []struct {
		values []float64
		zoom   bool
		ticks  string
	}{
		{[]float64{0, 0}, true, "0 1"},
		{[]float64{7}, true, "0 2 4 6 8"},
		{[]float64{2, 2, 2}, true, "0 1 2"},
		{[]float64{-30, -5}, false, "-30 -20 -10 0"},
		{[]float64{-12, 31}, false, "-20 -10 0 10 20 30 40"},
		{[]float64{0.1, 0.3}, false, "0 0.1 0.2 0.3"},
		{[]float64{87_400, 482_000}, false, "0 100k 200k 300k 400k 500k"},
		{[]float64{99.2, 99.9}, true, "99.2 99.4 99.6 99.8 100"},
		{[]float64{99.2, 99.9}, false, "0 20 40 60 80 100"},
		{[]float64{1, 3e30}, false, "0 1e30 2e30 3e30"},
	} {
		assert.Equal(t, c.ticks, strings.Join(NewAxis(c.values, c.zoom).Ticks, " "), "%v", c.values)
	}
}

func TestAnAxisHoldsAnyValuesAndItsTicksDiffer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		power := random.IntN(170) - 85
		base := float64(random.IntN(19)-9) * math.Pow10(power)
		spread := float64(random.IntN(3)) * math.Pow10(power+2-random.IntN(18))
		values := []float64{base, base + spread*random.Float64(), base - spread*random.Float64()}
		a := NewAxis(values, random.IntN(2) == 0)
		slack := (a.high - a.low) / 100
		require.True(t, a.low-slack <= slices.Min(values) && slices.Max(values) <= a.high+slack &&
			a.low < a.high, "%v %v", values, a)
		require.True(t, len(a.Ticks) >= 2 && len(a.Ticks) <= 8, "%v %v", values, a)
		require.Equal(t, a.Ticks, slices.Compact(slices.Clone(a.Ticks)), "%v", values)
		require.NotRegexp(t, "NaN|Inf", a.Area(values))
	}
}

func TestBarsGrowFromZero(t *testing.T) {
	a := Tight([]float64{-25, 75})
	for value, want := range map[float64][2]float64{75: {0.25, 0.75}, -25: {0, 0.25}, 0: {0.25, 0}, 1e-9: {0.25, 0.005}} {
		start, length := a.Bar(value)
		assert.Equal(t, want, [2]float64{start, length}, value)
	}
}

func TestNumbersReadWell(t *testing.T) {
	tenth := 0.1
	for value, want := range map[float64]string{
		0: "0 0", tenth + 0.2: "0.3 0.3", -123456.5: "-123,456.5 -123k", 999_999: "999,999 1M", 3912: "3,912 3,912",
		1.25e21: "1.25e21 1.25e21", 4e-9: "4e-9 4e-9",
	} {
		assert.Equal(t, want, Exact(value)+" "+Short(value))
	}
	assert.Equal(t, []string{"0%", "<1%", "99%", "100%", "250%"}, []string{Share(0), Share(0.0001), Share(0.9999), Share(1), Share(2.5)})
}

func TestLabelsNeverOverlap(t *testing.T) {
	const room = 48
	for n := 1; n <= 400; n++ {
		for _, pattern := range []string{
			"%d", "2026-10-%02d", "a label that is much too long for any axis of any chart at all, %d", "第%d四半期の売上高",
		} {
			var labels []string
			for i := range n {
				labels = append(labels, fmt.Sprintf(pattern, i))
			}
			fitting := Labels(labels, room)
			edge := -2.0
			require.NotEmpty(t, fitting)
			for _, label := range fitting {
				half := float64(width(label.Text)) / 2
				require.GreaterOrEqual(t, label.At*room-half, edge, "%d of %s", n, pattern)
				edge = label.At*room + half
			}
			require.LessOrEqual(t, edge, room+2.0)
		}
	}
}

func TestARingOfNothingHasNoShares(t *testing.T) {
	parts, _ := Slices([]float64{0, 0})
	assert.Equal(t, []Slice{{}, {}}, parts)
	parts, total := Slices([]float64{1, 0, 3})
	assert.Equal(t, []Slice{{0, 0.25}, {0.25, 0}, {0.25, 0.75}}, parts)
	assert.InDelta(t, 4, total, 0)
}
