package components_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/toolname"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/policy"
	"openbot/gateway/tools/components"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type world struct {
	*components.Service
	t      *testing.T
	g      *gatewaytest.Gateway
	caller calls.Caller
	admin  db.Person
}

func newWorld(t *testing.T) *world {
	store := dbtest.New(t)
	w := &world{t: t, g: gatewaytest.New(t, store), caller: gatewaytest.Caller(t, store, "ann")}
	var err error
	w.Service, err = components.New(t.Context(), w.g.Store, w.g.Audit)
	require.NoError(t, err)
	w.g.Register(w.Family())
	w.admin = w.caller.Person
	w.caller.Turn = "run"
	return w
}

func (w *world) call(tool, args string) calls.Result {
	return w.g.Do(w.t.Context(), calls.Request{
		Caller: w.caller, ID: uuid.NewString(), Tool: toolname.Name(tool), Args: json.RawMessage(args),
	})
}

// offered maps each tool that the coworker gets to its description.
func (w *world) offered() map[string]string {
	tools, _, err := w.g.Offer(w.t.Context(), w.caller)
	require.NoError(w.t, err)
	descriptions := map[string]string{}
	for _, tool := range tools {
		descriptions[string(tool.Name)] = tool.Description
	}
	return descriptions
}

// recorded lists the audit log's rows about components, oldest first.
func (w *world) recorded() (types []string) {
	for event, err := range w.g.Audit.All(w.t.Context(), audit.Filter{TargetType: "component"}) {
		require.NoError(w.t, err)
		if name, ok := strings.CutPrefix(string(event.EventType), "component."); ok {
			types = append(types, name)
		}
	}
	slices.Reverse(types)
	return types
}

const bars = `{"title":"Sales","points":[{"label":"A","value":3}]}`

func TestEverySampleFitsItsToolAndPassesTheReadOnlyPreset(t *testing.T) {
	w := newWorld(t)
	at := slices.IndexFunc(policy.Presets, func(p policy.Preset) bool { return p.ID == "read-only" })
	readOnly, err := policy.Presets[at].Rule(nil)
	require.NoError(t, err)
	gatewaytest.SetPolicy(t, w.g, fmt.Sprintf(`"deny": [%q]`, readOnly.When))
	require.NoError(t, w.Grant(t.Context(), w.admin, "showActivityReport", components.CoworkerActivity, true))
	size := 0
	for _, c := range w.List() {
		want := map[bool]calls.Status{true: calls.Done, false: calls.Pending}[c.Tool.Drawn]
		result := w.call(c.Name, c.Live.SampleArguments)
		assert.Equal(t, want, result.Status, "%s: %s", c.Name, result.Body)
		_, err = components.Parse(c.Name, c.Live.SampleArguments)
		assert.NoError(t, err, c.Name)
		size += len(c.Tool.Description) + len(c.Tool.Schema)
	}
	assert.Len(t, w.offered(), 14)
	assert.Less(t, size, 6500, "every request to a model carries these bytes")

	gatewaytest.SetPolicy(t, w.g, `"deny": ["intent == 'show'"]`)
	assert.Equal(t, calls.Refused, w.call("showBarChart", bars).Status)
	assert.Equal(t, []string{"function_granted", "refused"}, w.recorded())
}

func TestArgumentsThatCannotBeDrawnGoBackToTheModel(t *testing.T) {
	w := newWorld(t)
	points := func(list string) string { return `{"title":"T","points":[` + list + `]}` }
	for _, c := range [][3]string{
		{"showBarChart", points(`{"label":"A","value":"NaN"}`), "number"},
		{"showBarChart", points(`{"label":"A","value":null}`), "number"},
		{"showBarChart", points(`{"label":"A","value":1e999}`), "too large"},
		{"showBarChart", points(`{"label":"A","value":1e300}`), "cannot be drawn"},
		{"showBarChart", points(``), "has 0 entries"},
		{
			"showBarChart", points(strings.Repeat(`{"label":"A","value":1},`, 60) + `{"label":"A","value":1}`),
			"has 61 entries",
		},
		{"showBarChart", points(`{"label":"` + strings.Repeat("A", 200_000) + `","value":1}`), "over the limit"},
		{"showPieChart", points(`{"label":"A","value":-1}`), "cannot be negative"},
		{"showProgress", points(`{"label":"A","value":1}`), "target"},
		{
			"showAreaChart", `{"title":"T","labels":["a","b"],"series":[{"name":"S","values":[1]}]}`,
			"1 values for 2 labels",
		},
		{"showTable", `{"title":"T","columns":["a"],"rows":[["x"],[1,2]]}`, "row 2 has 2 cells"},
		{"showNotice", `{"title":"T","body":"B","tone":"loud"}`, "enum"},
		{"showActivityReport", `{"report":"activity","days":91}`, "1 to 90"},
		{"askChoice", `{"title":"T","options":[{"id":"a","label":"A"},{"id":"a","label":"B"}]}`, "two options"},
	} {
		result := w.call(c[0], c[1])
		assert.Equal(t, calls.Invalid, result.Status, "%.200s", c[1])
		assert.Contains(t, result.Reason, c[2])
	}
}

func TestEachCallChecksAgainThatTheComponentIsOpen(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	require.NoError(t, w.Withhold(ctx, w.admin, "showBarChart", "ann", true))
	assert.NotContains(t, w.offered(), "showBarChart")
	assert.Contains(t, w.call("showBarChart", `{}`).Reason, "withheld")
	ann := w.caller
	w.caller = gatewaytest.Caller(t, w.g.Store, "bob")
	assert.Equal(t, calls.Done, w.call("showBarChart", bars).Status)
	w.caller = ann
	require.NoError(t, w.Withhold(ctx, w.admin, "showBarChart", "ann", false))
	assert.Equal(t, calls.Done, w.call("showBarChart", bars).Status)

	require.NoError(t, w.SetPublished(ctx, w.admin, "showBarChart", false))
	assert.Contains(t, w.call("showBarChart", bars).Reason, "not published")
	assert.Equal(t, calls.Refused, w.call("custom_nothing", `{}`).Status)
	assert.Equal(t, []string{"revoked", "refused", "granted", "unpublished", "refused", "refused"}, w.recorded())

	restarted, err := components.New(ctx, w.g.Store, w.g.Audit)
	require.NoError(t, err)
	assert.False(t, restarted.List()[0].Published)
}

func TestADraftReachesNoCoworkerUntilItIsPublished(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	shipped := w.offered()["showQuote"]
	edit := components.Edit{Name: "showQuote", Definition: components.Definition{Description: "Only for policies."}}
	require.NoError(t, w.Save(ctx, w.admin, edit))
	assert.Equal(t, shipped, w.offered()["showQuote"])
	assert.Equal(t, fault.Conflict, fault.CodeOf(w.Save(ctx, w.admin, edit)), "it was edited from an older draft")
	edit.Base = 1
	edit.Publish = true
	require.NoError(t, w.Save(ctx, w.admin, edit))
	assert.Equal(t, "Only for policies.", w.offered()["showQuote"])
	assert.Equal(t, []string{"draft_saved", "draft_saved", "published"}, w.recorded())

	for schema, problem := range map[string]string{
		`{`: "not a JSON object", `{"type":"string"}`: `"type": "object"`, `{"type":"object","$ref":"#"}`: "$ref",
		`{"type":"object","properties":{"a":{"type":"array"}}}`: "items",
		`{"type":"object","required":["a"]}`:                    "sample arguments do not fit",
	} {
		d := components.Definition{Title: "T", Description: "D", HTML: "H", ArgumentSchema: schema}
		assert.ErrorContains(t, w.Save(ctx, w.admin, components.Edit{
			Name: "custom_one", Definition: d, Create: true, Publish: true,
		}), problem)
	}
	require.NoError(t, w.Save(ctx, w.admin, components.Edit{
		Name: "custom_one", Definition: components.Definition{ArgumentSchema: "{"}, Create: true,
	}))
	assert.NotContains(t, w.offered(), "custom_one")
	assert.Error(t, w.SetPublished(ctx, w.admin, "custom_one", true))
}

func TestQuestionsWaitForTheirAnswers(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	answer := func(tool, args string, answers ...approvals.Answer) string {
		request := calls.Request{
			Caller: w.caller, ID: uuid.NewString(), Tool: toolname.Name(tool), Args: json.RawMessage(args),
		}
		waiting := w.g.Do(ctx, request)
		for i, a := range answers {
			_, err := w.g.Answer(ctx, w.admin, waiting.Approval, a)
			require.Equal(t, i == len(answers)-1, err == nil, "%v", err)
		}
		request.Again = true
		return string(w.g.Do(ctx, request).Body)
	}
	const approval = `{"title":"Pay?","summary":"Rent"}`
	assert.JSONEq(t, `{"ok":true,"decision":"approved"}`,
		answer("askApproval", approval, approvals.Answer{Approve: true}))
	assert.JSONEq(t, `{"ok":true,"decision":"declined","note":"No"}`,
		answer("askApproval", approval, approvals.Answer{Note: "No"}))
	assert.JSONEq(t, `{"ok":true,"choice":"b","label":"B"}`,
		answer("askChoice", `{"title":"T","options":[{"id":"a","label":"A"},{"id":"b","label":"B"}]}`,
			approvals.Answer{Approve: true, Note: "c"}, approvals.Answer{Approve: true, Note: "b"}))
}

func TestDataNeedsAGrantAndIsOnlyThePersonsOwn(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	const report = "showActivityReport"
	item := db.Item{Tool: report, CoworkerID: "ann"}
	user := db.Person{ID: "user", Role: "user"}
	for _, actor := range []string{"user", "other"} {
		for _, event := range []string{string(audit.ActionDone), string(audit.ActionRefused)} {
			_, err := w.g.Audit.Record(ctx, audit.Entry{
				Type: audit.Type(event), Actor: actor, Coworker: "ann",
				Rule: "No", Payload: audit.Payload{Says: "By " + actor},
			})
			require.NoError(t, err)
		}
	}
	fetch := func(viewer db.Person, function string) any {
		require.NoError(t, w.Grant(ctx, w.admin, report, function, true))
		data, err := w.Fetch(ctx, viewer, item, function, components.Params{Days: 1e9})
		require.NoError(t, err)
		return data
	}
	assert.Equal(t, components.Activity{Days: 90, Rows: []components.ActivityRow{{Coworker: "ann", Actions: 1}}},
		fetch(user, components.CoworkerActivity))
	assert.EqualValues(t, 2, fetch(w.admin, components.CoworkerActivity).(components.Activity).Rows[0].Actions)
	own := fetch(user, components.RecentRefusals).(components.Refusals).Rows
	require.Len(t, own, 1)
	assert.Equal(t, "By user", own[0].What)
	assert.Len(t, fetch(w.admin, components.RecentRefusals).(components.Refusals).Rows, 2)
	assert.JSONEq(t, `{"ok":true,"shown":true,"result":"The person sees the report now. You are not given its data."}`,
		string(w.call(report, `{"report":"refusals"}`).Body))

	require.NoError(t, w.Grant(ctx, w.admin, report, components.RecentRefusals, false))
	_, err := w.Fetch(ctx, user, item, components.RecentRefusals, components.Params{})
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
	assert.Equal(t, calls.Refused, w.call(report, `{"report":"refusals"}`).Status)
	assert.Equal(t, strings.Fields("function_granted function_called function_called function_granted "+
		"function_called function_called function_revoked function_refused refused"), w.recorded())
}
