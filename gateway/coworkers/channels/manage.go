package channels

import (
	"context"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/base/fault"
)

var (
	errTooManyMembers = fault.New(fault.Invalid,
		"A channel has at most %d people and %d coworkers.", maxPeople, maxCoworkers)
	errNotOwner = fault.New(fault.Forbidden, "Only the owner of this channel can do that.")
)

// Flags are one member's own settings for a channel. A nil flag is left as it is.
type Flags struct{ Pinned, Archived, Unread *bool }

// SetFlags pins, archives or marks a channel for the person. A new message brings an archived channel back.
func (s *Service) SetFlags(ctx context.Context, person, id string, flags Flags) error {
	changed, err := s.store.ChannelMark(ctx, db.ChannelMarkParams{
		ChannelID: id, PersonID: person, Pinned: flags.Pinned, Archived: flags.Archived, Unread: flags.Unread,
	})
	if changed > 0 {
		s.store.Publish(ListTopic(person))
	}
	return err
}

// Rename sets a channel's title for all its members. A channel with no title shows its name.
func (s *Service) Rename(ctx context.Context, person, id, title string) error {
	title = strings.Join(strings.Fields(Clean(title)), " ")
	if err := fault.Length("title", title, false, maxName); err != nil {
		return err
	}
	return s.manage(ctx, person, id, func(q *db.Queries, _ Channel) error {
		return q.ChannelRename(ctx, db.ChannelRenameParams{ID: id, Title: title})
	})
}

// Member names a person, by id or email address, or else a coworker.
type Member struct{ Person, CoworkerID string }

// AddMember brings in a person or a coworker, who then gets the channel's earlier messages too. Only its owner may.
func (s *Service) AddMember(ctx context.Context, person, id string, who Member) error {
	return s.manage(ctx, person, id, func(q *db.Queries, c Channel) error {
		switch {
		case c.OwnerID != person:
			return errNotOwner
		case c.Handle != nil:
			return fault.New(fault.Conflict, "This conversation is yours alone. Start a group to work with others.")
		case who.CoworkerID == "" && len(c.People) >= maxPeople,
			who.CoworkerID != "" && len(c.Coworkers) >= maxCoworkers:
			return errTooManyMembers
		case who.CoworkerID == "":
			return addPerson(ctx, q, id, who.Person)
		}
		params := db.CoworkerGetForParams{ID: Clean(who.CoworkerID), PersonID: person}
		if _, err := q.CoworkerGetFor(ctx, params); db.Missing(err) {
			return fault.New(fault.NotFound, "There is no coworker %.80q.", who.CoworkerID)
		} else if err != nil {
			return err
		}
		addCoworker := db.ChannelAddCoworkerParams{ChannelID: id, CoworkerID: who.CoworkerID}
		if err := q.ChannelAddCoworker(ctx, addCoworker); err != nil {
			return err
		}
		return q.ChannelNameByCoworkers(ctx, id)
	})
}

func addPerson(ctx context.Context, q *db.Queries, channel, who string) error {
	id, err := q.ColleagueFind(ctx, Clean(strings.TrimSpace(who)))
	if db.Missing(err) {
		return fault.New(fault.Invalid,
			"Nobody who can be in a channel has the address %.100q. An administrator can invite them.", who)
	} else if err != nil {
		return err
	}
	return q.ChannelJoin(ctx, db.ChannelJoinParams{ChannelID: channel, PersonID: id})
}

// RemoveMember removes a person or a coworker, and stops their turns there. The owner may remove anybody,
// and anybody may leave. When the owner leaves, the channel passes to another member.
func (s *Service) RemoveMember(ctx context.Context, person, id string, who Member) error {
	return s.manage(ctx, person, id, func(q *db.Queries, c Channel) error {
		out := db.ChannelDismissParams{
			ChannelID: id, CoworkerID: Clean(who.CoworkerID),
			Reason: "The person or the coworker has left the channel.",
		}
		i := slices.IndexFunc(c.People, func(p db.ChannelPeopleRow) bool {
			return p.ID == who.Person || strings.EqualFold(p.Email, who.Person)
		})
		if i >= 0 {
			out.PersonID = c.People[i].ID
		}
		hasCoworker := slices.ContainsFunc(c.Coworkers, func(coworker db.Coworker) bool {
			return coworker.ID == out.CoworkerID
		})
		switch {
		case out.PersonID == "" && !hasCoworker:
			return fault.New(fault.Invalid, "Name a person or a coworker who is in this channel.")
		case c.OwnerID != person && (hasCoworker || out.PersonID != person):
			return errNotOwner
		case hasCoworker && (len(c.Coworkers) == 1 || c.Handle != nil):
			return fault.New(fault.Conflict, "This channel cannot do without that coworker.")
		}
		if out.PersonID == c.OwnerID {
			if err := transferOwnership(ctx, q, id); err != nil {
				return err
			}
		}
		if err := q.ChannelDismiss(ctx, out); err != nil || !hasCoworker {
			return err
		}
		return q.ChannelNameByCoworkers(ctx, id)
	})
}

func transferOwnership(ctx context.Context, q *db.Queries, id string) error {
	passed, err := q.ChannelPassOn(ctx, id)
	if err == nil && passed == 0 {
		return fault.New(fault.Conflict,
			"Nobody else is in this channel, so you cannot leave it. Archive it or delete it.")
	}
	return err
}

// PrivateCoworkers returns, by the id of each member, the channel's coworkers that they cannot use.
func (s *Service) PrivateCoworkers(ctx context.Context, in Channel) (map[string][]db.ChannelClosedCoworkersRow, error) {
	rows, err := s.store.ChannelClosedCoworkers(ctx, in.ID)
	byPerson := map[string][]db.ChannelClosedCoworkersRow{}
	for _, row := range rows {
		byPerson[row.PersonID] = append(byPerson[row.PersonID], row)
	}
	return byPerson, err
}

// Delete erases a channel's messages, results and pictures for everybody, and stops its turns.
// The audit log keeps its rows. Only its owner may.
func (s *Service) Delete(ctx context.Context, person, id string) error {
	return s.manage(ctx, person, id, func(q *db.Queries, c Channel) error {
		if c.OwnerID != person {
			return errNotOwner
		}
		if err := q.ChannelDelete(ctx, db.ChannelDeleteParams{ID: id, Reason: "The channel was deleted."}); err != nil {
			return err
		}
		return q.ChannelErase(ctx, id)
	})
}

// Colleagues lists people whom the person could bring into a channel.
func (s *Service) Colleagues(ctx context.Context, person string) ([]db.ColleaguesRow, error) {
	return s.store.Colleagues(ctx, db.ColleaguesParams{ID: person, Most: 2000})
}

// manage changes a channel that the person is in, and wakes the lists of all who were or are in it.
func (s *Service) manage(ctx context.Context, person, id string, f func(*db.Queries, Channel) error) error {
	var before Channel
	err := s.Change(ctx, Clean(id), func(q *db.Queries) (err error) {
		if before, err = get(ctx, q, person, id); err != nil {
			return err
		}
		return f(q, before)
	})
	if err != nil {
		return err
	}
	s.wakeLists(before)
	if _, err := s.changed(ctx, person, id); fault.CodeOf(err) != fault.NotFound {
		return err
	}
	return nil
}

// changed reads a channel anew, and wakes its members' lists.
func (s *Service) changed(ctx context.Context, person, id string) (Channel, error) {
	c, err := s.Get(ctx, person, id)
	s.wakeLists(c)
	return c, err
}

func (s *Service) wakeLists(c Channel) {
	for _, person := range c.People {
		s.store.Publish(ListTopic(person.ID))
	}
}
