package roster

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/edits"
	"openbot/gateway/egress"
	"openbot/gateway/vault"
)

// Editor makes and changes people's own coworkers. A Bot that the person does not manage is NotFound.
type Editor struct {
	*Roster
	Gateway *gateway.Gateway
	Guard   *egress.Guard
	// ManagedURL is the deployment's own agent, if it has one. It needs no approval.
	ManagedURL, ManagedToken string
	// EmptyShared wipes a Bot's shared computer.
	EmptyShared func(ctx context.Context, by db.Person, bot string) error
}

// Create makes a coworker of the person's own.
func (e *Editor) Create(ctx context.Context, by db.Person, d Draft) (db.Bot, error) {
	return e.create(ctx, by, d, "", "bot.created", nil)
}

// Duplicate makes a private copy, without the key, the grants or a shared computer.
// A remote coworker's copy runs at the managed endpoint, or else is built in.
func (e *Editor) Duplicate(ctx context.Context, by db.Person, bot db.Bot) (db.Bot, error) {
	d := Draft{
		Name: db.Text(bot.Name, 72) + " (copy)", Title: db.Text(bot.Title, 119), RoleDescription: db.Text(bot.RoleDescription, 999),
		SystemPrompt: bot.SystemPrompt, Model: bot.Model,
	}
	if d.Title == "" {
		d.Title = db.Text(bot.Name, 79)
	}
	if bot.Endpoint == "" {
		d.Type = BuiltIn
	}
	for _, family := range e.Gateway.Families() {
		if slices.Contains(bot.Withheld, family.Name) {
			d.Withheld = append(d.Withheld, family.Name)
		}
	}
	return e.create(ctx, by, d, bot.AvatarSeed, "bot.duplicated", map[string]any{"copiedFrom": bot.ID})
}

func (e *Editor) create(ctx context.Context, by db.Person, d Draft, seed, event string, more map[string]any) (db.Bot, error) {
	id := "agent_" + uuid.NewString()
	if seed == "" {
		seed = id
	}
	return e.save(ctx, by, db.Bot{ID: id}, d, event, more, func(q *db.Queries) (db.Bot, error) {
		return q.BotCreate(ctx, db.BotCreateParams{ID: id, AvatarSeed: seed, OwnerID: by.ID})
	})
}

// Update replaces a coworker with the draft. A new endpoint stops its turns, ends its call-back
// token and needs everybody else's consent; one at another origin does not get the stored header.
func (e *Editor) Update(ctx context.Context, by db.Person, bot db.Bot, d Draft) (db.Bot, error) {
	if err := Editable(by, bot); err != nil {
		return bot, err
	}
	// Also before the lock, since a stale draft must not empty a shared computer.
	if err := checkVersion(ctx, e.store.Queries, by, bot, d); err != nil {
		return bot, err
	}
	return e.save(ctx, by, bot, d, "bot.updated", nil, func(q *db.Queries) (db.Bot, error) {
		locked, err := q.BotLock(ctx, db.BotLockParams{ID: bot.ID, PersonID: by.ID})
		if err != nil {
			return locked, missing(err, bot.ID)
		}
		if locked.Endpoint != bot.Endpoint || locked.AuthHeader != bot.AuthHeader {
			return locked, fault.New(fault.Conflict, "Somebody has just changed this coworker. Load it again.")
		}
		return locked, checkVersion(ctx, q, by, locked, d)
	})
}

func checkVersion(ctx context.Context, q *db.Queries, by db.Person, bot db.Bot, d Draft) error {
	stored, err := draftOf(ctx, q, by, bot)
	if err != nil {
		return err
	}
	return edits.Check(d.Version, d.fields(), stored.fields())
}

// Editable says why the person may not change the Bot.
func Editable(by db.Person, bot db.Bot) error {
	if Manages(by, bot) {
		return nil
	}
	if bot.OwnerID == nil {
		return fault.New(fault.Forbidden, "%s comes with this deployment and cannot be changed here. Duplicate it to get one of your own.", bot.Name)
	}
	return fault.New(fault.NotFound, "You have no coworker %q.", bot.ID)
}

func (e *Editor) save(ctx context.Context, by db.Person, old db.Bot, d Draft, event string, more map[string]any, row func(*db.Queries) (db.Bot, error)) (bot db.Bot, err error) {
	if err := e.Check(ctx, &d); err != nil {
		return old, err
	}
	to := db.BotUpdateParams{
		ID: old.ID, Name: d.Name, Title: d.Title, RoleDescription: d.RoleDescription, SystemPrompt: d.SystemPrompt, Model: d.Model,
		Endpoint: d.Endpoint, Public: d.Visibility == "public", SharedComputer: d.Computer == "shared", Withheld: d.Withheld,
	}
	if d.Endpoint != e.ManagedURL {
		to.EndpointHost = hostOf(d.Endpoint)
	}
	sameOrigin, newKey := Origin(d.Endpoint) == Origin(old.Endpoint), d.Auth.Key() != ""
	switch {
	case newKey, d.Auth == nil && sameOrigin && old.AuthHeader != "":
		to.AuthHeader = d.AuthHeader
	case d.Auth == nil && d.Endpoint != "" && d.AuthHeader != defaultHeader && d.AuthHeader != old.AuthHeader:
		return old, fault.New(fault.Invalid, "Give the value of the header %s too.", d.AuthHeader)
	}
	if to.SharedComputer && !old.SharedComputer && old.OwnerID != nil {
		if err := e.EmptyShared(ctx, by, old.ID); err != nil {
			return old, err
		}
	}
	payload := map[string]any{"endpoint": Origin(d.Endpoint), "hasKey": to.AuthHeader != "", "keyReplaced": newKey && old.AuthHeader != "",
		"public": to.Public, "sharedComputer": to.SharedComputer, "withheld": to.Withheld, "model": to.Model}
	maps.Copy(payload, more)
	err = e.store.Tx(ctx, func(q *db.Queries) error {
		if _, err := row(q); err != nil {
			return err
		}
		if bot, err = q.BotUpdate(ctx, to); err != nil {
			return err
		}
		if err := attach(ctx, q, bot, d.Skills); err != nil {
			return err
		}
		if bot.Endpoint != old.Endpoint {
			if err := e.moved(ctx, q, by, bot); err != nil {
				return err
			}
		}
		if old.Public && !bot.Public {
			if err := e.stopRoutines(ctx, q); err != nil {
				return err
			}
		}
		return e.record(ctx, q, event, by, bot, payload)
	})
	if err == nil && old.AuthHeader != "" && (!sameOrigin || to.AuthHeader == "") {
		err = e.revokeKey(ctx, by, old)
	}
	if err == nil && newKey {
		key := vault.Draft{Kind: keyKind, Provider: keyOrigin(bot), KeyID: bot.ID, Values: vault.One(d.Auth.Key())}
		_, err = e.Gateway.Vault.Put(context.WithoutCancel(ctx), by.ID, key)
	}
	return bot, err
}

func attach(ctx context.Context, q *db.Queries, bot db.Bot, slugs []string) error {
	attached, err := q.BotSetSkills(ctx, db.BotSetSkillsParams{BotID: bot.ID, Slugs: slugs})
	for _, slug := range slugs {
		if err == nil && !slices.Contains(attached, slug) {
			return fault.New(fault.Invalid, "/%.40s is neither a skill of the deployment nor one of this coworker's owner.", slug)
		}
	}
	return err
}

// moved takes back all that was entrusted to the Bot's former endpoint.
func (e *Editor) moved(ctx context.Context, q *db.Queries, by db.Person, bot db.Bot) error {
	if err := cutOff(ctx, q, bot, "The coworker was moved to another agent."); err != nil {
		return err
	}
	if err := q.ConsentsAwait(ctx, bot.ID); err != nil {
		return err
	}
	if _, err := q.ConsentGive(ctx, db.ConsentGiveParams{BotID: bot.ID, PersonID: by.ID, Endpoint: bot.Endpoint}); err != nil {
		return err
	}
	if by.Role == "admin" && bot.EndpointHost != "" {
		return e.approve(ctx, q, by, bot.EndpointHost)
	}
	return nil
}

func cutOff(ctx context.Context, q *db.Queries, bot db.Bot, why string) error {
	if err := q.BotStopRuns(ctx, db.BotStopRunsParams{BotID: bot.ID, Reason: why}); err != nil {
		return err
	}
	return q.CallbackTokenDelete(ctx, bot.ID)
}

// Delete retires a coworker, stops its turns and routines and revokes its key. Its channels can still be read.
func (e *Editor) Delete(ctx context.Context, by db.Person, bot db.Bot) error {
	if err := Editable(by, bot); err != nil {
		return err
	}
	err := e.store.Tx(ctx, func(q *db.Queries) (err error) {
		if bot, err = q.BotLock(ctx, db.BotLockParams{ID: bot.ID, PersonID: by.ID}); err != nil {
			return err
		}
		if err := q.BotDelete(ctx, bot.ID); err != nil {
			return err
		}
		if err := cutOff(ctx, q, bot, "The coworker was deleted."); err != nil {
			return err
		}
		if err := e.stopRoutines(ctx, q); err != nil {
			return err
		}
		return e.record(ctx, q, "bot.deleted", by, bot, nil)
	})
	if err != nil || bot.AuthHeader == "" {
		return err
	}
	return e.revokeKey(ctx, by, bot)
}

// Hide takes a Bot off the person's own lists, or puts it back.
func (r *Roster) Hide(ctx context.Context, by db.Person, bot db.Bot, hidden bool) error {
	return r.store.Tx(ctx, func(q *db.Queries) (err error) {
		event, changed := "bot.hidden", int64(0)
		if which := (db.BotHideParams{PersonID: by.ID, BotID: bot.ID}); hidden {
			changed, err = q.BotHide(ctx, which)
		} else {
			event = "bot.unhidden"
			changed, err = q.BotUnhide(ctx, db.BotUnhideParams(which))
		}
		if err != nil || changed == 0 {
			return err
		}
		return r.record(ctx, q, event, by, bot, nil)
	})
}

// sentences are how the trail words each event.
var sentences = map[string]string{
	"bot.created": "Made the coworker %s", "bot.duplicated": "Made the coworker %s as a copy", "bot.updated": "Changed the coworker %s",
	"bot.deleted": "Deleted the coworker %s", "bot.hidden": "Hid the coworker %s", "bot.unhidden": "Stopped hiding the coworker %s",
	"bot.endpoint_agreed": "Agreed to the new endpoint of %s",
	"bot.retired":         "Retired the coworker %s, which the tenant package no longer has",
}

func (r *Roster) record(ctx context.Context, q *db.Queries, event string, by db.Person, bot db.Bot, more map[string]any) error {
	payload := map[string]any{"bot": bot.ID, "actor": by.ID, "name": bot.Name, "says": fmt.Sprintf(sentences[event], bot.Name)}
	maps.Copy(payload, more)
	return r.trail.RecordIn(ctx, q, audit.Entry{Type: event, Actor: by.ID, Bot: bot.ID, TargetType: "bot", TargetID: bot.ID, Payload: payload})
}
