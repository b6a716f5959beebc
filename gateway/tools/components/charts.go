package components

import (
	"cmp"
	"fmt"
	"math"
)

// Point is one labelled amount.
type Point struct {
	Label string  `json:"label"`
	Value float64 `json:"value"`
}

// checkDrawable refuses the numbers whose sums and ratios would overflow.
func checkDrawable(values ...float64) error {
	for _, value := range values {
		if size := math.Abs(value); size > 1e100 || size != 0 && size < 1e-100 {
			return fmt.Errorf("%g cannot be drawn: a value is 0, or between 1e-100 and 1e100 in size", value)
		}
	}
	return nil
}

// Bars is a bar chart.
type Bars struct {
	Heading
	Points []Point `json:"points"`
}

func (b Bars) check() error {
	err := cmp.Or(b.Heading.check(), checkCount("points", b.Points, 1, 60))
	for _, point := range b.Points {
		err = cmp.Or(err, checkDrawable(point.Value))
	}
	return err
}

// Pie is the parts of a whole.
type Pie Bars

func (p Pie) check() error {
	for _, point := range p.Points {
		if point.Value < 0 {
			return fmt.Errorf("a part of a whole cannot be negative, as %.40q is: use a bar chart", point.Label)
		}
	}
	return cmp.Or(checkCount("points", p.Points, 1, 10), Bars(p).check())
}

// Goal is an amount and what it should come to.
type Goal struct {
	Point
	Target float64 `json:"target"`
}

// Progress is amounts against their targets.
type Progress struct {
	Heading
	Points []Goal `json:"points"`
}

func (p Progress) check() error {
	err := cmp.Or(p.Heading.check(), checkCount("points", p.Points, 1, 60))
	for _, goal := range p.Points {
		if goal.Target < 0 {
			return fmt.Errorf("the target of %.40q is negative", goal.Label)
		}
		err = cmp.Or(err, checkDrawable(goal.Value, goal.Target))
	}
	return err
}

// Series is one line of a chart.
type Series struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// Lines is a line chart.
type Lines struct {
	Heading
	Labels []string `json:"labels"`
	Series []Series `json:"series"`
}

func (l Lines) check() error {
	err := cmp.Or(l.Heading.check(), checkCount("labels", l.Labels, 1, 400), checkCount("series", l.Series, 1, 6))
	for _, series := range l.Series {
		if err == nil && len(series.Values) != len(l.Labels) {
			return fmt.Errorf("the series %.40q has %d values for %d labels",
				series.Name, len(series.Values), len(l.Labels))
		}
		err = cmp.Or(err, checkDrawable(series.Values...))
	}
	return err
}

// Areas is a line chart that is filled down to zero. Its series overlap, and are not stacked.
type Areas Lines

func (a Areas) check() error { return Lines(a).check() }
