package calls

import (
	"fmt"
	"maps"

	"openbot/gateway/base/toolname"
)

// stepsPerPart spaces the steps of a call that has parts, so that a step's number tells which part it is of.
const stepsPerPart = 1_000_000

// FirstStepOf is the number of the first step of a part. Both count from 0.
func FirstStepOf(part int) int { return part * stepsPerPart }

// PartOf is the part that a step belongs to. A call without parts has only part 0.
func PartOf(step int) int { return step / stepsPerPart }

// Part checks the arguments of a part, which are taken from those of the whole call.
func (c Checker) Part(tool toolname.Name, whole Args, values map[string]any) (Args, error) {
	values = maps.Clone(values)
	maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
	return Args{Values: values, masked: whole.masked, ofPart: true}, c.validate(tool, values)
}

// Progress says how far a call of computer_steps got, which ended in the given part.
func Progress(part int) string {
	done := fmt.Sprintf("Steps 1 to %d were done", part)
	switch part {
	case 0:
		return "This was step 1, and no later one was begun."
	case 1:
		done = "Step 1 was done"
	}
	return fmt.Sprintf("%s. This was step %d, and no later one was begun.", done, part+1)
}

// InPart returns the stop as the end of a call of computer_steps, in the given part.
func (s *Stop) InPart(part int) *Stop {
	stop := *s
	stop.Reason += " " + Progress(part)
	stop.More = Fields{"stepsDone": part}
	maps.Copy(stop.More, s.More)
	return &stop
}
