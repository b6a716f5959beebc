package playbooks

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"openbot/computers/browser"
	"openbot/computers/browser/keys"
	"openbot/gateway/desktop"
)

// The value of a step with the pointer has a line for each place and each detail: a point such as
// "310, 240", a control such as `button "Done"`, a key to hold, or "double", "right" or "middle".

var pointLine = regexp.MustCompile(`^(\d+(?:\.\d+)?) *, *(\d+(?:\.\d+)?)$`)

// pointerArgs are the arguments of a click, a hover or a drag. The step's own control, if any, is the first place.
// A line that is nothing else is passed on as a key, for the tool to refuse.
func pointerArgs(ref, value string) args {
	all := args{}
	places := [][3]string{{"ref", "x", "y"}, {"toRef", "toX", "toY"}}
	var held []string
	for line := range strings.Lines(ref + "\n" + value) {
		line = strings.TrimSpace(line)
		point := pointLine.FindStringSubmatch(line)
		_, isSpot := browser.ParseSpot(line)
		switch {
		case line == "":
		case isSpot && len(places) > 0:
			all[places[0][0]] = line
			places = places[1:]
		case point != nil && len(places) > 0:
			all[places[0][1]], _ = strconv.ParseFloat(point[1], 64)
			all[places[0][2]], _ = strconv.ParseFloat(point[2], 64)
			places = places[1:]
		case line == "double":
			all["double"] = true
		case line == "right" || line == "middle":
			all["button"] = line
		default:
			held = append(held, line)
			all["modifiers"] = held
		}
	}
	return all
}

// place is where the pointer was: on a named control, or else at a point.
type place struct {
	on    *desktop.Sighting
	point *browser.Point
}

func placeOf(on *desktop.Sighting, x, y *float64) place {
	if x == nil || y == nil {
		return place{on: on}
	}
	return place{on, &browser.Point{X: *x, Y: *y}}
}

func (p place) isNamed() bool { return p.on != nil && !p.on.Surface }

// addPointer adds a step with the pointer, at one place or from one to another.
func (d *draft) addPointer(do string, details []string, places ...place) {
	step := Step{Do: do}
	var lines []string
	for i, p := range places {
		switch {
		case p.isNamed() && i == 0:
			step.Spot = p.on.Spot
		case p.isNamed():
			lines = append(lines, p.on.String())
		case p.point != nil:
			lines = append(lines, fmt.Sprintf("%.0f, %.0f", p.point.X, p.point.Y))
			d.note("A step that goes by a point needs the page to be laid out and scrolled as it was.")
		default:
			d.leaveOut("an action on something that is not a named control")
			return
		}
	}
	step.Value = strings.Join(append(lines, details...), "\n")
	d.Steps = append(d.Steps, step)
}

// addClick adds a click as the plainest step that says it.
func (d *draft) addClick(at place, button string, double bool, held []string) {
	details := held
	if double {
		details = append(details, "double")
	}
	if button != "" && button != "left" {
		details = append(details, button)
	}
	switch kind := strings.Join(details, " "); {
	case at.isNamed() && kind == "":
		d.addOn("click", at.on, "")
	case at.isNamed() && (kind == "double" || kind == "right"):
		d.addOn(kind+"-click", at.on, "")
	default:
		d.addPointer("click-with", details, at)
	}
}

// How far the pointer must go with a button down for that to be a drag, in pixels: at all, and within one control.
const (
	dragDistance = 8
	slipDistance = 40
)

// addPress adds what a person did between pressing a button and letting it go.
func (d *draft) addPress(down, up desktop.RecordedInput) {
	from, to := placeOf(down.On, &down.X, &down.Y), placeOf(up.On, &up.X, &up.Y)
	held := keys.Names(keys.Held(down.Modifiers))
	distance := math.Hypot(up.X-down.X, up.Y-down.Y)
	within := from.isNamed() && to.isNamed() && from.on.Spot == to.on.Spot
	last := len(d.Steps) - 1
	switch {
	case down.On == nil:
		d.leaveOut("an action on something that is not a named control")
	case down.On.Settable: // its edit is recorded
	case distance >= dragDistance && (!within || down.On.Role == "slider" || distance >= slipDistance):
		if within {
			to.on = nil // it has come along
		}
		d.addPointer("drag", held, from, to)
	case down.Clicks == 2 && last >= 0 && d.Steps[last] == Step{Do: "click", Spot: down.On.Spot}:
		d.Steps[last].Do = "double-click"
	case down.Clicks == 2 && last >= 0 && d.Steps[last].Do == "click-with":
		d.Steps[last].Value += "\ndouble"
	default:
		d.addClick(from, down.Button, false, held)
	}
}

var nthLine = regexp.MustCompile(`(?s)^(.*)\n#(\d+)$`)

// passageArgs select a text, whose last line may say which of its occurrences, as in "#2".
func passageArgs(ref, value string) args {
	if match := nthLine.FindStringSubmatch(value); match != nil {
		return args{"ref": ref, "text": match[1], "nth": number(match[2])}
	}
	return args{"ref": ref, "text": value}
}
