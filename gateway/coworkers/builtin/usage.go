package builtin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/url"

	"charm.land/fantasy"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/usage"
)

// meter measures one request to a model, so that its tokens are counted even if the provider reports none.
type meter struct {
	reported fantasy.Usage
	// output is the weight of the text, reasoning and calls that have arrived.
	output int
}

func (m *meter) observe(part fantasy.StreamPart) {
	switch part.Type {
	case fantasy.StreamPartTypeFinish:
		m.reported = part.Usage
	case fantasy.StreamPartTypeToolInputStart:
		m.output += weigh(part.ToolCallName)
	case fantasy.StreamPartTypeToolInputDelta:
		m.output += weigh(part.Delta) + weigh(part.ToolCallInput)
	case fantasy.StreamPartTypeTextDelta, fantasy.StreamPartTypeReasoningDelta:
		m.output += weigh(part.Delta)
	}
}

// count adds the request that has just ended with err to r.used. A figure that the provider left out is estimated.
func (r *translator) count(ctx context.Context, p prompt, err error) {
	if r.meter == (meter{}) && !r.mayBeBilled(ctx, err) {
		return
	}
	u := r.meter.reported
	if r.dialect == googleDialect {
		u = cmp.Or(lastGoogleUsage(r.rawBody.tail), u)
	}
	used := agui.Usage{
		Provider: r.ID, Model: r.model,
		InputTokens: u.InputTokens + u.CacheReadTokens + u.CacheCreationTokens, OutputTokens: u.OutputTokens,
		ReasoningTokens:   u.ReasoningTokens,
		CachedInputTokens: u.CacheReadTokens, CacheWriteInputTokens: u.CacheCreationTokens,
	}
	if r.dialect == googleDialect {
		// Google's input already includes its cache, and its output leaves out reasoning.
		used.InputTokens = u.InputTokens
		used.OutputTokens = u.OutputTokens + u.ReasoningTokens
	}
	if r.dialect == openAIDialect && used.InputTokens > 0 {
		used.CacheWriteInputTokens = min(r.extras.cacheWrites, u.InputTokens)
		// xAI, and Google in this format, leave reasoning out of the output but not out of the total.
		used.OutputTokens = max(used.OutputTokens, u.TotalTokens-used.InputTokens)
		if used.OutputTokens < used.ReasoningTokens {
			// Some gateways leave it out of both.
			used.OutputTokens += used.ReasoningTokens
		}
	}
	if used.InputTokens <= 0 {
		used.InputTokens = tokensOf(p.weight)
		used.Estimated = true
	}
	if used.OutputTokens <= 0 && r.meter.output > 0 {
		used.OutputTokens = tokensOf(r.meter.output)
		used.Estimated = true
	}
	used.TotalTokens = used.InputTokens + used.OutputTokens
	r.used = append(r.used, used)
}

// lastGoogleUsage reads the count in the last chunk of a stream. Each chunk has the total so far, which the
// library adds up.
func lastGoogleUsage(stream []byte) fantasy.Usage {
	const key = `"usageMetadata":`
	at := bytes.LastIndex(stream, []byte(key))
	var last struct{ PromptTokenCount, CachedContentTokenCount, CandidatesTokenCount, ThoughtsTokenCount int64 }
	if at < 0 || json.NewDecoder(bytes.NewReader(stream[at+len(key):])).Decode(&last) != nil {
		return fantasy.Usage{}
	}
	return fantasy.Usage{
		InputTokens: last.PromptTokenCount, CacheReadTokens: last.CachedContentTokenCount,
		OutputTokens: last.CandidatesTokenCount, ReasoningTokens: last.ThoughtsTokenCount,
	}
}

// mayBeBilled reports whether a request that brought nothing back could have been worked on:
// it was neither refused nor left unsent.
func (r *translator) mayBeBilled(ctx context.Context, err error) bool {
	_, unsent := errors.AsType[*url.Error](err)
	_, stalled := errors.AsType[*agui.StallError](err)
	return r.asRefusal(err) == nil && (!unsent || stalled || ctx.Err() != nil)
}

func tokensOf(weight int) int64 { return int64((weight + token - 1) / token) }

// record counts tokens that belong to no turn, under a purpose.
func (m *Models) record(ctx context.Context, purpose string, used []agui.Usage) {
	err := usage.Record(context.WithoutCancel(ctx), m.config.Store.Queries, db.Turn{CoworkerID: purpose}, true, used)
	if err != nil {
		slog.Warn("could not count a model's tokens", "error", err)
	}
}
