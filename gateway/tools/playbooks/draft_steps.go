package playbooks

import (
	"encoding/json"
	"fmt"
	"regexp"

	"openbot/db"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/tools/computer"
)

// spread replaces each call of computer_steps with a call for each step that it took or failed at.
func spread(calls []db.Item) (all []db.Item) {
	for _, call := range calls {
		var args computer.StepsArgs
		if toolname.Name(call.Tool) != toolname.Steps || json.Unmarshal([]byte(call.Args), &args) != nil {
			all = append(all, call)
			continue
		}
		whole := resultOf(call)
		done := max(len(whole.Done), whole.StepsDone)
		for i, step := range args.Steps[:min(done+1, len(args.Steps))] {
			tool, values := step.Call()
			part := call
			part.ID = fmt.Sprint(call.ID, "/", i)
			part.Tool = string(tool)
			part.Args = string(encode(values))
			if i < done {
				part.Status = channels.Done
			}
			if i < done-1 {
				part.Result = string(encode(result{URL: whole.URL}))
			}
			if i < len(whole.Done) {
				part.Text = whole.Done[i]
			}
			all = append(all, part)
		}
	}
	return all
}

var refOfPart = regexp.MustCompile(`(?s)^(\d+):(.*)$`)

// sightingKey is the call, as spread names it, and the ref that a stored sighting is of.
func sightingKey(call, ref string) [2]string {
	if match := refOfPart.FindStringSubmatch(ref); match != nil {
		return [2]string{call + "/" + match[1], match[2]}
	}
	return [2]string{call, ref}
}
