package computer

import (
	"slices"
	"strings"
	"unicode/utf8"

	"openbot/computers/browser"
	"openbot/gateway/policy/detect"
)

// kindsInForm returns the data.kinds that no argument shows: those of a number that the action
// completes together with the fields around it and, if it submits a form, of every number in that.
func kindsInForm(action browser.Action, target browser.Target) (kinds []string) {
	values := slices.Clone(target.Inputs.Values)
	at := target.Inputs.At
	entered := at >= 0 && at < len(values) && !action.Secret
	switch {
	case !entered:
	case action.Kind == browser.Type && (action.Mode == browser.Append || action.Mode == browser.Insert ||
		action.Mode == "" && action.Ref == ""):
		values[at] += action.Text
	case action.Kind == browser.Type:
		values[at] = action.Text
	case action.Kind == browser.Fill:
		values[at] = strings.Join(action.Values, "")
	case action.Kind == browser.Key && utf8.RuneCountInString(action.Key) == 1:
		values[at] += action.Key
	default:
		entered = false
	}
	submits := slices.ContainsFunc(target.Effects, func(e browser.Effect) bool { return e.Form.Submits })
	for _, span := range detect.InFields(values) {
		if submits || entered && span.First <= at && at <= span.Last {
			kinds = append(kinds, span.Kind)
		}
	}
	return kinds
}
