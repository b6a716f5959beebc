package playbooks

import (
	"slices"

	"openbot/db"
	"openbot/gateway/base/fault"
)

// repair drafts the saved playbook with the coworker's steps in place of those that remained when a play stopped.
// The playbook may have been edited since, and every such edit is kept.
func repair(saved Playbook, p play, calls []db.Item, seen sightings) (Playbook, error) {
	d := draft{saved}
	d.Steps = nil
	d.Parameters = slices.Clone(saved.Parameters)
	d.calls(calls, seen)
	taken, values := d.Steps, d.values()
	if len(taken) == 0 {
		return Playbook{}, fault.New(fault.Invalid,
			"The coworker took no step after the playbook stopped, so there is no repair to save.")
	}
	remained := p.recipe.Steps[p.Begun-1:]
	at := findSteps(saved.Steps, remained, int(p.Begun)-1)
	if at < 0 {
		done := Recipe{d.Parameters, taken}
		d.Playbook = saved
		d.note("The steps that the repair would replace have been edited since, so nothing here is changed. "+
			"The coworker did this:\n%s",
			done.list(0, len(taken)))
		return d.Playbook, nil
	}
	replaced := saved.Steps[at : at+len(remained)]
	for i, step := range taken {
		taken[i] = withParameters(step, values, replaced, remained, p.recipe.values())
	}
	// The wait for the words of success stays, unless it is what stopped the play.
	if last := replaced[len(replaced)-1]; len(replaced) > 1 && last.Do == "wait" && taken[len(taken)-1].Do != "wait" {
		taken = append(taken, last)
	}
	if again := findSteps(saved.Steps, taken, at); again >= 0 && again <= at && again+len(taken) >= at+len(replaced) {
		d.Playbook = saved
		d.note("The playbook already has the steps that the coworker took.")
		return d.Playbook, nil
	}
	d.Steps = slices.Concat(saved.Steps[:at], taken, saved.Steps[at+len(replaced):])
	d.note("Steps %d to %d are what the coworker did after the playbook stopped. "+
		"Check them: saving replaces the old ones.", at+1, at+len(taken))
	return d.done()
}

// findSteps returns where some steps lie in a row among all, nearest to an index, or -1.
// Parameters' names do not count.
func findSteps(all, some []Step, near int) int {
	distance := func(i int) int { return max(i-near, near-i) }
	found := -1
	for i := 0; i+len(some) <= len(all); i++ {
		if slices.EqualFunc(all[i:i+len(some)], some, sameShape) && (found < 0 || distance(i) < distance(found)) {
			found = i
		}
	}
	return found
}

// withParameters puts the playbook's parameters back into a coworker's step: a text equal to what a replaced step
// produced in the play becomes that step's text. played are the same steps as the play had them.
func withParameters(step Step, values map[string]string, replaced, played []Step, playValues map[string]string) Step {
	control := step.Name
	for part, text := range step.texts() {
		used := fill(*text, values, nil)
		var fits []string
		for i := range replaced {
			filled, _ := played[i].with(playValues) // the play's start has checked it
			if used == "" || *filled.texts()[part] != used {
				continue
			}
			if filled.Name == control {
				fits = []string{*replaced[i].texts()[part]}
				break
			}
			fits = append(fits, *replaced[i].texts()[part])
		}
		fits = slices.Compact(fits)
		if len(fits) == 1 {
			*text = fits[0]
		}
	}
	return step
}
