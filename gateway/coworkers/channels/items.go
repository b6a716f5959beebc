package channels

import (
	"cmp"
	"context"
	"iter"
	"math"
	"regexp"
	"slices"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/search"
	"openbot/gateway/base/toolname"
)

// The kinds of item.
const (
	User      = "user"      // a person's message: Text and Attachments; Interrupt while it waits to steer
	Reply     = "reply"     // a coworker's words: Text, in Markdown
	Reasoning = "reasoning" // what a coworker thought aloud: Text
	Progress  = "progress"  // what an agent reports of its own work: Tool says of what
	Call      = "call"      // a tool call: Text is its readable line; Tool, Args, Result, Reason, Rule and so on
	Notice    = "notice"    // why a turn ended early, or how a job ended: Text; Result has the job's output
	File      = "file"      // the card of the given file with the same ID: Text is its name, and Result a Card
)

// What a Progress item is of.
const (
	OfSteps        = "steps"         // Text has their names, one to a line
	OfSubagent     = "subagent"      // Text is its name and Args its description; Result, Reason
	OfSubagentText = "subagent-text" // Text, in Markdown; Args is the subagent's name
	OfActivity     = "activity"      // Text is its type and Result its content
	OfPlaybook     = "playbook"      // Text offers to save the turn as a playbook
	OfFiles        = "files"         // Text counts the turn's changed files; Args is set if a later turn came first
	OfState        = "state"         // Text names the fields that changed, and Result has their values
)

// The statuses of an item.
const (
	Done      = "done"
	Removed   = "removed"   // any kind: take it off the page
	Queued    = "queued"    // a message that waits for the turn under way, and can be removed
	Streaming = "streaming" // a reply or reasoning whose Text still grows
	Running   = "running"   // a call with no result yet
	Waiting   = "waiting"   // a call that waits for a person's answer to ApprovalID
	Refused   = "refused"   // a call that the gateway refused; Rule names the rule, if one did
	Own       = "own"       // a call of the agent's own tool, which no rule governs
	Failed    = "failed"    // a call or a notice
	Stopped   = "stopped"   // a call or a notice
	Limited   = "limited"   // a notice that a turn paused at a limit, and can be continued
)

const pageSize = 50

// Page is a turn of consecutive items.
type Page struct {
	Items []db.Item
	// Before, unless zero, asks for the next older page.
	Before int64
	// Cursor is where to follow the channel from.
	Cursor int64
}

// Page returns the newest items before a position (zero for the end), oldest first.
func (s *Service) Page(ctx context.Context, person, id string, before int64) (Page, error) {
	page, err := s.page(ctx, person, id, before, s.store.ItemPage)
	slices.Reverse(page.Items)
	drafts, _ := s.live.drafts(id)
	for _, d := range drafts {
		i := slices.IndexFunc(page.Items, func(item db.Item) bool {
			return item.ID == d.ID && item.Kind == d.Kind && item.Status == Streaming
		})
		if i >= 0 {
			page.Items[i].Text = d.Text
		}
	}
	return page, err
}

// Queue returns the person's messages that have not been sent, oldest first, however far back they lie.
func (s *Service) Queue(ctx context.Context, person, id string) ([]db.Item, error) {
	if _, err := s.member(ctx, person, id); err != nil {
		return nil, err
	}
	return s.store.ItemsQueuedBy(ctx, db.ItemsQueuedByParams{ChannelID: id, PersonID: person})
}

// IsKept reports whether a queued message waits for its person to send it, rather than for a turn to end.
func IsKept(item db.Item) bool { return item.Status == Queued && item.Reason != "" }

// Activity returns the commands, reads, listings and writes before a position (zero for the end), newest first.
func (s *Service) Activity(ctx context.Context, person, id string, before int64) (Page, error) {
	return s.page(ctx, person, id, before, func(ctx context.Context, p db.ItemPageParams) ([]db.Item, error) {
		return s.store.ItemActivity(ctx, db.ItemActivityParams{
			ChannelID: p.ChannelID, PersonID: p.PersonID, Before: p.Before, Most: p.Most, Tools: activityTools,
		})
	})
}

var activityTools = []string{
	string(toolname.RunCommand), string(toolname.ReadFile), string(toolname.ListFiles), string(toolname.WriteFile),
	string(toolname.EditFile), string(toolname.Job),
}

// IsActivity reports whether Activity lists the item.
func IsActivity(item db.Item) bool {
	return item.Kind == Call && item.Result != "" && slices.Contains(activityTools, item.Tool)
}

func (s *Service) page(
	ctx context.Context, person, id string, before int64,
	read func(context.Context, db.ItemPageParams) ([]db.Item, error),
) (Page, error) {
	// The cursor is read first, so that a change between the two reads is followed and not lost.
	channel, err := s.member(ctx, person, id)
	if err != nil {
		return Page{}, err
	}
	items, err := read(ctx, db.ItemPageParams{
		ChannelID: id, PersonID: person, Before: cmp.Or(before, math.MaxInt64), Most: pageSize + 1,
	})
	page := Page{Items: visibleTo(person, items), Cursor: channel.Revision}
	if len(items) > pageSize {
		page.Items = items[:pageSize]
		page.Before = items[pageSize-1].Position
	}
	return page, err
}

func isMessage(item db.Item) bool { return item.Kind == User || item.Kind == Reply }

// isShared reports whether an item is for all of its channel's members, as item_shared does in SQL.
func isShared(item db.Item) bool {
	return (isMessage(item) || item.Kind == File) && item.Status != Queued
}

// Words is what an item says to a reader who gets only text.
func Words(kind, text string) string {
	if kind == File {
		return "(Gave the file " + text + ".)"
	}
	return text
}

// MarksUnread reports whether the item marks its channel as unread.
func MarksUnread(item db.Item) bool {
	return item.Kind == Notice || isShared(item) && item.Status == Done
}

// componentTool matches the tools that show a component, as the query ItemPage does.
var componentTool = regexp.MustCompile(`^(show[A-Z]|custom_)`)

func showsComponent(item db.Item) bool {
	return item.Kind == Call && item.Status == Done && componentTool.MatchString(item.Tool)
}

// visibleTo keeps all of a person's own items, the cards of files, only the text of other people's messages, and
// a notice in place of each component that they were shown.
func visibleTo(person string, items []db.Item) []db.Item {
	items = slices.DeleteFunc(items, func(item db.Item) bool {
		return item.PersonID != person && !isShared(item) && !showsComponent(item)
	})
	for i, item := range items {
		if item.PersonID == person || item.Kind == File {
			continue
		}
		if showsComponent(item) {
			item.Kind = Notice
			item.Text = "The coworker showed a chart, a table or the like here. Only the person who asked can see it."
		}
		if item.Text == "" && len(item.Attachments) > 0 {
			item.Text = "(Gave the coworker a file.)"
		}
		items[i] = db.Item{
			ID:         item.ID,
			ChannelID:  item.ChannelID,
			PersonID:   item.PersonID,
			CoworkerID: item.CoworkerID,
			Position:   item.Position,
			Revision:   item.Revision,
			Kind:       item.Kind,
			Status:     item.Status,
			Text:       item.Text,
			CreatedAt:  item.CreatedAt,
		}
	}
	return items
}

// All yields each item that the person can see, oldest first.
func (s *Service) All(ctx context.Context, person string, in Channel) iter.Seq2[db.Item, error] {
	return func(yield func(db.Item, error) bool) {
		for after := int64(0); ; {
			items, err := s.store.ItemsAfter(ctx, db.ItemsAfterParams{
				ChannelID: in.ID, PersonID: person, After: after, Most: 200,
			})
			if err != nil {
				yield(db.Item{}, err)
			}
			if len(items) == 0 {
				return
			}
			after = items[len(items)-1].Position
			for _, item := range visibleTo(person, items) {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// Image returns the picture in the result of one of the person's calls.
func (s *Service) Image(ctx context.Context, person, itemID string) (db.ItemImage, error) {
	image, err := s.store.ItemImageGet(ctx, db.ItemImageGetParams{ItemID: Clean(itemID), PersonID: person})
	if db.Missing(err) {
		err = fault.New(fault.NotFound, "There is no such picture.")
	}
	return image, err
}

// PutItem adds an item to its turn's channel, or replaces the one with its id.
// Call it inside Change.
func PutItem(ctx context.Context, q *db.Queries, item db.Item) error {
	err := q.ItemPut(ctx, db.ItemPutParams{
		ID:          item.ID,
		TurnID:      item.TurnID,
		Kind:        item.Kind,
		Status:      item.Status,
		Text:        Clean(item.Text),
		Attachments: item.Attachments,
		CallID:      Clean(item.CallID),
		Interrupt:   item.Interrupt,
		Tool:        Clean(item.Tool),
		Args:        Clean(item.Args),
		Reason:      Clean(item.Reason),
		AllowHost:   Clean(item.AllowHost),
		Rule:        Clean(item.Rule),
		ApprovalID:  item.ApprovalID,
		Result:      Clean(item.Result),
		HasImage:    item.HasImage,
	})
	if err != nil || item.Status != Done || !isShared(item) {
		return err
	}
	return q.ItemTextPut(ctx, db.ItemTextPutParams{ID: item.ID, Folded: search.Fold(Clean(item.Text))})
}

// Change runs f in a transaction that locks the channel, then wakes its viewers.
func (s *Service) Change(ctx context.Context, id string, f func(*db.Queries) error) error {
	defer s.store.Publish(db.ChannelTopic(id))
	return s.store.Tx(ctx, func(q *db.Queries) error {
		if err := q.ChannelLock(ctx, id); err != nil {
			return err
		}
		return f(q)
	})
}

// Announce tells a turn's viewers and its person's list that its status has changed.
func (s *Service) Announce(turn db.Turn) {
	s.store.Publish(db.ChannelTopic(turn.ChannelID))
	s.store.Publish(ListTopic(turn.PersonID))
}
