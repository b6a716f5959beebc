package handlers

import (
	"slices"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/vault"
)

// Callers finds the coworker and thread that a request is about, if its person may use them.
type Callers struct {
	Roster   *roster.Roster
	Channels *channels.Service
	Vault    *vault.Vault
}

// RenameChannel gives a channel a title that the person typed, less any stored secret in it.
func (h Callers) RenameChannel(c echo.Context, id, title string) error {
	by := person(c).ID
	return h.Channels.Rename(ctx(c), by, id, h.Vault.For(by).Scrub(title))
}

// WithCaller makes a handler of one that needs the request's caller.
func (h Callers) WithCaller(handle func(echo.Context, calls.Caller) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		caller, err := h.caller(c)
		if err != nil {
			return err
		}
		return handle(c, caller)
	}
}

// caller reads the route's :bot, for the person's API thread with it, or else its :channel.
func (h Callers) caller(c echo.Context) (calls.Caller, error) {
	if id := c.Param("bot"); id != "" {
		return h.APICaller(c, id)
	}
	channel, err := h.Channel(c)
	if err != nil {
		return calls.Caller{}, err
	}
	return h.CallerIn(c, channel)
}

// APICaller returns the caller in the person's API thread with a coworker, which is in no channel.
func (h Callers) APICaller(c echo.Context, id string) (calls.Caller, error) {
	coworker, err := h.Roster.Get(ctx(c), person(c).ID, id)
	if err != nil {
		return calls.Caller{}, err
	}
	thread, err := h.Channels.APIThread(ctx(c), person(c).ID, coworker)
	return calls.Caller{Thread: thread.ID, Coworker: coworker, Person: person(c)}, err
}

// Channel returns the route's channel. It puts first the coworker that the query names, if it names one.
func (h Callers) Channel(c echo.Context) (channels.Channel, error) {
	channel, err := h.Channels.Get(ctx(c), person(c).ID, c.Param("channel"))
	if err != nil {
		return channel, err
	}
	return channel.Address("", c.QueryParam("agent"))
}

// CallerIn returns the caller in a channel. It asks the roster again, since a channel outlives its person's access to
// the coworker.
func (h Callers) CallerIn(c echo.Context, channel channels.Channel) (calls.Caller, error) {
	coworker, err := h.Roster.Get(ctx(c), person(c).ID, channel.Coworkers[0].ID)
	if err != nil {
		return calls.Caller{}, err
	}
	thread, err := h.Channels.WatchedThread(ctx(c), person(c).ID, channel)
	return calls.Caller{Thread: thread, Coworker: coworker, Person: person(c)}, err
}

// ChannelPath is the address of the route's channel.
func ChannelPath(c echo.Context) string { return "/channel/" + c.Param("channel") }

// maxOffered is how many coworkers a composer offers by name. Others can be addressed with @.
const maxOffered = 100

// OfferedCoworkers returns the coworkers for a person to choose from, and the one with an id if they may use it.
func (h Callers) OfferedCoworkers(c echo.Context, also string) ([]db.Coworker, error) {
	listed, err := h.Roster.ListFiltered(ctx(c), person(c).ID, roster.Filter{Limit: maxOffered})
	coworkers := Map(listed, func(s roster.Trust) db.Coworker { return s.Coworker })
	isAlso := func(coworker db.Coworker) bool { return coworker.ID == also }
	if also != "" && !slices.ContainsFunc(coworkers, isAlso) {
		if coworker, err := h.Roster.Get(ctx(c), person(c).ID, also); err == nil {
			coworkers = append(coworkers, coworker)
		}
	}
	return coworkers, err
}
