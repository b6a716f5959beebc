//go:build apps

package apps

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	coworkerID   = "general-assistant"
	coworkerPath = "/bots/" + coworkerID
)

// coworker stands in for a model: it calls the public tools, and knows of a page only what their results have shown.
type coworker struct {
	t          *testing.T
	openbot    api
	site       string
	seen       []string // the text of each result since the page opened, oldest first
	transcript []string
	cost       cost

	// contender, if set, does the job of that name.
	contender contender
	job       string
}

func (o *office) newCoworker(t *testing.T) *coworker {
	c := &coworker{t: t, openbot: o.openbot, site: o.site}
	t.Cleanup(func() {
		if t.Failed() || *trace {
			t.Log("The calls were:\n" + strings.Join(c.transcript, "\n"))
		}
	})
	return c
}

// result is the part of a tool's result that jobs use.
type result struct {
	OK         bool
	Error      string
	StaleRefs  bool
	ApprovalID string
	Text       string
	NextOffset int
	Image      string
	Path       string
	URL        string
	Contents   string
	Stdout     string
	Downloads  []struct{ Path string }
}

// send calls a tool, and approves whatever it waits for.
func (c *coworker) send(tool string, args object) (sent, answer []byte) {
	c.t.Helper()
	sent, err := json.Marshal(args)
	require.NoError(c.t, err)
	status, answer := c.openbot.send(c.t, http.MethodPost, coworkerPath+"/tools/computer_"+tool, sent)
	if status == http.StatusAccepted {
		answer = c.approve(decode[result](c.t, answer).ApprovalID)
	}
	return sent, answer
}

// try calls a tool, and counts the cost.
func (c *coworker) try(tool string, args object) result {
	c.t.Helper()
	sent, answer := c.send(tool, args)
	got := decode[result](c.t, answer)
	c.cost.calls++
	c.cost.bytes += len(sent) + len(answer) - len(got.Image)
	shown := string(answer)
	if got.Image != "" {
		c.cost.pictures++
		shown = strings.Replace(shown, got.Image, "…", 1)
	}
	c.transcript = append(c.transcript, fmt.Sprintf("> %s %s\n%s", tool, sent, readable.Replace(shown)))
	c.seen = append(c.seen, got.Text)
	return got
}

var readable = strings.NewReplacer(`\n`, "\n", `\"`, `"`)

// approve answers yes to an approval and to any more that its call comes to wait for, and returns the call's result.
func (c *coworker) approve(id string) json.RawMessage {
	c.t.Helper()
	type approval struct {
		ID     string
		Status string
		Says   string
		Result json.RawMessage
	}
	var answer json.RawMessage
	eventually(c.t, patience, func() error {
		for _, open := range decode[struct{ Approvals []approval }](c.t, c.openbot.get(c.t, "/approvals")).Approvals {
			if open.Status == "pending" {
				c.cost.questions++
				c.transcript = append(c.transcript, "? "+open.Says)
				c.openbot.post(c.t, "/approvals/"+open.ID, object{"decision": "approved"})
				id = open.ID
			}
		}
		answer = decode[approval](c.t, c.openbot.get(c.t, "/approvals/"+id)).Result
		if answer == nil || decode[result](c.t, answer).ApprovalID != "" {
			return fmt.Errorf("approval %s has no result", id)
		}
		return nil
	})
	return answer
}

// call calls a tool that must succeed.
func (c *coworker) call(tool string, args object) result {
	c.t.Helper()
	return c.succeeded(c.try(tool, args))
}

func (c *coworker) succeeded(got result) result {
	c.t.Helper()
	if !got.OK {
		c.t.Fatalf("The last call failed: %s", got.Error)
	}
	return got
}

// act calls a tool on controls. If it is told that the page has replaced one, it reads the page and tries once more.
func (c *coworker) act(tool string, args func() object) result {
	c.t.Helper()
	got := c.try(tool, args())
	if got.StaleRefs {
		c.read()
		got = c.try(tool, args())
	}
	return c.succeeded(got)
}

// actOn is act for the tools that take one ref.
func (c *coworker) actOn(tool string, target control, args object) result {
	c.t.Helper()
	return c.act(tool, func() object {
		args["ref"] = c.find(target)
		return args
	})
}

func (c *coworker) open(path string) {
	c.t.Helper()
	c.seen = nil
	c.call("navigate", object{"url": c.site + path})
}

// from does a job that the benchmark has too, from the page at a path: by steps, or else by the contender's own way.
func (c *coworker) from(path string, steps func()) {
	c.t.Helper()
	if c.contender != nil {
		c.contender.do(c.t, c.job, c.site+path)
		return
	}
	c.open(path)
	steps()
}

// read reads every part of the page, and forgets what was seen before.
func (c *coworker) read() string {
	c.t.Helper()
	part := c.call("read", object{})
	page := part.Text
	for part.NextOffset > 0 {
		part = c.call("read", object{"offset": part.NextOffset})
		page += part.Text
	}
	c.seen = []string{page}
	return page
}

func (c *coworker) search(query string) string {
	c.t.Helper()
	return c.call("read", object{"query": query}).Text
}

// waitFor waits for a text, unless the last result has shown it.
func (c *coworker) waitFor(text string) {
	c.t.Helper()
	if !strings.Contains(c.seen[len(c.seen)-1], text) {
		c.call("wait", object{"text": text, "timeoutMs": longestWait})
	}
}

func (c *coworker) waitUntilGone(text string) {
	c.t.Helper()
	c.call("wait", object{"text": text, "gone": true, "timeoutMs": longestWait})
}

const longestWait = 45_000

func (c *coworker) click(target control) result {
	c.t.Helper()
	return c.actOn("click", target, object{})
}

func (c *coworker) clickHolding(modifier string, target control) {
	c.t.Helper()
	c.actOn("click", target, object{"modifiers": []string{modifier}})
}

func (c *coworker) doubleClick(target control) {
	c.t.Helper()
	c.actOn("click", target, object{"double": true})
}

func (c *coworker) rightClick(target control) {
	c.t.Helper()
	c.actOn("click", target, object{"button": "right"})
}

func (c *coworker) write(target control, text string) {
	c.t.Helper()
	c.actOn("type", target, object{"text": text})
}

// enter writes a text and presses Enter.
func (c *coworker) enter(target control, text string) {
	c.t.Helper()
	c.actOn("type", target, object{"text": text, "submit": true})
}

func (c *coworker) press(key string) {
	c.t.Helper()
	c.call("key", object{"key": key})
}

func (c *coworker) choose(target control, options ...string) {
	c.t.Helper()
	c.actOn("select", target, object{"values": options})
}

func (c *coworker) upload(target control, paths ...string) {
	c.t.Helper()
	c.actOn("upload", target, object{"paths": paths})
}

func (c *coworker) drag(from, to control) {
	c.t.Helper()
	c.act("drag", func() object { return object{"ref": c.find(from), "toRef": c.find(to)} })
}

// field is a control of a form, and the value to give it.
type field struct {
	control control
	value   any
}

// fill fills fields in one call.
func (c *coworker) fill(fields ...field) {
	c.t.Helper()
	c.act("fill_form", func() object { return object{"fields": c.values(fields)} })
}

// submit fills fields and clicks a button, in one call.
func (c *coworker) submit(button control, fields ...field) {
	c.t.Helper()
	c.act("fill_form", func() object { return object{"fields": c.values(fields), "submitRef": c.find(button)} })
}

func (c *coworker) values(fields []field) []object {
	c.t.Helper()
	var values []object
	for _, f := range fields {
		values = append(values, object{"ref": c.find(f.control), "value": f.value})
	}
	return values
}

func (c *coworker) signIn(username, password control) {
	c.t.Helper()
	c.call("sign_in", object{"usernameRef": c.find(username), "passwordRef": c.find(password), "submit": true})
}

// download clicks a control, and returns the path of the file that it brings.
func (c *coworker) download(target control) string {
	c.t.Helper()
	downloads := c.click(target).Downloads
	require.Len(c.t, downloads, 1)
	return downloads[0].Path
}

// shell runs a command in the workspace, and returns its output.
func (c *coworker) shell(command string) string {
	c.t.Helper()
	return c.call("run_command", object{"command": command}).Stdout
}

// isGiven puts a file in the workspace, as the person who asks for the job would. It is not counted as a call.
func (c *coworker) isGiven(path, contents string) {
	c.t.Helper()
	c.openbot.post(c.t, coworkerPath+"/file?path="+url.QueryEscape(path), []byte(contents))
}

// delivered takes a file from the workspace, as that person would.
func (c *coworker) delivered(path string) string {
	c.t.Helper()
	return string(c.openbot.get(c.t, coworkerPath+"/file?path="+url.QueryEscape(path)))
}
