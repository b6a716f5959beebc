package turns

import (
	"context"
	"iter"
	"slices"
	"strings"

	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/agui"
)

// A browser takes less time to start than a model to answer, so one that is likely to be needed starts meanwhile.

// recentMessages is how far back a thread's use of the browser suggests more of it.
const recentMessages = 20

// leadsToBrowser reports whether the last message names a web address, or the thread has lately used the browser.
func leadsToBrowser(history []agui.Message) bool {
	recent := history[max(0, len(history)-recentMessages):]
	for i, m := range recent {
		asks := i == len(recent)-1 && m.Role == agui.RoleUser
		if asks && (strings.Contains(m.Content, "https://") || strings.Contains(m.Content, "http://")) {
			return true
		}
		browses := func(call agui.ToolCall) bool { return toolname.Name(call.Function.Name).UsesBrowser() }
		if slices.ContainsFunc(m.ToolCalls, browses) {
			return true
		}
	}
	return false
}

// watchForBrowser passes an answer on, and expects the browser as soon as the agent names one of its tools.
func (t *activeTurn) watchForBrowser(
	ctx context.Context, events iter.Seq2[agui.Event, error],
) iter.Seq2[agui.Event, error] {
	return func(yield func(agui.Event, error) bool) {
		for event, err := range events {
			if toolname.Name(event.ToolCallName).UsesBrowser() {
				t.expectBrowser(ctx)
			}
			if !yield(event, err) {
				return
			}
		}
	}
}

func (t *activeTurn) expectBrowser(ctx context.Context) {
	if !t.browserExpected && t.config.StartBrowser != nil {
		go t.config.StartBrowser(ctx, t.caller)
	}
	t.browserExpected = true
}
