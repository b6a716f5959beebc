// Package channels keeps conversations: who is in them, the threads inside them,
// the items that they show, and how a viewer follows those without gaps. Methods
// take the id of the person who asks; a channel of somebody else's is NotFound.
// Members share their messages and the coworkers' replies. A turn's other items are visible only to its person.
package channels

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/roster"
)

const (
	maxCoworkers = 20
	maxName      = 120
	maxPeople    = 200
	maxListed    = 50
)

// Service is the deployment's channels.
type Service struct {
	store  *db.Store
	roster *roster.Roster
	live   live
}

// New returns the channels kept in store.
func New(store *db.Store, coworkers *roster.Roster) *Service {
	return &Service{
		store: store, roster: coworkers, live: live{bus: store.Bus, rooms: map[string]*room{}, relay: newRelay()},
	}
}

// Channel is a conversation as one of its members sees it.
type Channel struct {
	db.Channel
	Pinned, Archived, Unread bool
	// Coworkers starts with the one that answers the member. A deleted one has DeletedAt set.
	Coworkers []db.Coworker
	// Closed marks the coworkers that the member may not use. Only their name, title and avatar are filled in.
	Closed map[string]bool
	People []db.ChannelPeopleRow
	// Former are the coworkers that have left. Names has the name of every present or former member, by id.
	Former []db.Coworker
	Names  map[string]string
}

// Create starts a new conversation with the coworkers, and with any colleagues, named by id or email address.
func (s *Service) Create(
	ctx context.Context, person string, coworkerIDs []string, colleagues ...string,
) (Channel, error) {
	if len(colleagues) >= maxPeople {
		return Channel{}, errTooManyMembers
	}
	return s.open(ctx, person, coworkerIDs, "", nil, colleagues...)
}

// Direct returns the person's one lasting conversation with a coworker.
func (s *Service) Direct(ctx context.Context, person, coworkerID string) (Channel, error) {
	return s.open(ctx, person, []string{coworkerID}, "", new("bot:"+coworkerID))
}

// Packaged lists the channels of the tenant package that the person's groups admit them to.
func (s *Service) Packaged(ctx context.Context, person string) ([]db.PackageChannel, error) {
	return s.store.PackageChannelList(ctx, person)
}

// OpenPackaged returns the person's own conversation in one of the package's channels.
func (s *Service) OpenPackaged(ctx context.Context, person, id string) (Channel, error) {
	declared, err := s.Packaged(ctx, person)
	if i := slices.IndexFunc(declared, func(c db.PackageChannel) bool { return c.ID == id }); i >= 0 {
		return s.open(ctx, person, declared[i].CoworkerIds, declared[i].Name, new("package:"+id))
	}
	return Channel{}, cmp.Or(err, ErrMissing)
}

func (s *Service) open(
	ctx context.Context, person string, coworkerIDs []string, name string, handle *string, colleagues ...string,
) (c Channel, err error) {
	if len(coworkerIDs) == 0 || len(coworkerIDs) > maxCoworkers {
		return c, fault.New(fault.Invalid, "A channel needs between 1 and %d coworkers.", maxCoworkers)
	}
	var ids, names []string
	for _, id := range coworkerIDs {
		if slices.Contains(ids, id) {
			continue
		}
		coworker, err := s.roster.Get(ctx, person, id)
		if err != nil {
			return c, err
		}
		ids = append(ids, id)
		names = append(names, coworker.Name)
	}
	if name == "" {
		name = strings.Join(names, ", ")
	}
	err = s.store.Tx(ctx, func(q *db.Queries) error {
		c.Channel, err = q.ChannelCreate(ctx, db.ChannelCreateParams{
			ID: uuid.NewString(), Name: Shorten(name, maxName), OwnerID: person, Handle: handle,
		})
		if err != nil {
			return err
		}
		if err := q.ChannelJoin(ctx, db.ChannelJoinParams{ChannelID: c.ID, PersonID: person}); err != nil {
			return err
		}
		for _, who := range colleagues {
			if err := addPerson(ctx, q, c.ID, who); err != nil {
				return err
			}
		}
		return q.ChannelSetCoworkers(ctx, db.ChannelSetCoworkersParams{ChannelID: c.ID, CoworkerIds: ids})
	})
	if err != nil {
		return c, err
	}
	return s.changed(ctx, person, c.ID)
}

// Get returns a channel of which the person is a member.
func (s *Service) Get(ctx context.Context, person, id string) (Channel, error) {
	return get(ctx, s.store.Queries, person, id)
}

func get(ctx context.Context, q *db.Queries, person, id string) (Channel, error) {
	row, err := q.ChannelGet(ctx, db.ChannelGetParams{ID: Clean(id), PersonID: person})
	if err != nil {
		return Channel{}, missing(err)
	}
	c := Channel{
		Channel: row.Channel, Pinned: row.Pinned, Archived: row.Archived,
		Unread: row.Unread, Closed: map[string]bool{}, Names: map[string]string{},
	}
	coworkers, err := q.ChannelCoworkers(ctx, db.ChannelCoworkersParams{ChannelID: id, PersonID: person})
	if err != nil {
		return c, err
	}
	for _, b := range coworkers {
		coworker := b.Coworker
		if !b.Usable {
			c.Closed[coworker.ID] = true
			coworker = db.Coworker{
				ID: coworker.ID, Name: coworker.Name, Title: coworker.Title,
				AvatarSeed: coworker.AvatarSeed, DeletedAt: coworker.DeletedAt,
			}
		}
		if b.Present {
			c.Coworkers = append(c.Coworkers, coworker)
		} else {
			c.Former = append(c.Former, coworker)
		}
	}
	people, err := q.ChannelPeople(ctx, id)
	for _, p := range people {
		c.Names[p.ID] = p.Name
		if p.Present {
			c.People = append(c.People, p)
		}
	}
	return c, err
}

// Coworker returns a coworker that is or was in the channel.
func (c Channel) Coworker(id string) (db.Coworker, bool) {
	all := slices.Concat(c.Coworkers, c.Former)
	i := slices.IndexFunc(all, func(coworker db.Coworker) bool { return coworker.ID == id })
	return all[max(0, i)], i >= 0
}

// List returns the top of the person's list of channels.
func (s *Service) List(ctx context.Context, person string) ([]db.ChannelListRow, error) {
	return s.Browse(ctx, db.ChannelListParams{PersonID: person, Most: maxListed})
}

// Browse returns a part of a person's channels: the pinned, then the most recently active.
// Status is that of their turn under way there, or empty.
func (s *Service) Browse(ctx context.Context, part db.ChannelListParams) ([]db.ChannelListRow, error) {
	return s.store.ChannelList(ctx, part)
}

// ListTopic is published when what List returns for the person has changed.
func ListTopic(person string) string { return "channels:" + person }

// Thread returns the person's thread with the coworker that answers in the channel.
func (s *Service) Thread(ctx context.Context, person string, in Channel) (db.Thread, error) {
	return s.thread(ctx, person, in.Coworkers[0].ID, in.ID)
}

// WatchedThread returns the thread whose screen the channel shows: that of the coworker's current turn, or else Thread.
func (s *Service) WatchedThread(ctx context.Context, person string, in Channel) (string, error) {
	turn, err := s.store.TurnCurrent(ctx, db.TurnCurrentParams{ChannelID: in.ID, PersonID: person})
	if err == nil && turn.CoworkerID == in.Coworkers[0].ID {
		return turn.ThreadID, nil
	} else if err != nil && !db.Missing(err) {
		return "", err
	}
	thread, err := s.Thread(ctx, person, in)
	return thread.ID, err
}

// APIThread returns the thread that the person's API calls to a coworker belong to.
func (s *Service) APIThread(ctx context.Context, person string, coworker db.Coworker) (db.Thread, error) {
	return s.thread(ctx, person, coworker.ID, "")
}

func (s *Service) thread(ctx context.Context, person, coworker, channel string) (db.Thread, error) {
	thread, err := s.store.ThreadFind(ctx, db.ThreadFindParams{
		PersonID: person, CoworkerID: coworker, ChannelID: channel,
	})
	if db.Missing(err) {
		return s.store.ThreadCreate(ctx, db.ThreadCreateParams{
			ID: uuid.NewString(), PersonID: person, CoworkerID: coworker, ChannelID: channel,
		})
	}
	return thread, err
}

func (s *Service) member(ctx context.Context, person, id string) (db.Channel, error) {
	row, err := s.store.ChannelGet(ctx, db.ChannelGetParams{ID: Clean(id), PersonID: person})
	return row.Channel, missing(err)
}

// ErrMissing is for a channel that does not exist, or that the person is not in.
var ErrMissing = fault.New(fault.NotFound, "There is no such channel.")

func missing(err error) error {
	if db.Missing(err) {
		return ErrMissing
	}
	return err
}

// Shorten puts text on one line of at most limit characters.
func Shorten(text string, limit int) string {
	var line []rune
	for word := range strings.FieldsSeq(text) {
		line = append(append(line, ' '), []rune(word)...)
		if len(line)-1 > limit {
			return strings.TrimSpace(string(line[:limit])) + "…"
		}
	}
	return strings.TrimSpace(string(line))
}

// Clean makes text storable in a column, without shortening it.
func Clean(text string) string { return db.Text(text, math.MaxInt) }
