package memory

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
)

const perRecall = 25

// Family returns the tools.
func (s Service) Family() gateway.Family {
	tools := []*gateway.Tool{
		gateway.NewTool(toolname.MemoryRemember,
			"Keep one short, lasting fact about this person for later conversations.", s.remember),
		gateway.NewTool(toolname.MemoryRecall, "List the facts that you kept about this person.", s.recall),
		gateway.NewTool(toolname.MemoryForget, "Delete a kept fact.", s.forget),
	}
	for _, tool := range tools {
		tool.Events = decisions.Events{TargetType: "memory"}
	}
	return gateway.Family{Name: "memory", Title: "Memory", Tools: tools, Offer: s.briefing}
}

// briefing tells the agent only that there are facts. Their text must come by a recall, which the policy judges.
func (s Service) briefing(ctx context.Context, caller calls.Caller) ([]*gateway.Tool, string, error) {
	count, err := s.Store.MemoryCount(ctx, db.MemoryCountParams{
		PersonID: caller.Person.ID, CoworkerID: caller.Coworker.ID,
	})
	if err != nil || count == 0 {
		return nil, "", err
	}
	return nil, "You have kept facts about this person. " +
		"Call memory_recall when their preferences or earlier work could matter.", nil
}

func step(
	ctx context.Context, call *gateway.Call, intent, do, did string,
	shows []calls.Field, act func(context.Context) error,
) error {
	return call.Simply(ctx, calls.Plan{Do: do, Did: did, Shows: shows, Effects: []policy.Facts{{Intent: intent}}}, act)
}

type rememberArgs struct {
	Fact string `json:"fact"`
}

func (s Service) remember(ctx context.Context, call *gateway.Call, args rememberArgs) (calls.Fields, error) {
	fact, err := normalize(args.Fact)
	if err != nil {
		return nil, calls.Unfit(err)
	}
	var id string
	shows := []calls.Field{{Label: "Fact", Value: fact}}
	err = step(ctx, call, "remember", "Remember a fact", "Remembered a fact", shows, func(ctx context.Context) error {
		return s.Store.Tx(ctx, func(q *db.Queries) (err error) {
			id, err = add(ctx, q, call.Caller, fact)
			return err
		})
	})
	return calls.Fields{"id": id}, err
}

func add(ctx context.Context, q *db.Queries, caller calls.Caller, fact string) (string, error) {
	person := caller.Person.ID
	coworker := caller.Coworker.ID
	if err := q.MemoryLock(ctx, person); err != nil {
		return "", err
	}
	params := db.MemoryFindParams{PersonID: person, CoworkerID: coworker, Fact: fact}
	if id, err := q.MemoryFind(ctx, params); !db.Missing(err) {
		return id, err
	}
	if count, err := q.MemoryCount(ctx, db.MemoryCountParams{PersonID: person, CoworkerID: coworker}); err != nil {
		return "", err
	} else if count >= MaxFacts {
		return "", fmt.Errorf("you already keep %d facts about this person, which is the limit: forget one first",
			MaxFacts)
	}
	id := strings.ToLower(rand.Text()[:12]) // short, since a model reads and repeats it
	return id, q.MemoryAdd(ctx, db.MemoryAddParams{
		ID: id, PersonID: person, CoworkerID: coworker, Fact: fact, ThreadID: caller.Thread,
	})
}

type recallArgs struct {
	Query  string `json:"query,omitempty" jsonschema:"words to look for; the newest facts if none has them"`
	Offset uint16 `json:"offset,omitempty"`
}

type recalled struct {
	ID   string `json:"id"`
	Fact string `json:"fact"`
	Date string `json:"date"`
}

func (s Service) recall(ctx context.Context, call *gateway.Call, args recallArgs) (calls.Fields, error) {
	result := calls.Fields{"untrusted": calls.Untrusted}
	err := step(ctx, call, "recall", "Recall facts", "Recalled facts", nil, func(ctx context.Context) error {
		rows, err := s.Store.MemoryRecall(ctx, db.MemoryRecallParams{
			PersonID: call.Person.ID, CoworkerID: call.Coworker.ID, Query: db.Text(args.Query, MaxLength),
		})
		if err != nil {
			return err
		}
		unrelated := slices.IndexFunc(rows, func(row db.MemoryRecallRow) bool { return row.Words == 0 })
		if unrelated > 0 {
			rows = rows[:unrelated]
		}
		rows = rows[min(int(args.Offset), len(rows)):]
		if len(rows) > perRecall {
			rows = rows[:perRecall]
			result["nextOffset"] = args.Offset + perRecall
		}
		var seen policy.Seen
		facts := make([]recalled, len(rows))
		texts := make([]*string, len(rows))
		for i, row := range rows {
			facts[i] = recalled{row.ID, row.Fact, row.UpdatedAt.UTC().Format(time.DateOnly)}
			texts[i] = &facts[i].Fact
			seen.Hosts = append(seen.Hosts, row.Hosts...)
			seen.Servers = append(seen.Servers, row.Servers...)
			seen.Kinds = append(seen.Kinds, row.Kinds...)
		}
		result["facts"] = facts
		return call.Read(ctx, seen, texts...)
	})
	return result, err
}

type forgetArgs struct {
	ID string `json:"id" jsonschema:"from memory_recall"`
}

func (s Service) forget(ctx context.Context, call *gateway.Call, args forgetArgs) (calls.Fields, error) {
	id := db.Text(args.ID, 100)
	shows := []calls.Field{{Label: "Fact", Value: id}}
	return nil, step(ctx, call, "forget", "Forget a fact", "Forgot a fact", shows, func(ctx context.Context) error {
		rows, err := s.Store.MemoryForget(ctx, db.MemoryForgetParams{
			ID: id, PersonID: call.Person.ID, CoworkerID: call.Coworker.ID,
		})
		if err == nil && rows == 0 {
			return errNoFact
		}
		return err
	})
}
