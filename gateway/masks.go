package gateway

import (
	"slices"
	"strings"

	"openbot/computers/mask"
	"openbot/gateway/policy"
)

// What an agent writes for text that truly has the characters of a mask.
const (
	literalStored  = "[literal REDACTED]"
	literalEntered = "[literal dots]"
)

var literalMasks = strings.NewReplacer(literalStored, mask.Stored, literalEntered, mask.Entered)

var errMasked = &Stop{Status: Refused, Mendable: true, Reason: "Nothing was done, because this call has " +
	mask.Stored + " or " + mask.Entered + " in it. That is a mask for a secret that you were not shown, " +
	"and it would be written or sent in place of the real value. " +
	"To change a file that has a secret, leave the secret where it is: add to the file with append, or change " +
	"only the other parts with a command, such as sed -i 's/old/new/' FILE or sed -i '12s/.*/new line/' FILE. " +
	"To enter a password, use computer_sign_in or computer_request_secret. Anywhere else, leave that part out. " +
	"Only if the text should truly have these very characters, write " + literalStored + " or " + literalEntered +
	", which become them."}

// maskableIntents only look something up or show it to the person, so a mask in their arguments stands in for nothing.
var maskableIntents = []string{"read", "read_file", "list_files", "read_knowledge", "recall", "show"}

// readMasks notes whether the arguments hold a mask, and then puts in the masks that were asked for as literal text.
func (j *Job) readMasks() {
	editStrings(j.args, "", func(name, text string) string {
		// A ref may name an element by the text that its page showed.
		isRef := name == "ref" || name == "toRef" || name == "submitRef"
		j.masked = j.masked || !isRef && mask.In(text)
		return literalMasks.Replace(text)
	})
}

// refuseMasks stops a call that would write, type or send a mask, at its first step that does more than look.
// A call that resumes has been checked, and may come back with its literal masks already put in.
func (j *Job) refuseMasks(plan *Plan) error {
	acts := func(effect policy.Facts) bool { return !slices.Contains(maskableIntents, effect.Intent) }
	if j.masked && j.granted == nil && slices.ContainsFunc(plan.Effects, acts) {
		return errMasked
	}
	return nil
}

// editStrings replaces each string in a JSON value. edit also gets the name of the member that holds it.
func editStrings(value any, name string, edit func(name, text string) string) any {
	switch value := value.(type) {
	case string:
		return edit(name, value)
	case map[string]any:
		for name, member := range value {
			value[name] = editStrings(member, name, edit)
		}
	case []any:
		for i, item := range value {
			value[i] = editStrings(item, name, edit)
		}
	}
	return value
}
