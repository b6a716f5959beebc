package api

import (
	"cmp"
	"time"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
	"openbot/handlers"
)

// Channels serves a person's channels, and search in them.
type Channels struct{ handlers.Callers }

func (h Channels) operations(r *registry) {
	r.tag = "Conversations"
	add(r, r.SignedIn, h.list, operation{
		ID: "listChannels", Route: "GET /api/channels", Summary: "List your channels",
		Description: "The pinned come first, then the last active.",
	})
	add(r, r.SignedIn, h.create, operation{
		ID: "createChannel", Route: "POST /api/channels", Status: 201, Summary: "Start a channel",
		Example: `{"agentIds": ["risk-analyst"]}`,
	})
	add(r, r.SignedIn, h.get, operation{
		ID: "getChannel", Route: "GET /api/channels/{channel}", Summary: "Read a channel",
	})
	add(r, r.SignedIn, h.change, operation{
		ID: "changeChannel", Route: "PATCH /api/channels/{channel}",
		Summary: "Rename a channel, choose its model, or mark it in your list",
		Example: `{"title": "Orders", "pinned": true}`,
	})
	add(r, r.SignedIn, h.delete, operation{
		ID: "deleteChannel", Route: "DELETE /api/channels/{channel}", Summary: "Delete a channel",
	})
	add(r, r.SignedIn, h.addMember, operation{
		ID: "addMember", Route: "POST /api/channels/{channel}/members", Summary: "Add a person or a coworker",
		Description: "For the channel's owner. Name one of the two.", Example: `{"agentId": "knowledge"}`,
	})
	add(r, r.SignedIn, h.removeMember, operation{
		ID: "removeMember", Route: "POST /api/channels/{channel}/members/remove",
		Summary: "Take out a person or a coworker, or leave", Example: `{"agentId": "knowledge"}`,
	})
	add(r, r.SignedIn, h.export, operation{
		ID: "exportChannel", Route: "GET /api/channels/{channel}/export",
		Summary: "Export all that you see of a channel", Answer: channelExport{}, Gives: []string{"text/markdown"},
	})
	add(r, r.SignedIn, h.search, operation{
		ID: "search", Route: "GET /api/search", Summary: "Search your channels and messages",
	})
}

const channelsPerAnswer = 100

type channelQuery struct {
	Archived flag `query:"archived"`
	Part
}

type channelList struct {
	Channels []channelSummary `json:"channels" maxItems:"100"`
	More
}

// ChannelName is what every answer says of a channel.
type ChannelName struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Title string `json:"title"`
}

type channelSummary struct {
	ChannelName
	Coworker string    `json:"agentId"`
	ActiveAt time.Time `json:"activeAt"`
	Status   string    `json:"status" enum:"idle,queued,running,waiting" doc:"That of your open turn."`
	Pinned   bool      `json:"pinned"`
	Unread   bool      `json:"unread"`
	Shared   bool      `json:"shared"`
}

func (h Channels) list(r request, in channelQuery) (channelList, error) {
	skip, err := in.offset()
	if err != nil {
		return channelList{}, err
	}
	rows, err := h.Channels.Browse(r, db.ChannelListParams{
		PersonID: r.person.ID, Archived: in.Archived.on(), Skip: skip, Most: channelsPerAnswer + 1,
	})
	rows, more := cut(rows, skip, channelsPerAnswer)
	return channelList{handlers.Map(rows, func(row db.ChannelListRow) channelSummary {
		return channelSummary{
			ChannelName: ChannelName{row.ID, row.Name, row.Title}, Coworker: row.CoworkerID, ActiveAt: row.ActiveAt,
			Status: cmp.Or(row.Status, "idle"), Pinned: row.Pinned, Unread: row.Unread, Shared: row.Shared,
		}
	}), more}, err
}

type newChannel struct {
	Coworkers []string `json:"agentIds" maxItems:"20"`
	People    []string `json:"people,omitempty" doc:"Ids or email addresses of colleagues."`
}

func (h Channels) create(r request, in newChannel) (created, error) {
	made, err := h.Channels.Create(r, r.person.ID, in.Coworkers, in.People...)
	return created{made.ID}, err
}

type channel struct {
	ChannelName
	OwnerID   string            `json:"ownerId"`
	Pinned    bool              `json:"pinned"`
	Archived  bool              `json:"archived"`
	Unread    bool              `json:"unread"`
	Coworkers []channelCoworker `json:"agents" doc:"The first answers you."`
	People    []channelPerson   `json:"people"`
	Model     string            `json:"model,omitempty" doc:"The model chosen for its built-in coworkers."`
	Models    []string          `json:"models,omitempty" doc:"Those that it can choose."`
}

type channelCoworker struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type channelPerson struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Email    string   `json:"email"`
	Unusable []string `json:"unusableAgentIds" doc:"The channel's coworkers that they may not use."`
}

func (h Channels) get(r request, _ none) (channel, error) {
	c, err := h.Channel(r.echo)
	if err != nil {
		return channel{}, err
	}
	model, err := h.Channels.Model(r, c)
	if err != nil {
		return channel{}, err
	}
	private, err := h.Channels.PrivateCoworkers(r, c)
	return channel{
		Model: model.Chosen, Models: model.Offered,
		ChannelName: ChannelName{c.ID, c.Name, c.Title},
		OwnerID:     c.OwnerID, Pinned: c.Pinned, Archived: c.Archived, Unread: c.Unread,
		Coworkers: handlers.Map(c.Coworkers, func(b db.Coworker) channelCoworker {
			return channelCoworker{b.ID, b.Name}
		}),
		People: handlers.Map(c.People, func(p db.ChannelPeopleRow) channelPerson {
			unusable := handlers.Map(private[p.ID], func(row db.ChannelClosedCoworkersRow) string {
				return row.CoworkerID
			})
			return channelPerson{ID: p.ID, Name: p.Name, Email: p.Email, Unusable: unusable}
		}),
	}, err
}

type channelChange struct {
	Title    *string `json:"title,omitempty"`
	Pinned   *bool   `json:"pinned,omitempty"`
	Archived *bool   `json:"archived,omitempty"`
	Unread   *bool   `json:"unread,omitempty"`
	Model    *string `json:"model,omitempty" doc:"One of the channel's models, or empty for the usual one."`
}

func (h Channels) change(r request, in channelChange) (none, error) {
	c, err := h.Channel(r.echo)
	if err == nil && in.Title != nil {
		err = h.RenameChannel(r.echo, c.ID, *in.Title)
	}
	if err == nil && in.Model != nil {
		err = h.Channels.SetModel(r, r.person.ID, c.ID, *in.Model)
	}
	if err != nil {
		return none{}, err
	}
	marks := channels.Flags{Pinned: in.Pinned, Archived: in.Archived, Unread: in.Unread}
	return none{}, h.Channels.SetFlags(r, r.person.ID, c.ID, marks)
}

func (h Channels) delete(r request, _ none) (none, error) {
	c, err := h.Channel(r.echo)
	if err != nil {
		return none{}, err
	}
	return none{}, h.Channels.Delete(r, r.person.ID, c.ID)
}

type member struct {
	Person   string `json:"person,omitempty" doc:"An id or an email address."`
	Coworker string `json:"agentId,omitempty"`
}

func (h Channels) addMember(r request, in member) (none, error) {
	c, err := h.Channel(r.echo)
	if err != nil {
		return none{}, err
	}
	return none{}, h.Channels.AddMember(r, r.person.ID, c.ID, channels.Member{
		Person: in.Person, CoworkerID: in.Coworker,
	})
}

func (h Channels) removeMember(r request, in member) (none, error) {
	c, err := h.Channel(r.echo)
	if err != nil {
		return none{}, err
	}
	return none{}, h.Channels.RemoveMember(r, r.person.ID, c.ID, channels.Member{
		Person: in.Person, CoworkerID: in.Coworker,
	})
}

type exportQuery struct {
	Format string `query:"format" enum:"json,md"`
}

type channelExport struct {
	Title string                  `json:"title"`
	Items []handlers.ExportedItem `json:"items"`
}

func (h Channels) export(r request, in exportQuery) (written, error) {
	c, err := h.Channel(r.echo)
	if err != nil {
		return written{}, err
	}
	return written{}, handlers.ExportChannel(r.echo, h.Channels, c, cmp.Or(in.Format, "json"))
}

type searchQuery struct {
	Words string `query:"q" required:"true" doc:"Words and quoted phrases, all of which must occur."`
}

type searchResult struct {
	Channels []ChannelName  `json:"channels"`
	Messages []foundMessage `json:"messages"`
	More     bool           `json:"more" doc:"Older channels or messages match too."`
}

type foundMessage struct {
	ID        string    `json:"id"`
	ChannelID string    `json:"channelId"`
	From      string    `json:"from"`
	Excerpt   string    `json:"excerpt"`
	CreatedAt time.Time `json:"createdAt"`
}

func (h Channels) search(r request, in searchQuery) (searchResult, error) {
	found, err := h.Channels.Search(r, r.person.ID, in.Words)
	return searchResult{
		More: found.MoreChannels || found.MoreMessages,
		Channels: handlers.Map(found.Channels, func(c db.ChannelSearchRow) ChannelName {
			return ChannelName{c.ID, c.Name, c.Title}
		}),
		Messages: handlers.Map(found.Messages, func(m db.ItemSearchRow) foundMessage {
			return foundMessage{
				ID: m.ID, ChannelID: m.ChannelID, From: m.Speaker, Excerpt: m.Text, CreatedAt: m.CreatedAt,
			}
		}),
	}, err
}
