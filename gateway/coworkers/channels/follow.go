package channels

import (
	"context"
	"iter"
	"reflect"
	"slices"

	"openbot/db"
)

// Update is what changed in a channel.
type Update struct {
	// Items replace those with the same id, and otherwise go at the end, in this order.
	// A streaming item holds all of its text so far.
	Items []db.Item
	// Turn is the person's turn under way; its ID is empty if there is none.
	Turn db.Turn
	// Others are the channel's other turns. Of somebody else's, only the person and the coworker are filled in.
	Others []db.Turn
	// TurnsChanged reports a change to Turn or Others, and OutlineChanged one to the channel's title or members.
	TurnsChanged, OutlineChanged bool
	// Cursor resumes after this update, on any replica and after any restart.
	Cursor int64
}

// Follow yields a channel's changes after a cursor until ctx ends or an error occurs. The first
// update comes at once. Changes that pile up behind a slow reader are merged, and delay nobody.
func (s *Service) Follow(ctx context.Context, person, id string, cursor int64) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		channel, err := s.member(ctx, person, id)
		if err != nil {
			yield(Update{}, err)
			return
		}
		in, changed, stored := s.live.join(id)
		defer s.live.leave(id, changed)
		// A cursor ahead of the channel comes from before a backup was restored.
		v := viewer{Update: Update{Cursor: min(cursor, channel.Revision)}, person: person, shown: map[string]shown{}}
		for first := true; ; first = false {
			was := v.Update
			if err := s.catchUp(ctx, in, &v); err != nil {
				if ctx.Err() == nil {
					yield(Update{}, err)
				}
				return
			}
			v.TurnsChanged = first || !sameTurn(v.Turn, was.Turn) || !slices.EqualFunc(v.Others, was.Others, sameTurn)
			if (len(v.Items) > 0 || v.TurnsChanged || v.OutlineChanged) && !yield(v.Update, nil) {
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-stored:
				s.live.with(id, (*room).outdate)
			case <-changed:
			}
		}
	}
}

func sameTurn(a, b db.Turn) bool {
	return a.ID == b.ID && a.Status == b.Status && a.PersonID == b.PersonID && a.CoworkerID == b.CoworkerID
}

// catchUp makes the viewer's next update.
func (s *Service) catchUp(ctx context.Context, in *room, v *viewer) error {
	drafts, version := s.live.drafts(in.id)
	v.OutlineChanged = false
	if version <= v.version {
		v.merge(nil, drafts)
		return nil
	}
	now, err := in.read(ctx, s.store.Queries, in.id, version, v.Cursor)
	if err != nil {
		return err
	}
	if !slices.Contains(now.Members, v.person) {
		return ErrMissing
	}
	v.merge(v.take(now), drafts)
	// The snapshot is newer than the drafts, so a draft whose answer it lacks is finished.
	for _, d := range drafts {
		if d.received != nil && v.over(d.answer) {
			s.live.with(in.id, func(r *room) { r.drop(d.answer) })
		}
	}
	return nil
}

// take applies a snapshot to the viewer, and returns the changed items that the viewer may see.
func (v *viewer) take(now *snapshot) []db.Item {
	v.OutlineChanged = !reflect.DeepEqual(v.outline, now.ChannelOutlineRow)
	v.version = now.version
	v.outline = now.ChannelOutlineRow
	v.Turn = db.Turn{}
	v.Others = nil
	v.answers = nil
	v.ended = nil
	for _, row := range now.turns {
		v.answers = append(v.answers, answerOf(row.Turn))
		if row.AwaitsTurn {
			row.Turn.Status = Running
		}
		switch {
		case row.Turn.PersonID != v.person:
			v.Others = append(v.Others, db.Turn{PersonID: row.Turn.PersonID, CoworkerID: row.Turn.CoworkerID})
		case v.Turn.ID == "":
			v.Turn = row.Turn
		default:
			v.Others = append(v.Others, row.Turn)
		}
	}
	items := slices.DeleteFunc(slices.Clone(now.items), func(item db.Item) bool { return item.Revision <= v.Cursor })
	for _, item := range items {
		v.Cursor = max(v.Cursor, item.Revision)
	}
	return visibleTo(v.person, items)
}

type viewer struct {
	Update
	person  string
	version int64
	outline db.ChannelOutlineRow
	// answers are those in progress at the last snapshot. ended has the ids of the items that the
	// same snapshot found finished, since their turns may have been read just before they ended.
	answers []answer
	ended   map[string]bool
	shown   map[string]shown
}

// shown is how much a viewer has of a streaming item. One that came from the database has no answer.
type shown struct {
	answer
	length int
}

func (v *viewer) over(a answer) bool { return !slices.Contains(v.answers, a) }

func (v *viewer) merge(changes []db.Item, drafts []draft) {
	v.Items = nil
	var gone []string
	for id, d := range v.shown {
		if d.answer != (answer{}) && v.over(d.answer) {
			delete(v.shown, id)
			gone = append(gone, id)
		}
	}
	for _, item := range changes {
		if item.Status == Streaming {
			v.show(draft{Item: item})
			continue
		}
		if v.ended == nil {
			v.ended = map[string]bool{}
		}
		delete(v.shown, item.ID)
		v.Items = append(v.Items, item)
		v.ended[item.ID] = true
	}
	for _, d := range drafts {
		if seen := visibleTo(v.person, []db.Item{d.Item}); len(seen) > 0 && !v.over(d.answer) && !v.ended[d.ID] {
			d.Item = seen[0]
			v.show(d)
		}
	}
	// An answer that broke off may have left nothing in the database to take its draft away.
	for _, id := range gone {
		if v.place(id) < 0 {
			v.Items = append(v.Items, db.Item{ID: id, Status: Removed})
		}
	}
}

func (v *viewer) place(id string) int {
	return slices.IndexFunc(v.Items, func(item db.Item) bool { return item.ID == id })
}

// show passes on a streaming item if its text has grown.
// A draft takes precedence over the stored copy, which may be from an earlier attempt.
func (v *viewer) show(d draft) {
	last := v.shown[d.ID]
	unchanged := d.answer == last.answer && len(d.Text) <= last.length
	superseded := d.answer == (answer{}) && last.answer != d.answer
	if unchanged || superseded || d.Text == "" {
		return
	}
	v.shown[d.ID] = shown{d.answer, len(d.Text)}
	if i := v.place(d.ID); i >= 0 {
		d.Position = v.Items[i].Position
		v.Items[i] = d.Item
	} else {
		v.Items = append(v.Items, d.Item)
	}
}
