package components

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// maxCustom limits the custom tools that every coworker is sent. Providers take about 128 tools in all.
const maxCustom = 50

// AnyDraft is the Base of an Edit that overwrites whatever is there.
const AnyDraft = -1

// Edit is a new draft. The methods of this file are for administrators, and record what they change.
type Edit struct {
	Name string
	Definition
	// Create makes a custom component. Otherwise Base is the Saves of the draft that was edited.
	Create bool
	Base   int32
	// Publish also puts the draft on offer.
	Publish bool
}

// change is one administrator's change to one component.
type change struct {
	db.Component
	q       *db.Queries
	entries []audit.Entry
}

func (c *change) note(event audit.Type, says string, payload audit.Payload) {
	payload.Says = says
	c.entries = append(c.entries, audit.Entry{
		Type: event, Coworker: payload.Coworker, TargetType: "component", TargetID: c.Name, Payload: payload,
	})
}

func (s *Service) change(ctx context.Context, by db.Person, name string, create bool, apply func(*change) error) error {
	if s.shipped[name] == nil && !IsCustom(name) {
		return missing(name)
	}
	err := s.store.Tx(ctx, func(q *db.Queries) (err error) {
		c := &change{q: q}
		if create {
			err = q.ComponentCreate(ctx, name)
		}
		if err == nil {
			c.Component, err = q.ComponentLock(ctx, name)
		}
		if err == nil {
			err = apply(c)
		}
		for _, entry := range c.entries {
			entry.Actor = by.ID
			if err == nil {
				err = s.audit.RecordIn(ctx, q, entry)
			}
		}
		if err != nil {
			return err
		}
		return q.ComponentUpdate(ctx, db.ComponentUpdateParams(c.Component))
	})
	switch {
	case db.Duplicate(err):
		return fault.New(fault.Conflict, "There is already a component called %s.", name)
	case db.Missing(err):
		return missing(name)
	case err != nil:
		return err
	}
	return s.all.Refresh(ctx)
}

// Save stores a draft and, if asked, publishes it as the next revision. If it fails, nothing is stored.
func (s *Service) Save(ctx context.Context, by db.Person, edit Edit) error {
	if err := s.validate(&edit); err != nil {
		return err
	}
	draft, err := json.Marshal(edit.Definition)
	if err != nil {
		return err
	}
	return s.change(ctx, by, edit.Name, edit.Create, func(c *change) (err error) {
		if !edit.Create && edit.Base != AnyDraft && edit.Base != c.Saves {
			return fault.New(fault.Conflict,
				"Somebody saved this draft after you opened it. Saving again replaces their work with yours.")
		}
		c.Draft = draft
		c.Saves++
		c.note(audit.ComponentDraftSaved, "Saved a draft of "+c.Name, audit.Payload{})
		if !edit.Publish {
			return nil
		}
		c.Revision, err = c.q.ComponentRevise(ctx, db.ComponentReviseParams{Name: c.Name, Definition: draft})
		c.publish(true)
		return err
	})
}

func (s *Service) validate(edit *Edit) error {
	switch shipped := s.shipped[edit.Name]; {
	case edit.Create && !IsCustom(edit.Name):
		return fault.New(fault.Invalid, "The name after %s is 2 to 40 of a-z, 0-9 and _.", CustomPrefix)
	case edit.Create && len(s.List()) >= len(gallery)+maxCustom:
		return fault.New(fault.TooMany, "There can be at most %d custom components. Delete one first.", maxCustom)
	case shipped != nil:
		// A description left at its default follows later versions of the product.
		edit.Definition = Definition{Description: edit.Description}
		if edit.Description == shipped.Description {
			edit.Description = ""
		}
		return edit.Normalize()
	}
	if err := edit.Normalize(); err != nil || !edit.Publish {
		return err
	}
	return edit.checkPublishable()
}

func (c *change) publish(published bool) {
	c.Published = published
	if published {
		c.note(audit.ComponentPublished, fmt.Sprintf("Published %s, revision %d", c.Name, c.Revision),
			audit.Payload{Revision: c.Revision})
	} else {
		c.note(audit.ComponentUnpublished, "Unpublished "+c.Name, audit.Payload{})
	}
}

// SetPublished takes a component from every coworker, or offers its last revision again. The draft stays a draft.
func (s *Service) SetPublished(ctx context.Context, by db.Person, name string, published bool) error {
	return s.change(ctx, by, name, false, func(c *change) error {
		if published && IsCustom(name) && c.Revision == 0 {
			return fault.New(fault.Conflict, "This component has only a draft. Publish that in the playground.")
		}
		if c.Published != published {
			c.publish(published)
		}
		return nil
	})
}

// Withhold takes a component from one coworker, or gives it back.
func (s *Service) Withhold(ctx context.Context, by db.Person, name, coworker string, withheld bool) error {
	return s.change(ctx, by, name, false, func(c *change) error {
		if found, err := c.q.ComponentCoworkerNames(ctx, []string{coworker}); len(found) == 0 {
			return cmp.Or(err, fault.New(fault.NotFound, "There is no such coworker."))
		}
		payload := audit.Payload{Coworker: coworker}
		switch {
		case !include(&c.Withheld, coworker, withheld):
		case withheld:
			c.note(audit.ComponentRevoked, "Withheld "+name+" from "+coworker, payload)
		default:
			c.note(audit.ComponentGranted, "Gave "+name+" back to "+coworker, payload)
		}
		return nil
	})
}

// FetchesData reports whether a data function would be of any use to the component.
func FetchesData(name string) bool { return IsCustom(name) || name == "showActivityReport" }

// Grant lets a component call a data function, or stops it.
func (s *Service) Grant(ctx context.Context, by db.Person, name, function string, granted bool) error {
	at := slices.IndexFunc(Functions, func(f Function) bool { return f.Name == function })
	if at < 0 {
		return fault.New(fault.NotFound, "There is no data function called %.60q.", function)
	}
	return s.change(ctx, by, name, false, func(c *change) error {
		payload := audit.Payload{Function: function, Reads: Functions[at].Reads}
		switch {
		case !FetchesData(name):
			return fault.New(fault.Invalid, "%s draws only its arguments, and calls no data function.", name)
		case !include(&c.Functions, function, granted):
		case granted:
			c.note(audit.ComponentFunctionGranted, "Granted "+function+" to "+name, payload)
		default:
			c.note(audit.ComponentFunctionRevoked, "Took "+function+" from "+name, payload)
		}
		return nil
	})
}

// include puts an item in a set or takes it out, and reports whether that changed the set.
func include(set *[]string, item string, in bool) bool {
	had := slices.Contains(*set, item)
	*set = slices.DeleteFunc(*set, func(other string) bool { return other == item })
	if in {
		*set = append(*set, item)
	}
	return had != in
}

// Delete erases a custom component and its revisions. Where it was shown, it no longer runs.
func (s *Service) Delete(ctx context.Context, by db.Person, name string) error {
	return s.change(ctx, by, name, false, func(c *change) error {
		if !IsCustom(name) {
			return fault.New(fault.Invalid, "A component of the gallery can be unpublished, but not deleted.")
		}
		c.note(audit.ComponentUnpublished, "Deleted "+name, audit.Payload{Reason: "It was deleted."})
		return c.q.ComponentDelete(ctx, name)
	})
}
