package calls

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
	"only the other parts with computer_edit_file, or with a command such as sed -i '12s/.*/new line/' FILE. " +
	"To enter a password, use computer_sign_in or computer_request_secret. Anywhere else, leave that part out. " +
	"Only if the text should truly have these very characters, write " + literalStored + " or " + literalEntered +
	", which become them."}

// maskableIntents only look something up or show it to the person, so a mask in their arguments stands in for nothing.
var maskableIntents = []string{"read", "read_file", "list_files", "read_knowledge", "recall", "show"}

// RefuseMasks stops a call that would write, type or send a mask, at its first step that does more than look.
// A call with parts is stopped at its very first step.
func (a Args) RefuseMasks(effects []policy.Facts) error {
	acts := func(effect policy.Facts) bool { return !slices.Contains(maskableIntents, effect.Intent) }
	if a.masked && (a.ofPart || slices.ContainsFunc(effects, acts)) {
		return errMasked
	}
	return nil
}

// holdsMask searches a JSON value, but for its refs, which may name an element by the text that its page showed.
func holdsMask(value any) bool {
	switch value := value.(type) {
	case string:
		return mask.In(value)
	case []any:
		return slices.ContainsFunc(value, holdsMask)
	case map[string]any:
		for name, member := range value {
			isRef := name == "ref" || name == "toRef" || name == "submitRef"
			if mask.In(name) || !isRef && holdsMask(member) {
				return true
			}
		}
	}
	return false
}

func putLiteralMasks(value any) any {
	switch value := value.(type) {
	case string:
		return literalMasks.Replace(value)
	case []any:
		for i, item := range value {
			value[i] = putLiteralMasks(item)
		}
	case map[string]any:
		for name, member := range value {
			value[name] = putLiteralMasks(member)
		}
	}
	return value
}
