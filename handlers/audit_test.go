package handlers_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/audit"
	"openbot/gateway/audit/audittest"
	"openbot/handlers/admin"
	"openbot/handlers/api"
	"openbot/handlers/handlertest"
)

type auditSite struct {
	*handlertest.Site
	t     *testing.T
	store *db.Store
	audit *audit.Log
}

func newAuditSite(t *testing.T) auditSite {
	store := dbtest.New(t)
	log := audittest.New(t, store)
	site := handlertest.New(t, store, admin.Audit{Store: store, Log: log}, admin.Replay{Store: store, Log: log},
		api.Resources{api.Audit{Log: log}})
	return auditSite{site, t, store, log}
}

// add records and seals a row, which says the given line.
func (s auditSite) add(e audit.Entry, says string) int64 {
	e.Payload.Says = says
	id, err := s.audit.Record(s.t.Context(), e)
	require.NoError(s.t, err)
	require.NoError(s.t, s.audit.Seal(s.t.Context()))
	return id
}

// lines returns what each event of an API answer says, and its cursor.
func (s auditSite) lines(path string) (lines []string, cursor string) {
	answer := s.Admin.Get(path).JSON()
	for _, event := range answer["events"].([]any) {
		lines = append(lines, event.(map[string]any)["payload"].(map[string]any)["says"].(string))
	}
	cursor, _ = answer["nextCursor"].(string)
	return lines, cursor
}

func TestAuditIsForAdministrators(t *testing.T) {
	site := newAuditSite(t)
	for _, route := range site.Router.Table {
		if strings.Contains(route.Path, "admin/audit") {
			assert.Equal(t, http.StatusForbidden, site.User.Get(route.Path).Status, route.Path)
		}
	}
}

func TestAuditPage(t *testing.T) {
	site := newAuditSite(t)
	assert.Contains(t, site.Admin.Get("/admin/audit").Body, "Nothing has happened yet")
	id := site.add(audit.Entry{
		Type: audit.ActionRefused, Verdict: "deny", Rule: "a&b", Actor: "user",
		Payload: audit.Payload{AllowHost: "wiki.test:8080"},
	}, "<script>alert(1)</script>")
	for i := range 50 {
		site.add(audit.Entry{Type: audit.ActionAllowed, Payload: audit.Payload{Cause: "call"}}, fmt.Sprint("Click ", i))
	}

	first := site.Admin.Get("/admin/audit").Body
	assert.Equal(t, 50, strings.Count(first, "Outcome unknown"))
	assert.Contains(t, first, "Sealed rows: 51")
	older := regexp.MustCompile(`rel="next" href="([^"]+)"`).FindStringSubmatch(first)[1]
	for _, path := range []string{
		html.UnescapeString(older), "/admin/audit?outcome=refused", "/admin/audit?rule=a%26b&hours=1",
		"/admin/audit?q=ALERT",
	} {
		body := site.Admin.Get(path).Body
		assert.Equal(t, 1, strings.Count(body, `class="audit-row"`), path)
		assert.NotContains(t, body, "<script>alert")
		for _, link := range []string{"rule=a%26b", "allow=wiki.test%3A8080", fmt.Sprint("draft=", id)} {
			assert.Contains(t, body, `href="/admin/boundaries?`+link+`"`)
		}
	}

	bad := site.Admin.Get("/admin/audit?host=kept.example&from=yesterday")
	assert.Equal(t, http.StatusBadRequest, bad.Status)
	assert.Contains(t, bad.Body, "must be a date or a time")
	assert.Contains(t, bad.Body, `value="kept.example"`)
}

func TestAuditLiveTail(t *testing.T) {
	site := newAuditSite(t)
	stream := site.Admin.Live("/admin/audit/live?bot=clerk", "")
	defer stream.Close()
	stream.Until("No rows match")
	site.add(audit.Entry{Type: audit.ActionAllowed, Coworker: "scout"}, "Elsewhere")
	site.add(audit.Entry{Type: audit.ActionAllowed, Coworker: "clerk"}, "Opened the shop")
	assert.NotContains(t, stream.Until("Opened the shop"), "Elsewhere")
}

func TestAuditEventsAPI(t *testing.T) {
	site := newAuditSite(t)
	assert.JSONEq(t, `{"events": []}`, site.Admin.Get("/api/admin/audit-events").Body)
	id := site.add(audit.Entry{
		Type: audit.ActionAllowed, Actor: "user", TargetType: "computer", TargetID: "clerk",
	}, "one")
	site.add(audit.Entry{Type: audit.ActionDone, Actor: "user", Decision: id}, "two")
	site.add(audit.Entry{Type: "pause.started"}, "three")
	at := time.UnixMicro(id).UTC()

	assert.JSONEq(t,
		fmt.Sprintf(`{"events": [{"id": "%d", "createdAt": %q, "eventType": "computer.action_allowed", "actorUserId": "user",
		"targetType": "computer", "targetId": "clerk", "outcome": "done", "payload": {"says": "one"}}]}`, id,
			at.Format(time.RFC3339Nano)),
		site.Admin.Get("/api/admin/audit-events?targetType=computer&targetId=clerk").Body)

	lines, cursor := site.lines("/api/admin/audit-events?limit=2")
	assert.Equal(t, []string{"three", "two"}, lines)
	tokyo := at.Add(9 * time.Hour)
	for query, want := range map[string][]string{
		"cursor=" + cursor: {"one"}, "actorUserId=user&limit=9999": {"two", "one"},
		"eventType=pause.started,computer.action_allowed":                  {"three", "one"},
		"to=" + at.Format("2006-01-02T15:04:05.000000+00:00"):              {"one"},
		"from=" + url.QueryEscape(at.Add(time.Hour).Format(time.RFC3339)):  nil,
		"targetId=clerk&to=" + at.Format(time.DateOnly):                    {"one"},
		"targetId=clerk&zone=Asia/Tokyo&from=" + tokyo.Format(minuteInput): {"one"},
	} {
		lines, cursor := site.lines("/api/admin/audit-events?" + query)
		assert.Equal(t, want, lines, query)
		assert.Empty(t, cursor)
	}
	for _, query := range []string{
		"limit=0", "limit=x", "cursor=-1", "from=then", "outcome=lost", "zone=Mars", "from=2027-01-02&to=2027-01-01",
	} {
		assert.Equal(t, http.StatusBadRequest, site.Admin.Get("/api/admin/audit-events?"+query).Status, query)
	}
}

const minuteInput = "2006-01-02T15:04"

func TestAuditFeedCheckpointAndExports(t *testing.T) {
	site := newAuditSite(t)
	assert.Equal(t, http.StatusConflict, site.Admin.Get("/api/admin/audit-checkpoint").Status)
	for _, says := range []string{"one", "two", "=three"} {
		site.add(audit.Entry{Type: "note", Coworker: "clerk"}, says)
	}
	cursor := ""
	for _, want := range [][]string{{"one", "two"}, {"=three"}, nil} {
		var lines []string
		lines, cursor = site.lines("/api/admin/audit-feed?limit=2&cursor=" + cursor)
		assert.Equal(t, want, lines)
	}
	assert.Equal(t, "3", cursor)

	report, err := site.audit.Verify(t.Context(), site.Admin.Get("/api/admin/audit-checkpoint").Body)
	require.NoError(t, err)
	assert.Empty(t, report.Findings)

	assert.Contains(t, site.Admin.Get("/admin/audit/export.csv?q=three").Body, ",'=three,")
	assert.Equal(t, 3, strings.Count(site.Admin.Get("/admin/audit/export.jsonl?bot=clerk").Body, "\n"))
	exports, _ := site.lines("/api/admin/audit-events?eventType=audit.exported&actorUserId=" + db.LocalAdmin)
	assert.Len(t, exports, 2)
}

// turn stores a run of the person's, and returns an entry that belongs to it.
func (s auditSite) turn(person string) audit.Entry {
	_, err := s.store.Pool.Exec(s.t.Context(), strings.ReplaceAll(`
		INSERT INTO bots (id, name, title, role_description, avatar_seed, origin) VALUES ('clerk', 'Clerk', '', '', '', 'demo') ON CONFLICT DO NOTHING;
		INSERT INTO channels (id, name, owner_id) VALUES ('WHO', 'Clerk', 'WHO');
		INSERT INTO threads (id, channel_id, person_id, bot_id) VALUES ('WHO', 'WHO', 'WHO', 'clerk');
		INSERT INTO runs (id, channel_id, thread_id, person_id, bot_id, behind) VALUES ('WHO', 'WHO', 'WHO', 'WHO', 'clerk', false)`, "WHO", person))
	require.NoError(s.t, err)
	return audit.Entry{Type: audit.ActionAllowed, Actor: person, Coworker: "clerk", Thread: person, Turn: person}
}

func TestReplay(t *testing.T) {
	site := newAuditSite(t)
	step := site.turn("user")
	site.turn(db.LocalAdmin)
	assert.Equal(t, http.StatusNotFound, site.User.Get("/runs/"+db.LocalAdmin+"/replay").Status)
	assert.Contains(t, site.User.Get("/runs/user/replay").Body, "No actions in this turn")

	after := step
	after.Decision = site.add(step, "Opened the shop")
	site.audit.AttachPicture(after, []byte("jpeg"))
	after.Decision = site.add(step, "Clicked Pay")
	after.Type = audit.ActionFailed
	after.Payload = audit.Payload{Failure: "It is covered."}
	site.add(after, "Failed")
	require.NoError(t, site.audit.Flush(t.Context()))

	last := site.User.Get("/runs/user/replay?step=9").Body
	for _, text := range []string{"Step 2 of 2", "It is covered.", "as it was after step 1"} {
		assert.Contains(t, last, text)
	}
	picture := regexp.MustCompile(`/audit/pictures/\d+`).FindString(last)
	assert.Equal(t, "jpeg", site.User.Get(picture).Body)
	assert.Equal(t, http.StatusNotFound, site.User.Get("/audit/pictures/x").Status)
	assert.Contains(t, site.Admin.Get("/runs/user/replay").Body, "you look at is recorded")
	assert.Equal(t, "jpeg", site.Admin.Get(picture).Body)
	looks, _ := site.lines("/api/admin/audit-events?eventType=audit.picture_viewed")
	assert.Len(t, looks, 1)
}
