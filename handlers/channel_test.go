package handlers_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/gatewaytest"
	"openbot/handlers/handlertest"
)

// finished is in the scripted agent's last message once it has followed every step.
const finished = "<strong>Done.</strong>"

func captured(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	require.NotNil(t, match, "%s is not in: %s", pattern, text)
	return html.UnescapeString(match[1])
}

func TestAConversationThroughTheAPI(t *testing.T) {
	p := newProduct(t)
	created := p.User.Do("POST", "/api/channels", `{"agentIds": ["demo"]}`)
	require.Equal(t, http.StatusCreated, created.Status)
	id := created.JSON()["id"].(string)
	assert.JSONEq(t, `{"messages": []}`, p.User.Get("/api/channels/"+id+"/messages").Body)

	sent := p.User.Do("POST", "/api/channels/"+id+"/messages", `{"text": "ask me Which one?"}`)
	require.Equal(t, http.StatusAccepted, sent.Status)
	turn := "/api/runs/" + sent.JSON()["runId"].(string)
	p.watch(p.User, "/channel/"+id).Until("Waiting for an answer")
	assert.Equal(t, "waiting", p.User.Get(turn).JSON()["status"])
	assert.Contains(t, p.User.Get("/api/channels").Body, `"status":"waiting"`)
	assert.Equal(t, "stopped", p.User.Do("POST", turn+"/stop", "").JSON()["status"])

	var history struct {
		Messages []struct{ Role, Content string }
	}
	require.NoError(t, json.Unmarshal([]byte(p.User.Get("/api/channels/"+id+"/messages").Body), &history))
	assert.Equal(t, "ask me Which one?", history.Messages[0].Content)
	assert.Equal(t, "tool", history.Messages[len(history.Messages)-1].Role)
}

func TestTheLiveConnectionResumesWithNoGapAndNoRepeat(t *testing.T) {
	p := newProduct(t)
	channel := p.begin(p.User, "")
	first := p.User.Live(channel+"/live", captured(t, `data-cursor="(\d+)"`, p.User.Get(channel).Body))
	p.User.Post(channel+"/messages", url.Values{"text": {"say alpha\r\nask me Ready?"}})
	assert.Contains(t, first.Until("Waiting for an answer")+first.Seen, "say alpha\nask me Ready?")
	first.Close()

	p.User.Post("/approvals/"+p.waiting(p.User), url.Values{
		"decision": {"approved"}, "note": {"bravo\r\n\r\nevent: frame"},
	})
	p.watch(p.User, channel).Until(finished)

	resumed := p.User.Live(channel+"/live", first.Cursor)
	assert.Contains(t, resumed.Until(finished), "bravo\n\nevent: frame")
	assert.NotContains(t, resumed.Seen, "say alpha\n")
}

func TestTheSidebarAndBannersFollowChanges(t *testing.T) {
	p := newProduct(t)
	stream := p.User.Live("/live", "")
	stream.Until("#banners")

	p.begin(p.User, "ask me Which colour?")
	stream.Until(`["` + p.waiting(p.User))
	assert.Contains(t, stream.Until(`<span class="count">1</span>`), "ask me Which colour?")
	gatewaytest.SetPolicy(t, p.gateway, `"mode": "dry-run"`)
	stream.Until("Dry-run is on")

	p.Admin.Post("/admin/pauses", url.Values{"person": {p.Admin.Person.Email}})
	p.Admin.Post("/admin/pauses", url.Values{"bot": {"demo"}})
	stream.Until("Demo is paused.")
	assert.NotContains(t, stream.Seen, "All work", "a pause of somebody else is not shown")
}

func TestQueuedMessagesCanBeRemoved(t *testing.T) {
	p := newProduct(t)
	channel := p.begin(p.User, "run sleep 600")
	stream := p.watch(p.User, channel)
	stop := captured(t, `action="(/runs/[^"]+/stop)"`, stream.Until("Run command sleep 600"))

	assert.Equal(t, http.StatusNoContent,
		byHTMX(p.User).Post(channel+"/messages", url.Values{"text": {"say later"}}).Status)
	stream.Until(`hx-target="#queue"`)
	remove := captured(t, `action="([^"]+/remove)"`, p.User.Get(channel).Body)
	assert.Equal(t, channel, p.User.Post(remove, nil).Header.Get("Location"))
	stream.Until("data-removed")
	assert.Equal(t, http.StatusConflict, p.User.Post(remove, nil).Status)

	p.User.Post(stop, nil)
	stream.Until("stopped this turn")
	assert.NotContains(t, p.User.Get(channel).Body, "say later")
}

func TestARefusalNamesItsRule(t *testing.T) {
	p := newProduct(t)
	gatewaytest.SetPolicy(t, p.gateway, `"deny": [{"name": "No shell & no fuss", "when": "intent == 'run_command'"}]`)
	refusal := p.watch(p.Admin, p.begin(p.Admin, "run true")).Until("Refused by the rule")
	assert.Contains(t, refusal, `href="/admin/boundaries?rule=No+shell+%26+no+fuss"`)
	assert.Regexp(t, `href="/runs/[\w-]+/replay"`, refusal)

	refusal = p.watch(p.User, p.begin(p.User, "run true")).Until("Refused by the rule")
	assert.Contains(t, refusal, "No shell &amp; no fuss")
	assert.NotContains(t, refusal, "/admin/")

	call := p.User.Do("POST", "/api/bots/demo/tools/computer_run_command", `{"command": "true"}`)
	assert.Equal(t, http.StatusForbidden, call.Status)
	assert.Subset(t, call.JSON(), map[string]any{"ok": false, "refused": true, "rule": "No shell & no fuss"})
	assert.NotEmpty(t, call.JSON()["error"])

	own := strings.TrimPrefix(p.URL, "http://")
	assert.Contains(t, p.watch(p.Admin, p.begin(p.Admin, "open "+own)).Until("Refused"),
		"/admin/boundaries?allow="+url.QueryEscape(own))
}

func TestOlderMessagesComeOnDemandAndEachOnce(t *testing.T) {
	p := newProduct(t)
	var steps []string
	for i := range 60 {
		steps = append(steps, fmt.Sprintf("write x to %d.txt", i))
	}
	channel := p.begin(p.User, strings.Join(steps, "\n"))
	p.watch(p.User, channel).Until(finished)

	newest := p.User.Get(channel).Body
	older := byHTMX(p.User).Get(captured(t, `hx-get="([^"]+\?before=\d+)"`, newest)).Body
	earlier := byHTMX(p.User).Get(captured(t, `hx-get="([^"]+\?earlier=\d+)"`, newest)).Body
	assert.NotContains(t, older, "Show older")
	for i := range 60 {
		line := fmt.Sprintf(">Wrote %d.txt<", i)
		assert.Equal(t, 2, strings.Count(newest+older+earlier, line),
			"%s belongs once in the chat and once in Activity", line)
	}
}

func TestLastingChannelsAreOpenedOnceAndOutliveTheirCoworker(t *testing.T) {
	p := newProduct(t)
	direct := p.User.Get("/bot?agent=inside").Header.Get("Location")
	assert.Equal(t, direct, p.User.Get("/bot?agent=inside").Header.Get("Location"))
	assert.NotEqual(t, direct, p.Admin.Get("/bot?agent=inside").Header.Get("Location"))
	assert.Equal(t, http.StatusSeeOther, p.User.Get("/bot").Status)
	assert.Equal(t, http.StatusNotFound, p.User.Get("/bot?agent=nobody").Status)
	assert.Contains(t, p.User.Get(direct+"?settings").Body, `data-tab="profile"`)

	p.exec(`UPDATE bots SET deleted_at = now() WHERE id = 'inside'`)
	assert.Contains(t, p.User.Get(direct+"?tab=files").Body, "can only be read")
	assert.Equal(t, http.StatusNotFound, byHTMX(p.User).Get(direct+"/files").Status)
}

// postFiles submits a form as a browser does: fields as name and value, then one file.
func postFiles(who handlertest.Client, path, name, content string, fields ...string) handlertest.Response {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := 0; i < len(fields); i += 2 {
		_ = form.WriteField(fields[i], fields[i+1])
	}
	file, _ := form.CreateFormFile("files", name)
	_, _ = file.Write([]byte(content))
	form.Close()
	return who.With("Content-Type", form.FormDataContentType()).Do(http.MethodPost, path, body.String())
}

func TestFilesGoInAndComeBackAsAttachments(t *testing.T) {
	p := newProduct(t)
	page := "<script>alert(1)</script>\x00\xff"
	channel := postFiles(p.User, "/channel/new", `../ré"sumé.html`, page, "text", "list files", "agent",
		"demo").Header.Get("Location")
	download := p.User.Get(captured(t, `class="chip" href="([^"]+)"`, p.User.Get(channel).Body))
	assert.Equal(t, page, download.Body)
	assert.Equal(t, "application/octet-stream", download.Header.Get("Content-Type"))
	assert.Regexp(t, `^attachment; filename\*=utf-8''r%C3%A9`, download.Header.Get("Content-Disposition"))

	assert.Equal(t, channel,
		postFiles(p.User, channel+"/messages", "", "", "text", "say no file was chosen").Header.Get("Location"))
	assert.Contains(t, postFiles(byHTMX(p.User), channel+"/files?path=attachments", "b.csv", "1,2").Body, ">b.csv<")
	assert.Contains(t, p.User.Get(channel+"?tab=files&path=attachments").Body, ">b.csv<")

	saved := p.User.Do("POST", "/api/bots/demo/file?path=attachments/b.csv", "3,4").JSON()["path"].(string)
	assert.Equal(t, "3,4", p.User.Get("/api/bots/demo/file?path="+url.QueryEscape(saved)).Body)
	assert.Equal(t, "1,2", p.User.Get("/api/bots/demo/file?path=attachments/b.csv").Body,
		"a taken name is not replaced")
	assert.Len(t, p.User.Get("/api/bots/demo/files?path=attachments").JSON()["entries"], 3)
	assert.Empty(t, p.Admin.Get("/api/bots/demo/files").JSON()["entries"], "each person has their own workspace")
	assert.Equal(t, 4, p.User.Get("/api/bots/demo/file?path=../x").Status/100)
	assert.Equal(t, 4, p.User.Get("/api/bots/demo/file?path=missing").Status/100)
}

func TestTheScreenStreamsOnlyWhenAskedForAndCanBeDriven(t *testing.T) {
	p := newProduct(t)
	channel := p.begin(p.User, "open practice.test/order")
	unwatched := p.watch(p.User, channel)
	unwatched.Until(finished)
	const jpeg = `"/9j/`
	assert.NotContains(t, unwatched.Seen, jpeg)

	screen := p.User.Live(channel+"/live?screen=on", unwatched.Cursor)
	screen.Until(jpeg)
	open := `{"inputs": [{"type": "open", "text": "http://practice.test/signin"}]}`
	assert.Equal(t, http.StatusConflict, p.User.Do("POST", channel+"/input", open).Status)

	p.User.Post(channel+"/control", url.Values{"holder": {"human"}})
	screen.Until("You are driving")
	assert.Equal(t, http.StatusNoContent, p.User.Do("POST", channel+"/input", open).Status)
	screen.Until(`value="http://practice.test/signin"`)
	held := p.User.Do("POST", "/api/bots/demo/tools/computer_read", "")
	assert.Equal(t, http.StatusConflict, held.Status)
	assert.Equal(t, true, held.JSON()["humanHasControl"])
	assert.Equal(t, "bot", p.User.Do("POST", "/api/bots/demo/control", `{"holder": "bot"}`).JSON()["holder"])
	screen.Until("Take the wheel")

	p.Admin.Live("/admin/computers/demo/live?person=user", "").Until(jpeg)
	assert.Contains(t, p.Admin.Get("/api/admin/computers").Body, `"browser":"running"`)
	assert.Contains(t, p.Admin.Get("/admin/computers").Body, "/admin/computers/demo/stop?person=user")
	assert.Equal(t, http.StatusNoContent, p.Admin.Do("POST", "/api/admin/computers/demo/reset?person=user", "").Status)
	screen.Until("No page is open")
}
