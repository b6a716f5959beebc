package api

import (
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"openbot/db"
	"openbot/gateway/pause"
	"openbot/gateway/policy"
	"openbot/handlers"
)

// Policy serves the policy to administrators.
type Policy struct{ Keeper *policy.Service }

func (h Policy) operations(r *registry) {
	etag := map[string]string{"ETag": "The policy's version."}
	r.tag = "Rules"
	add(r, r.Auditor, h.get, operation{
		ID: "getPolicy", Route: "GET /api/computers/policy", Summary: "Read the policy",
		Answer: policy.Document{}, Headers: etag,
	})
	add(r, r.Admin.Limit(policy.MaxBytes), h.replace, operation{
		ID: "replacePolicy", Route: "PUT /api/computers/policy", Summary: "Replace the policy",
		Description: "At most 2,000 rules of 8 KB each.",
		Body:        policy.Document{}, Exact: true, Answer: policy.Document{},
		Headers: map[string]string{
			"ETag":     etag["ETag"],
			noteHeader: "One for each of the first ten notes on the saved policy, as a quoted string.",
		},
		Example: `{"mode": "enforce", "deny": [{"name": "No forms", "when": "form.submits"}], "allow": ["true"],
			"ask": ["key == 'Tab'"]}`,
		Statuses: map[int]string{
			400: "A rule does not compile, or the JSON has a mistake.",
			409: "There is a newer version than `If-Match` names.",
		},
	})
	add(r, r.Admin.Limit(policy.MaxBytes), h.replay, operation{
		ID: "replayPolicy", Route: "POST /api/computers/policy/replay",
		Summary: "Try a policy on past decisions, without saving it", Body: policy.Document{},
		Example: `{"mode": "enforce", "deny": ["intent == 'navigate'"], "allow": ["true"]}`,
	})
}

// rule is how a policy.Rule encodes itself.
type rule struct{}

func (rule) Schema(r huma.Registry) *huma.Schema {
	whole := huma.SchemaFromType(r, reflect.TypeFor[policy.Rule]())
	return &huma.Schema{
		Description: "A condition in CEL, alone or with what people are told.",
		OneOf:       []*huma.Schema{{Type: huma.TypeString}, whole},
	}
}

func writePolicy(r request, p *policy.Policy) (written, error) {
	body, err := p.Document().MarshalJSON()
	if err != nil {
		return written{}, err
	}
	r.echo.Response().Header().Set("ETag", fmt.Sprintf(`"%d"`, p.Version()))
	return written{}, r.echo.JSONBlob(http.StatusOK, body)
}

func readPolicy(r request) (policy.Document, error) {
	body, err := handlers.ReadBody(r.echo)
	if err != nil {
		return policy.Document{}, err
	}
	return policy.Parse(body)
}

func (h Policy) get(r request, _ none) (written, error) { return writePolicy(r, h.Keeper.Current()) }

type policyCondition struct {
	IfMatch string `header:"If-Match" doc:"The ETag of the version that you edited."`
}

func (h Policy) replace(r request, in policyCondition) (_ written, err error) {
	edit := policy.Edit{Author: r.person.ID, Base: policy.AnyVersion}
	if in.IfMatch != "" && in.IfMatch != "*" {
		if edit.Base, err = policy.ParseVersion(strings.Trim(in.IfMatch, `W/"`)); err != nil {
			return written{}, err
		}
	}
	if edit.Document, err = readPolicy(r); err != nil {
		return written{}, err
	}
	saved, err := h.Keeper.Save(r, edit)
	if err != nil {
		return written{}, err
	}
	// The body must stay a policy that can be sent back, so the notes on it go in headers.
	notes, _ := h.Keeper.Advice(r) // the policy is saved, whether or not they can be had
	for _, note := range notes[:min(len(notes), maxNotes)] {
		r.echo.Response().Header().Add(noteHeader, strconv.QuoteToASCII(plainQuotes.Replace(note)))
	}
	return writePolicy(r, saved)
}

const (
	noteHeader = "OpenBot-Note"
	maxNotes   = 10
)

var plainQuotes = strings.NewReplacer("“", "'", "”", "'", `"`, "'")

func (h Policy) replay(r request, _ none) (policy.Replay, error) {
	document, err := readPolicy(r)
	if err != nil {
		return policy.Replay{}, err
	}
	draft, err := h.Keeper.Current().Recompile(document)
	if err != nil {
		return policy.Replay{}, err
	}
	return h.Keeper.Replay(r, draft)
}

// Pauses lets administrators stop work, and let it go on.
type Pauses struct{ Pauses *pause.Service }

func (h Pauses) operations(r *registry) {
	r.tag = "Rules"
	add(r, r.Auditor, h.list, operation{ID: "listPauses", Route: "GET /api/pauses", Summary: "List the pauses"})
	add(r, r.Admin, h.start, operation{
		ID: "pause", Route: "POST /api/pauses", Status: 201, Summary: "Stop everything, one coworker or one person",
		Description: "With neither `bot` nor `person` it pauses everything.",
		Body:        newPause{}, Exact: true, Example: `{"bot": "general-assistant", "reason": "A drill"}`,
	})
	add(r, r.Admin, h.end, operation{
		ID: "resume", Route: "DELETE /api/pauses", Summary: "Lift the pause that has exactly this scope",
	})
}

type pauseList struct {
	Pauses []activePause `json:"pauses"`
}

type activePause struct {
	Coworker  string    `json:"bot" doc:"Empty for every coworker."`
	Person    string    `json:"person" doc:"Empty for everybody."`
	Reason    string    `json:"reason"`
	StartedBy string    `json:"startedBy"`
	StartedAt time.Time `json:"startedAt"`
}

func (h Pauses) list(request, none) (pauseList, error) {
	return pauseList{handlers.Map(h.Pauses.List(), func(p db.Pause) activePause {
		return activePause{
			Coworker: p.CoworkerID, Person: p.PersonID, Reason: p.Reason, StartedBy: p.StartedBy,
			StartedAt: p.StartedAt,
		}
	})}, nil
}

type newPause struct {
	Coworker string `json:"bot,omitempty"`
	Person   string `json:"person,omitempty" doc:"An id or an email address."`
	Reason   string `json:"reason,omitempty"`
}

type pauseQuery struct {
	Coworker string `query:"bot"`
	Person   string `query:"person"`
}

// readPause takes the scope from both the body and the query, since one that was passed over would mean everything.
func readPause(r request) (scope pause.Scope, reason string, err error) {
	fields := map[string]string{}
	if err := r.read(&fields); err != nil {
		return scope, "", err
	}
	return handlers.ReadPause(r.echo, fields)
}

func (h Pauses) start(r request, _ none) (pauseList, error) {
	scope, reason, err := readPause(r)
	if err == nil {
		err = h.Pauses.Start(r, r.person.ID, scope, reason)
	}
	if err != nil {
		return pauseList{}, err
	}
	return h.list(r, none{})
}

func (h Pauses) end(r request, _ pauseQuery) (none, error) {
	scope, _, err := readPause(r)
	if err != nil {
		return none{}, err
	}
	return none{}, h.Pauses.End(r, r.person.ID, scope)
}
