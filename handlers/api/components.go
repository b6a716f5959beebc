package api

import (
	"cmp"

	"openbot/gateway/tools/components"
	"openbot/handlers"
)

// Components lets administrators manage what coworkers can show.
type Components struct{ Components *components.Service }

func (h Components) operations(r *registry) {
	r.tag = "Components"
	add(r, r.Admin, h.list, operation{
		ID: "listComponents", Route: "GET /api/admin/components", Summary: "List the components",
	})
	add(r, r.Admin, h.save, operation{
		ID: "saveComponent", Route: "PUT /api/admin/components/{component}",
		Summary: "Change a component's draft, or make a custom one", Description: "Fields that are left out stay.",
		Body:    componentChange{},
		Example: `{"title": "Greeting", "description": "Shows a greeting.", "html": "<p>Hello</p>", "publish": true}`,
	})
	add(r, r.Admin, h.setAccess, operation{
		ID: "setComponentAccess", Route: "PATCH /api/admin/components/{component}",
		Summary: "Turn a component, its coworkers and its data functions on or off",
		Example: `{"bots": {"risk-analyst": false}}`,
	})
	add(r, r.Admin, h.delete, operation{
		ID: "deleteComponent", Route: "DELETE /api/admin/components/{component}", Summary: "Delete a custom component",
	})
}

type component struct {
	Name            string                `json:"name"`
	Title           string                `json:"title"`
	Description     string                `json:"description"`
	Published       bool                  `json:"published"`
	Revision        int32                 `json:"revision"`
	Draft           components.Definition `json:"draft"`
	WithheldFrom    []string              `json:"withheldFrom" doc:"Coworkers."`
	Functions       []string              `json:"functions" doc:"The data functions that it may call."`
	SampleArguments object                `json:"sampleArguments"`
}

func componentOf(c *components.Component) component {
	return component{
		Name: c.Name, Title: c.Title(), Description: c.Live.Description, Published: c.Published, Revision: c.Revision,
		Draft: c.Next, WithheldFrom: listed(c.Withheld), Functions: listed(c.Functions),
		SampleArguments: object{[]byte(cmp.Or(c.Live.SampleArguments, "{}"))},
	}
}

type componentList struct {
	Components []component `json:"components"`
}

func (h Components) list(request, none) (componentList, error) {
	return componentList{handlers.Map(h.Components.List(), componentOf)}, nil
}

func (h Components) current(r request) (component, error) {
	found, err := h.Components.Get(r.param("component"))
	if err != nil {
		return component{}, err
	}
	return componentOf(found), nil
}

type componentChange struct {
	components.Definition
	Publish bool `json:"publish,omitempty"`
}

func (h Components) save(r request, _ none) (component, error) {
	was, missing := h.current(r)
	in := componentChange{Definition: was.Draft}
	if err := r.read(&in); err != nil {
		return component{}, err
	}
	err := h.Components.Save(r, r.person, components.Edit{
		Name: r.param("component"), Definition: in.Definition, Create: missing != nil,
		Base: components.AnyDraft, Publish: in.Publish,
	})
	if err != nil {
		return component{}, err
	}
	return h.current(r)
}

type componentAccess struct {
	Published *bool           `json:"published,omitempty"`
	Coworkers map[string]bool `json:"bots,omitempty"`
	Functions map[string]bool `json:"functions,omitempty"`
}

func (h Components) setAccess(r request, in componentAccess) (component, error) {
	if err := h.Components.SetAccess(r, r.person, r.param("component"), components.Access(in)); err != nil {
		return component{}, err
	}
	return h.current(r)
}

func (h Components) delete(r request, _ none) (none, error) {
	return none{}, h.Components.Delete(r, r.person, r.param("component"))
}
