// Package advisor has a model help with the policy: it drafts a rule from a sentence, and reviews actions for the
// field reviewer.doubts. It can neither save a rule nor permit an action.
package advisor

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"openbot/gateway/coworkers/agui"
)

// Model yields the events of one reply.
type Model func(context.Context, agui.Input) iter.Seq2[agui.Event, error]

var errNoJSON = errors.New("the answer holds no JSON object")

// ask reads the JSON object in the model's answer into answer.
func (m Model) ask(ctx context.Context, patience time.Duration, instructions, question string, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	in := agui.Input{ThreadID: uuid.NewString(), RunID: uuid.NewString(), Messages: []agui.Message{
		{ID: "task", Role: agui.RoleSystem, Content: instructions},
		{ID: "question", Role: agui.RoleUser, Content: question},
	}}
	reply, err := agui.Collect(in, m(ctx, in))
	if err != nil {
		return err
	}
	for _, message := range slices.Backward(reply.Messages) {
		_, object, _ := strings.Cut(message.Content, "{")
		if message.Role == agui.RoleAssistant && json.NewDecoder(strings.NewReader("{"+object)).Decode(answer) == nil {
			return nil
		}
	}
	return errNoJSON
}
