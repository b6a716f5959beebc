package policy

import "slices"

// Union appends to a copy of set those of more that it lacks, other than "".
func Union(set, more []string) []string {
	set = slices.Clip(set)
	for _, item := range more {
		if item != "" && !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}
