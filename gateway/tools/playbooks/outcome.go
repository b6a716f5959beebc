package playbooks

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/routines"
	"openbot/gateway/coworkers/turns"
)

// Judge is a routines.Judge. It reports a run whose playbook stopped, even though its turn succeeded.
func Judge(ctx context.Context, q *db.Queries, turn db.Turn) (status, reason string, err error) {
	p, err := playOf(ctx, q, turn.ID)
	if db.Missing(err) {
		return "", "", nil
	} else if err != nil || p.Status != HandedOver {
		return "", "", err
	}
	reason = fmt.Sprintf("The playbook “%s” stopped at step %d. %s", p.name, p.Begun, p.Reason)
	repaired, err := p.tookOver(ctx, q)
	if repaired {
		return routines.HandedOver, reason + " The coworker carried on: check what it did.", err
	}
	return turns.Failed, reason, err
}

// callsSince returns the calls that came after the step at which the play stopped.
func (p play) callsSince(calls []db.Item) []db.Item {
	return calls[slices.IndexFunc(calls, func(call db.Item) bool { return call.ID == p.callID() })+1:]
}

// tookOver reports whether the coworker acted after the hand-over, and its last action worked.
func (p play) tookOver(ctx context.Context, q *db.Queries) (bool, error) {
	calls, err := q.ItemCalls(ctx, p.TurnID)
	if err != nil {
		return false, err
	}
	for _, call := range slices.Backward(p.callsSince(calls)) {
		if acts(call) {
			status, _ := verdict(call)
			return status == "", nil
		}
	}
	return false, nil
}

// browsingTools move about a page and change nothing.
var browsingTools = []toolname.Name{toolname.Scroll, toolname.Hover, toolname.Wait, toolname.Back, toolname.Tabs}

func acts(call db.Item) bool {
	tool := toolname.Name(call.Tool)
	return strings.HasPrefix(call.Tool, "computer_") &&
		!slices.Contains(readingTools, tool) && !slices.Contains(browsingTools, tool)
}

// closeHandOver notes whether the coworker carried on. If it did not, a batch's row has failed.
func (p *play) closeHandOver(ctx context.Context, q *db.Queries, turn db.Turn) error {
	tookOver, err := p.tookOver(ctx, q)
	switch {
	case err != nil:
		return err
	case tookOver && turn.Status == turns.Succeeded:
		p.Repaired = true
		return q.PlayMarkRepaired(ctx, p.ID)
	case p.Cause == ByRow:
		p.Status = turns.Failed
		return p.move(p.Status, p.Reason)(ctx, q)
	}
	return nil
}

var (
	// formError matches how an English page says that it did not accept a form.
	formError = regexp.MustCompile(`(?i)^\W*(?:error|sorry|oops|invalid|failed to|unable to|please (?:correct|fix))\b` +
		`|\b(?:is|was|are) (?:invalid|not valid|not a valid)\b|\bis required\W*$|\bwent wrong\b` +
		`|\b(?:could not|couldn['’]t|was not|wasn['’]t) (?:be )?(?:saved` +
		`|sent|created|submitted|processed|accepted|placed|added)\b` +
		`|\balready (?:exists|in use|taken|been taken)\b`)
	// rejection counts as an error too, unless the playbook's purpose is to reject something.
	rejection = regexp.MustCompile(`(?i)^\W*(?:rejected|declined|refused)\b` +
		`|\b(?:was|has been) (?:rejected|declined|refused)\b`)
	rejecting = regexp.MustCompile(`(?i)reject|decline|refuse|deny`)
)

// maxErrorLine is the length of the longest line that counts as a message rather than as a page's prose.
const maxErrorLine = 200

// pageErrorAfter returns the line in which the page refused a play's last step, if any.
// A playbook that ends by waiting for a success message needs no such check.
func (p play) pageErrorAfter(calls []db.Item) string {
	step := p.recipe.Steps[len(p.recipe.Steps)-1]
	last := slices.IndexFunc(calls, func(call db.Item) bool { return call.ID == p.callID() })
	if last < 0 || !slices.Contains([]string{"click", "double-click", "key", "accept"}, step.Do) {
		return ""
	}
	var before strings.Builder
	for _, call := range calls[:last] {
		before.WriteString(resultOf(call).Text)
	}
	rejects := slices.ContainsFunc(p.recipe.Steps, func(s Step) bool { return rejecting.MatchString(s.Name + s.Value) })
	for line := range strings.Lines(resultOf(calls[last]).Text) {
		line = strings.TrimSpace(line)
		if len(line) > maxErrorLine || strings.Contains(line, "|") || strings.Contains(before.String(), line) {
			continue
		}
		own := line
		for _, value := range p.recipe.values() {
			if formError.MatchString(value) || rejection.MatchString(value) {
				own = strings.ReplaceAll(own, value, "…") // the page only repeats what was typed
			}
		}
		if formError.MatchString(own) || !rejects && rejection.MatchString(own) {
			return line
		}
	}
	return ""
}
