package computer_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"openbot/gateway/base/calls"
	"openbot/gateway/gatewaytest"
)

func TestTabThatWaitsForApprovalOutlastsOtherConversations(t *testing.T) {
	d := newFixture(t)
	shop := d.site("shop.test", map[string]string{
		"/":      `<form action=/order><button>Send</button></form>`,
		"/flood": `<button onclick="for (let i = 0; i < 7; i++) window.open()">Flood</button>`,
	})
	d.rules(`"ask": ["form.submits"]`)
	waiter := d.caller
	waiting := d.call("click", `{"ref": %q}`, d.open("http://shop.test").ref("Send"))
	var others []calls.Caller
	for range 3 {
		d.caller = gatewaytest.Caller(t, d.gateway.Store, "clerk")
		others = append(others, d.caller)
		d.must("click", `{"ref": %q}`, d.open("http://shop.test/flood").ref("Flood"))
	}
	d.caller = others[0]
	assert.Contains(t, string(d.must("tabs", `{}`).Body), "were closed")
	d.caller = waiter
	assert.Equal(t, calls.Done, d.approve(waiting, "").Status)
	assert.Contains(t, shop.got(), "/order")
}

func TestResultSaysWhatIsCutAndWhatFailed(t *testing.T) {
	d := newFixture(t)
	long := strings.Repeat("word ", 600) + "end"
	d.serve("shop.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch r.URL.Path {
		case "/save":
			w.WriteHeader(http.StatusInternalServerError)
		case "/partial":
			_, _ = io.WriteString(w, "<p>Row 1</p>"+strings.Repeat(" ", 8000))
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		default:
			_, _ = io.WriteString(w, `<textarea aria-label=Note>`+long+`</textarea><button onclick="fetch('/save')">Save</button>`)
		}
	}))
	page := d.open("http://shop.test")
	assert.Contains(t, string(page.Body), `"truncated":true`)
	assert.Contains(t, string(d.must("read", `{"ref": %q}`, page.ref("Note")).Body), long)
	assert.Regexp(t, `status 500.*"setback":"miscarried"`, string(d.must("click", `{"ref": %q}`, page.ref("Save")).Body))
	assert.Contains(t, string(d.open("http://shop.test/partial").Body), "was cut off")
}

func TestATablesPagesAreSavedInOneCallAndJudgedStepByStep(t *testing.T) {
	d := newFixture(t)
	shop := d.site("shop.test", map[string]string{
		"/":  `<table><tr><th>Order<tr><td>One</table><a href=/2>Next</a>`,
		"/2": `<table><tr><th>Order<tr><td>Two</table><a href=/3>Next</a>`,
		"/3": `<table><tr><th>Order<tr><td>Three</table>`,
	})
	save := func() answer {
		return d.call("save_data", `{"what": "table", "path": "all.csv", "next": %q}`, d.open("http://shop.test").ref("Next"))
	}
	d.rules(`"deny": ["intent == 'activate'"]`)
	assert.Equal(t, calls.Refused, save().Status)
	assert.NotContains(t, shop.got(), "/2")

	d.rules(`"deny": ["intent == 'write_file'"]`)
	assert.Contains(t, string(save().Body), `"saved":false`)

	d.rules(`"ask": ["intent == 'activate' && page.url.endsWith('/2')"]`)
	waiting := save()
	assert.Equal(t, calls.Pending, waiting.Status)
	assert.Contains(t, string(d.approve(waiting, "").Body), "Read 3 rows below the headings, from 3 pages")
	assert.Equal(t, "Order\nOne\nTwo\nThree\n", d.must("run_command", `{"command": "cat all.csv"}`).Stdout)

	d.open("http://shop.test")
	assert.Contains(t, d.must("read", `{"links": true}`).Text, `href="http://shop.test/2"`)
	assert.Equal(t, calls.Invalid, d.call("save_data", `{"what": "pictures"}`).Status)
}
