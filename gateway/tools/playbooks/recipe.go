package playbooks

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"openbot/gateway/base/fault"
)

const (
	// MaxSteps leaves a turn room, within its limit of calls, for a repair.
	MaxSteps  = 150
	maxRecipe = 200_000
)

// Recipe is what a playbook does.
type Recipe struct {
	Parameters []Parameter `json:"parameters"`
	Steps      []Step      `json:"steps" maxItems:"150"`
}

// Parameter is a value that varies. Steps use it as {{name}}. With no default it must be given.
type Parameter struct {
	Name    string `json:"name"`
	Default string `json:"default"`
}

var placeholder = regexp.MustCompile(`\{\{([\p{L}\p{M}\p{N}_]{1,60})\}\}`)

// Used returns the parameters that the steps name, in their order, each with the default that it has.
func (r Recipe) Used() []Parameter {
	defaults := r.values()
	seen := map[string]bool{}
	used := []Parameter{}
	for _, step := range r.Steps {
		for _, name := range step.parameters() {
			if !seen[name] {
				seen[name] = true
				used = append(used, Parameter{name, defaults[name]})
			}
		}
	}
	return used
}

func (r Recipe) values() map[string]string {
	values := map[string]string{}
	for _, p := range r.Parameters {
		values[p.Name] = p.Default
	}
	return values
}

func (r Recipe) check() error {
	if len(r.Steps) == 0 || len(r.Steps) > MaxSteps {
		return fault.New(fault.Invalid, "A playbook has between 1 and %d steps.", MaxSteps)
	}
	sample := r.values()
	for name := range sample {
		sample[name] = "x"
	}
	return r.checkValues(sample)
}

// checkValues returns an error if some step cannot be taken with the values.
func (r Recipe) checkValues(values map[string]string) error {
	room := maxRecipe - len(encode(r))
	for i, step := range r.Steps {
		for _, name := range step.parameters() {
			room -= len(values[name])
		}
		if room < 0 {
			return fault.New(fault.TooLarge, "A playbook with its values can have at most 200,000 bytes.")
		}
		if _, err := step.with(values); err != nil {
			return fault.New(fault.Invalid, "Step %d: %v.", i+1, err)
		}
	}
	return nil
}

// bind returns the recipe with the given values as its defaults, if every step can be taken with them.
func (r Recipe) bind(given map[string]string) (Recipe, error) {
	defaults := r.values()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, known := defaults[name]; !known {
			return r, fault.New(fault.Invalid,
				"The playbook has no parameter “%.60s”. It has: %s.", name, cmp.Or(r.names(), "none"))
		}
	}
	r.Parameters = slices.Clone(r.Parameters)
	for i, p := range r.Parameters {
		if value, ok := given[p.Name]; ok {
			r.Parameters[i].Default = value
		} else if p.Default == "" {
			return r, fault.New(fault.Invalid, "Give a value for “%s”.", p.Name)
		}
	}
	return r, r.checkValues(r.values())
}

func (r Recipe) names() string {
	var names []string
	for _, p := range r.Parameters {
		names = append(names, p.Name)
	}
	return strings.Join(names, ", ")
}

// list describes the steps from one index up to another, with their values.
func (r Recipe) list(from, to int) string {
	var lines []string
	for i := from; i < to; i++ {
		step, _ := r.Steps[i].with(r.values()) // bind has checked it
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, step))
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nothing.")
}
