// Package components lets a coworker answer with a chart, a table, a card or a question in place of prose.
// A component is a tool whose arguments are what the page draws. The gallery's ship with the product, and
// administrators write others in the playground. Administrators also decide which are published, which are
// withheld from a coworker, and which data each may fetch for the page.
package components

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// CustomPrefix begins the name of every component from the playground.
const CustomPrefix = "custom_"

var customName = regexp.MustCompile(`^custom_[a-z0-9_]{2,40}$`)

// IsCustom reports whether a name is one that a component from the playground could have.
func IsCustom(name string) bool { return customName.MatchString(name) }

// Definition is what a revision or a draft holds. Of a gallery component only Description can be changed.
type Definition struct {
	Title           string `json:"title,omitempty"`
	Description     string `json:"description,omitempty"`
	HTML            string `json:"html,omitempty"`
	CSS             string `json:"css,omitempty"`
	JSFunctions     string `json:"jsFunctions,omitempty"`
	ArgumentSchema  string `json:"argumentSchema,omitempty" doc:"JSON Schema, as text."`
	SampleArguments string `json:"sampleArguments,omitempty" doc:"JSON, as text."`
}

// Component is a stored component with its definitions decoded.
type Component struct {
	db.Component
	// Live is the published revision, and Next the draft.
	Live, Next Definition
	// Tool is nil until the first revision is published.
	Tool *gateway.Tool
}

// Custom reports whether it comes from the playground.
func (c *Component) Custom() bool { return IsCustom(c.Name) }

// Title is its name for people.
func (c *Component) Title() string { return cmp.Or(c.Live.Title, c.Next.Title, c.Name) }

// Changed reports whether the draft differs from the revision on offer.
func (c *Component) Changed() bool { return c.Live != c.Next }

// Service keeps the components.
type Service struct {
	store   *db.Store
	audit   *audit.Log
	shipped map[string]*gateway.Tool
	all     *db.Mirror[[]*Component]
}

// New returns the service. Gallery components that the database does not know yet start published.
func New(ctx context.Context, store *db.Store, auditLog *audit.Log) (s *Service, err error) {
	s = &Service{store: store, audit: auditLog, shipped: map[string]*gateway.Tool{}}
	var names []string
	for _, entry := range gallery {
		s.shipped[string(entry.name)] = entry.tool(s)
		names = append(names, string(entry.name))
	}
	if err := store.ComponentsSeed(ctx, names); err != nil {
		return nil, err
	}
	s.all, err = db.NewMirror(ctx, store, "components", s.load)
	return s, err
}

func (s *Service) load(ctx context.Context) (all []*Component, err error) {
	rows, err := s.store.ComponentList(ctx)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		c := &Component{Component: row.Component}
		if err := cmp.Or(json.Unmarshal(row.Definition, &c.Live), json.Unmarshal(c.Draft, &c.Next)); err != nil {
			return nil, fmt.Errorf("reading the component %s: %w", c.Name, err)
		}
		switch shipped := s.shipped[c.Name]; {
		case shipped != nil:
			c.Live = s.withDefaults(c.Name, c.Live)
			c.Next = s.withDefaults(c.Name, c.Next)
			c.Tool = new(*shipped)
			c.Tool.Description = c.Live.Description
		case !c.Custom():
			continue // of another version's gallery
		case c.Revision > 0:
			if c.Tool, err = s.customTool(c.Name, c.Revision, c.Live); err != nil {
				return nil, fmt.Errorf("reading the component %s: %w", c.Name, err)
			}
		}
		all = append(all, c)
	}
	// As a uint, the -1 of a custom component sorts after the whole gallery.
	slices.SortStableFunc(all, func(a, b *Component) int {
		return cmp.Compare(uint(galleryIndex(a.Name)), uint(galleryIndex(b.Name)))
	})
	return all, nil
}

// withDefaults fills in a gallery component's definition.
func (s *Service) withDefaults(name string, d Definition) Definition {
	entry := gallery[galleryIndex(name)]
	return Definition{
		Title:           entry.title,
		Description:     cmp.Or(d.Description, entry.description),
		ArgumentSchema:  string(s.shipped[name].Schema),
		SampleArguments: sampleArguments(name),
	}
}

// List returns the gallery's components and then the playground's.
func (s *Service) List() []*Component { return s.all.Get() }

// Get returns a component, published or not.
func (s *Service) Get(name string) (*Component, error) {
	all := s.List()
	if at := slices.IndexFunc(all, func(c *Component) bool { return c.Name == name }); at >= 0 {
		return all[at], nil
	}
	return nil, missing(name)
}

func missing(name string) error {
	return fault.New(fault.NotFound, "There is no component called %.60q.", name)
}

// open returns a component if it exists, is published and is not withheld from the coworker.
func (s *Service) open(name, coworker string) (*Component, error) {
	c, err := s.Get(name)
	switch {
	case err != nil:
		return nil, err
	case !c.Published:
		return nil, fault.New(fault.Forbidden, "The component %s is not published.", name)
	case slices.Contains(c.Withheld, coworker):
		return nil, fault.New(fault.Forbidden,
			"An administrator has withheld the component %s from this coworker.", name)
	}
	return c, nil
}

// Revision returns what was published under a number, unless the component has been deleted since.
func (s *Service) Revision(ctx context.Context, name string, revision int32) (d Definition, err error) {
	stored, err := s.store.ComponentRevisionGet(ctx, db.ComponentRevisionGetParams{Name: name, Revision: revision})
	if db.Missing(err) {
		return d, fault.New(fault.NotFound, "This component has been deleted.")
	} else if err != nil {
		return d, err
	}
	err = json.Unmarshal(stored, &d)
	return d, err
}
