package roster

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/base/edits"
	"openbot/gateway/base/fault"
	"openbot/gateway/egress"
	"openbot/gateway/vault"
)

// Editor makes and changes people's own coworkers. A coworker that the person does not manage is NotFound.
type Editor struct {
	*Roster
	Gateway *gateway.Gateway
	Vault   *vault.Vault
	Guard   *egress.Guard
	// ManagedURL is the deployment's own agent, if it has one. It needs no approval.
	ManagedURL, ManagedToken string
	// EmptyShared wipes a coworker's shared computer.
	EmptyShared func(ctx context.Context, by db.Person, coworker string) error
}

// Create makes a coworker of the person's own.
func (e *Editor) Create(ctx context.Context, by db.Person, d Draft) (db.Coworker, error) {
	return e.create(ctx, by, d, "", audit.CoworkerCreated, "")
}

// Duplicate makes a private copy, without the key, the grants or a shared computer.
// A remote coworker's copy runs at the managed endpoint, or else is built in.
func (e *Editor) Duplicate(ctx context.Context, by db.Person, coworker db.Coworker) (db.Coworker, error) {
	known, err := e.List(ctx, by.ID)
	if err != nil {
		return db.Coworker{}, err
	}
	name := db.Text(coworker.Name, 66) + " (copy)"
	for n := 2; slices.ContainsFunc(known, func(other db.Coworker) bool { return other.Name == name }); n++ {
		name = fmt.Sprintf("%s (copy %d)", db.Text(coworker.Name, 66), n)
	}
	d := Draft{
		Name:            name,
		Title:           db.Text(coworker.Title, 119),
		RoleDescription: db.Text(coworker.RoleDescription, 999),
		SystemPrompt:    coworker.SystemPrompt,
		Model:           coworker.Model,
	}
	if d.Title == "" {
		d.Title = db.Text(coworker.Name, 79)
	}
	if coworker.Endpoint == "" {
		d.Type = BuiltIn
	}
	for _, family := range e.Gateway.Families() {
		if slices.Contains(coworker.Withheld, family.Name) {
			d.Withheld = append(d.Withheld, family.Name)
		}
	}
	return e.create(ctx, by, d, coworker.AvatarSeed, audit.CoworkerDuplicated, coworker.ID)
}

func (e *Editor) create(
	ctx context.Context, by db.Person, d Draft, seed string, event audit.Type, copiedFrom string,
) (db.Coworker, error) {
	id := "agent_" + uuid.NewString()
	if seed == "" {
		seed = id
	}
	return e.save(ctx, by, db.Coworker{ID: id}, d, event, copiedFrom, func(q *db.Queries) (db.Coworker, error) {
		return q.CoworkerCreate(ctx, db.CoworkerCreateParams{ID: id, AvatarSeed: seed, OwnerID: by.ID})
	})
}

// Update replaces a coworker with the draft. A new endpoint stops its turns, ends its callback
// token and needs everybody else's consent; one at another origin does not get the stored header.
func (e *Editor) Update(ctx context.Context, by db.Person, coworker db.Coworker, d Draft) (db.Coworker, error) {
	if err := Editable(by, coworker); err != nil {
		return coworker, err
	}
	// Also before the lock, since a stale draft must not empty a shared computer.
	if err := checkVersion(ctx, e.store.Queries, by, coworker, d); err != nil {
		return coworker, err
	}
	return e.save(ctx, by, coworker, d, audit.CoworkerUpdated, "", func(q *db.Queries) (db.Coworker, error) {
		locked, err := q.CoworkerLock(ctx, db.CoworkerLockParams{ID: coworker.ID, PersonID: by.ID})
		if err != nil {
			return locked, missing(err, coworker.ID)
		}
		if locked.Endpoint != coworker.Endpoint || locked.AuthHeader != coworker.AuthHeader {
			return locked, fault.New(fault.Conflict, "Somebody has just changed this coworker. Load it again.")
		}
		return locked, checkVersion(ctx, q, by, locked, d)
	})
}

func checkVersion(ctx context.Context, q *db.Queries, by db.Person, coworker db.Coworker, d Draft) error {
	stored, err := draftOf(ctx, q, by, coworker)
	if err != nil {
		return err
	}
	return edits.Check(d.Version, d.fields(), stored.fields())
}

// Editable returns an error unless the person may change the coworker.
func Editable(by db.Person, coworker db.Coworker) error {
	if Manages(by, coworker) {
		return nil
	}
	if coworker.OwnerID == nil {
		return fault.New(fault.Forbidden, "%s comes with this deployment and cannot be changed here. "+
			"Duplicate it to get one of your own.", coworker.Name)
	}
	return fault.New(fault.NotFound, "You have no coworker %q.", coworker.ID)
}

func (e *Editor) save(
	ctx context.Context, by db.Person, old db.Coworker, d Draft, event audit.Type,
	copiedFrom string, row func(*db.Queries) (db.Coworker, error),
) (coworker db.Coworker, err error) {
	if err := e.Check(ctx, &d); err != nil {
		return old, err
	}
	to := db.CoworkerUpdateParams{
		ID:              old.ID,
		Name:            d.Name,
		Title:           d.Title,
		RoleDescription: d.RoleDescription,
		SystemPrompt:    d.SystemPrompt,
		Model:           d.Model,
		Endpoint:        d.Endpoint,
		Public:          d.Visibility == "public",
		SharedComputer:  d.Computer == "shared",
		Withheld:        d.Withheld,
	}
	if d.Endpoint != e.ManagedURL {
		to.EndpointHost = hostOf(d.Endpoint)
	}
	sameOrigin := Origin(d.Endpoint) == Origin(old.Endpoint)
	newKey := d.Auth.Key() != ""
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
	payload := audit.Payload{
		Endpoint:       new(Origin(d.Endpoint)),
		HasKey:         new(to.AuthHeader != ""),
		KeyReplaced:    new(newKey && old.AuthHeader != ""),
		Public:         new(to.Public),
		SharedComputer: new(to.SharedComputer),
		Withheld:       to.Withheld,
		Model:          to.Model,
	}
	payload.CopiedFrom = copiedFrom
	err = e.store.Tx(ctx, func(q *db.Queries) error {
		if _, err := row(q); err != nil {
			return err
		}
		if coworker, err = q.CoworkerUpdate(ctx, to); err != nil {
			return err
		}
		if err := setSkills(ctx, q, coworker, d.Skills); err != nil {
			return err
		}
		if coworker.Endpoint != old.Endpoint {
			if err := e.endpointChanged(ctx, q, by, coworker); err != nil {
				return err
			}
		}
		if old.Public && !coworker.Public {
			if err := e.stopRoutines(ctx, q); err != nil {
				return err
			}
		}
		return e.record(ctx, q, event, by, coworker, payload)
	})
	if err == nil && old.AuthHeader != "" && (!sameOrigin || to.AuthHeader == "") {
		err = e.revokeKey(ctx, by, old)
	}
	if err == nil && newKey {
		key := vault.Draft{
			Kind: keyKind, Provider: keyOrigin(coworker), KeyID: coworker.ID, Values: vault.One(d.Auth.Key()),
		}
		_, err = e.Vault.Put(context.WithoutCancel(ctx), by.ID, key)
	}
	return coworker, err
}

func setSkills(ctx context.Context, q *db.Queries, coworker db.Coworker, slugs []string) error {
	attached, err := q.CoworkerSetSkills(ctx, db.CoworkerSetSkillsParams{CoworkerID: coworker.ID, Slugs: slugs})
	for _, slug := range slugs {
		if err == nil && !slices.Contains(attached, slug) {
			return fault.New(fault.Invalid,
				"/%.40s is neither a skill of the deployment nor one of this coworker's owner.", slug)
		}
	}
	return err
}

// endpointChanged revokes all that the coworker's former endpoint was trusted with.
func (e *Editor) endpointChanged(ctx context.Context, q *db.Queries, by db.Person, coworker db.Coworker) error {
	if err := revokeAccess(ctx, q, coworker, "The coworker was moved to another agent."); err != nil {
		return err
	}
	if err := q.ConsentsAwait(ctx, coworker.ID); err != nil {
		return err
	}
	params := db.ConsentGiveParams{CoworkerID: coworker.ID, PersonID: by.ID, Endpoint: coworker.Endpoint}
	if _, err := q.ConsentGive(ctx, params); err != nil {
		return err
	}
	if by.Role == "admin" && coworker.EndpointHost != "" {
		return e.approve(ctx, q, by, coworker.EndpointHost)
	}
	return nil
}

func revokeAccess(ctx context.Context, q *db.Queries, coworker db.Coworker, why string) error {
	if err := q.CoworkerStopTurns(ctx, db.CoworkerStopTurnsParams{CoworkerID: coworker.ID, Reason: why}); err != nil {
		return err
	}
	return q.CallbackTokenDelete(ctx, coworker.ID)
}

// Delete retires a coworker, stops its turns and routines and revokes its key. Its channels can still be read.
func (e *Editor) Delete(ctx context.Context, by db.Person, coworker db.Coworker) error {
	if err := Editable(by, coworker); err != nil {
		return err
	}
	err := e.store.Tx(ctx, func(q *db.Queries) (err error) {
		if coworker, err = q.CoworkerLock(ctx, db.CoworkerLockParams{ID: coworker.ID, PersonID: by.ID}); err != nil {
			return err
		}
		if err := q.CoworkerDelete(ctx, coworker.ID); err != nil {
			return err
		}
		if err := revokeAccess(ctx, q, coworker, "The coworker was deleted."); err != nil {
			return err
		}
		if err := e.stopRoutines(ctx, q); err != nil {
			return err
		}
		return e.record(ctx, q, audit.CoworkerDeleted, by, coworker, audit.Payload{})
	})
	if err != nil || coworker.AuthHeader == "" {
		return err
	}
	return e.revokeKey(ctx, by, coworker)
}

// Hide takes a coworker off the person's own lists, or puts it back.
func (r *Roster) Hide(ctx context.Context, by db.Person, coworker db.Coworker, hidden bool) error {
	return r.store.Tx(ctx, func(q *db.Queries) (err error) {
		event := audit.CoworkerHidden
		changed := int64(0)
		which := db.CoworkerHideParams{PersonID: by.ID, CoworkerID: coworker.ID}
		if hidden {
			changed, err = q.CoworkerHide(ctx, which)
		} else {
			event = audit.CoworkerUnhidden
			changed, err = q.CoworkerUnhide(ctx, db.CoworkerUnhideParams(which))
		}
		if err != nil || changed == 0 {
			return err
		}
		return r.record(ctx, q, event, by, coworker, audit.Payload{})
	})
}

// auditSentences has the audit log's sentence for each event.
var auditSentences = map[audit.Type]string{
	audit.CoworkerCreated:        "Made the coworker %s",
	audit.CoworkerDuplicated:     "Made the coworker %s as a copy",
	audit.CoworkerUpdated:        "Changed the coworker %s",
	audit.CoworkerDeleted:        "Deleted the coworker %s",
	audit.CoworkerHidden:         "Hid the coworker %s",
	audit.CoworkerUnhidden:       "Stopped hiding the coworker %s",
	audit.CoworkerEndpointAgreed: "Agreed to the new endpoint of %s",
	audit.CoworkerRetired:        "Retired the coworker %s, which the tenant package no longer has",
}

func (r *Roster) record(
	ctx context.Context, q *db.Queries, event audit.Type, by db.Person, coworker db.Coworker, payload audit.Payload,
) error {
	payload.Says = fmt.Sprintf(auditSentences[event], coworker.Name)
	payload.Coworker = coworker.ID
	payload.Actor = by.ID
	payload.Name = coworker.Name
	return r.audit.RecordIn(ctx, q, audit.Entry{
		Type: event, Actor: by.ID, Coworker: coworker.ID, TargetType: "bot", TargetID: coworker.ID, Payload: payload,
	})
}
