package outbound

import (
	"fmt"
	"strings"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
)

// deeds word each consequence, as what a request would do.
var deeds = map[consequence.Kind]string{
	consequence.Pay:         "pay or order",
	consequence.Delete:      "delete something",
	consequence.Send:        "send a message",
	consequence.Share:       "share something",
	consequence.Publish:     "publish something",
	consequence.Credentials: "change credentials",
}

// name is a request's method and address, without the query, which is long and may hold tokens.
func (j *judged) name() string {
	address, _, _ := strings.Cut(j.facts.Request.URL, "?")
	return j.facts.Request.Method + " " + db.Text(address, 200)
}

// subject begins a sentence about a request.
func (j *judged) subject() string {
	switch {
	case j.isTunnel():
		return "The command's connection to " + j.Page.Host + ", which is not HTTP,"
	case j.Command != nil:
		return "The command's request " + j.name()
	}
	return "The page's request " + j.name()
}

// caveat follows a sentence that says that a request has not been sent.
func (j *judged) caveat() string {
	if j.Command != nil {
		return ""
	}
	return " " + mayPretend
}

func (j *judged) notSent(reason string) string {
	return j.subject() + " was not sent. " + reason + j.caveat()
}

func (j *judged) waits() string {
	const waits = " waits for a person's approval in their inbox"
	if j.Command != nil {
		return j.subject() + waits + ". If it has been given up by then, the approval lets you make it once more " +
			"within ten minutes. The command is not run again by itself."
	}
	return j.subject() + waits + ", and is sent when they give it. Do not send it again." + j.caveat()
}

// describe says in one line what some requests of one gesture would do, and what was done.
func describe(batch []*judged) (do, did string) {
	first := batch[0]
	var words []string
	for _, j := range batch {
		for _, found := range j.facts.Evidence {
			words = policy.Union(words, []string{deeds[found.Kind]})
		}
	}
	host := policy.PageAt(first.facts.Request.URL).Host
	switch {
	case len(words) > 0:
		do = strings.Join(words, " and ") + " on " + host
		do = strings.ToUpper(do[:1]) + do[1:]
	case first.Form:
		do = "Submit a form to " + host
	case first.facts.Request.Writes:
		do = "Send a change to " + host
	default:
		do = "Send a request to " + host
	}
	if first.Command != nil {
		return describeCommand(first, do)
	}
	sent := "its request"
	if len(batch) > 1 {
		sent = fmt.Sprintf("its %d requests", len(batch))
		do += fmt.Sprintf(", in %d requests", len(batch))
	}
	if first.gesture == nil {
		return do + ", which the page does by itself", "Let the page send " + sent + " to " + host
	}
	if name := first.gesture.Control.Name; name != "" {
		do += ", by “" + db.Text(name, 80) + "”"
	}
	return do, first.gesture.Did + ", and sent " + sent
}

// shownOf is what a person is shown of some requests of one gesture.
func shownOf(batch []*judged) (shown []calls.Field) {
	first := batch[0]
	add := func(label, value string) {
		if value != "" {
			shown = append(shown, calls.Field{Label: label, Value: value})
		}
	}
	if first.Command != nil {
		add("Command", first.Hide(db.Text(first.facts.Command, 4000)))
	} else if g := first.gesture; g != nil {
		add("After", g.Did)
		add("In the row", g.Row)
		add("The page asks", db.Text(g.Control.Dialog, 500))
	}
	for _, j := range batch {
		if to := policy.PageAt(j.facts.Request.URL).Host; to != j.facts.Page.Host {
			add("Sent to another site", to)
		}
		add("Request", j.name())
		add("Operation", j.facts.Request.Operation)
		for _, field := range j.HTTP.Shown(j.Hide) {
			shown = append(shown, calls.Field{Label: field.Name, Value: field.Value})
		}
	}
	return shown
}
