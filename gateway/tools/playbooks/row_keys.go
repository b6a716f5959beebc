package playbooks

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"openbot/db"
)

// keysOf gives each row of a file the key of a known row with the same values, or else a new one. No key is given
// twice, so a row that a file has twice runs twice. The playbook's parameters may have changed since the known rows.
func keysOf(rows []row, known []db.BatchRowsKnownRow) ([]string, error) {
	var groups []*rowGroup
	for _, k := range known {
		var values map[string]string
		if err := json.Unmarshal(k.Inputs, &values); err != nil {
			return nil, err
		}
		i := slices.IndexFunc(groups, func(e *rowGroup) bool { return slices.Equal(e.names, namesOf(values)) })
		if i < 0 {
			i = len(groups)
			groups = append(groups, &rowGroup{names: namesOf(values), keys: map[string][]string{}})
		}
		same := comparableValues(values, namesOf(rows[0].values))
		groups[i].keys[same] = append(groups[i].keys[same], k.Key)
	}
	keys := make([]string, len(rows))
	taken := map[string]bool{}
	for i, r := range rows {
		keys[i] = claim(groups, r, taken)
	}
	return keys, nil
}

// rowGroup is the known rows that have the same parameters.
type rowGroup struct {
	names []string
	// keys are by comparableValues.
	keys map[string][]string
}

func claim(groups []*rowGroup, r row, taken map[string]bool) string {
	for _, e := range groups {
		same := comparableValues(r.values, e.names)
		for same != "" && len(e.keys[same]) > 0 {
			key := e.keys[same][0]
			e.keys[same] = e.keys[same][1:]
			if !taken[key] {
				taken[key] = true
				return key
			}
		}
	}
	return uuid.NewString()
}

func namesOf(values map[string]string) []string { return slices.Sorted(maps.Keys(values)) }

// comparableValues is what a row must share with one that has other parameters, to be the same row: the values of the
// names that both have and, where they have as many, the remaining values in any order. It is empty if that is nothing.
func comparableValues(values map[string]string, others []string) string {
	var shared, rest []string
	for _, name := range namesOf(values) {
		if slices.Contains(others, name) {
			shared = append(shared, strconv.Quote(values[name]))
		} else if len(values) == len(others) {
			rest = append(rest, strconv.Quote(values[name]))
		}
	}
	slices.Sort(rest)
	return strings.Join(append(shared, rest...), ",")
}
