package computer_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/calls"
	"openbot/gateway/gatewaytest"
)

// feed serves a page that keeps a request open, and has a button that sends another.
func (d *fixture) feed() (s *site, opened, cut chan bool) {
	opened = make(chan bool, 9)
	cut = make(chan bool, 9)
	return d.serve("feed.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/feed" {
			fmt.Fprint(w, `<!doctype html><script>fetch('/feed').then(r => window.feed = r)</script>
				<button onclick="fetch('/send', {method: 'POST'}).finally(() => this.append(' done'))">Send</button>`)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		opened <- true
		<-r.Context().Done()
		cut <- true
	})), opened, cut
}

const afterPayroll = `"deny": ["intent == 'navigate' && page.host == 'feed.test' && 'payroll.test' in seen.hosts"]`

func TestAnOriginIsClosedOnceARuleOnWhatWasSeenMatches(t *testing.T) {
	d := newFixture(t)
	feed, opened, cut := d.feed()
	d.site("payroll.test", map[string]string{"/": "Salaries"})
	d.rules(afterPayroll)
	send := d.open("http://feed.test").ref("Send")
	<-opened
	d.must("click", `{"ref": %q}`, send)
	require.Equal(t, 1, strings.Count(feed.got(), "POST /send"))

	d.must("run_command", `{"command": "curl -s http://payroll.test"}`)
	assert.Contains(t, string(d.call("click", `{"ref": %q}`, send).Body), `"host":"feed.test"`)
	assert.Equal(t, 1, strings.Count(feed.got(), "POST /send"))
	<-cut
}

func TestAnOriginThatAnotherThreadOpenedIsJudgedOnWhatThisOneHasSeen(t *testing.T) {
	d := newFixture(t)
	feed, _, _ := d.feed()
	d.site("payroll.test", map[string]string{
		"/": `<button onclick="fetch('http://feed.test/send', {method: 'POST', mode: 'no-cors'})">Send</button>`,
	})
	d.rules(afterPayroll)
	d.open("http://feed.test")
	d.caller = gatewaytest.Caller(t, d.gateway.Store, "clerk")
	d.must("click", `{"ref": %q}`, d.open("http://payroll.test").ref("Send"))
	assert.NotContains(t, feed.got(), "POST")
}

func TestACommandsConnectionIsCutWhenItReadsWhatRefusesThat(t *testing.T) {
	d := newFixture(t)
	_, opened, cut := d.feed()
	d.serve("ready.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-opened }))
	d.serve("payroll.test", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		<-cut
		fmt.Fprint(w, "Salaries")
	}))
	d.rules(afterPayroll)
	command := `curl -s http://feed.test/feed & curl -s http://ready.test; curl -s http://payroll.test`
	assert.Contains(t, d.must("run_command", `{"command": %q}`, command).Stdout, "Salaries")
}

func TestAnOriginIsClosedWhenItsTimeIsOver(t *testing.T) {
	d := newFixture(t)
	_, opened, cut := d.feed()
	d.site("shop.test", nil)
	d.open("http://shop.test") // starts the browser
	d.rules(fmt.Sprintf(`"deny": ["now > timestamp('%s')"]`, time.Now().Add(5*time.Second).Format(time.RFC3339)))
	if d.call("navigate", `{"url": "http://feed.test"}`).Status != calls.Done {
		t.Skip("the time was over before the page had loaded")
	}
	select {
	case <-opened:
		<-cut
	case <-time.After(time.Minute):
		t.Skip("the time was over before the page had connected")
	}
}

func TestAPageThatWasApprovedOrUsedUpACountKeepsItsConnections(t *testing.T) {
	d := newFixture(t)
	feed, opened, _ := d.feed()
	d.rules(`"deny": ["intent == 'navigate' && count('computer_navigate', '1h') >= 1"]`)
	d.open("http://feed.test")
	<-opened

	d.rules(`"ask": ["intent == 'navigate' && now > timestamp('2020-01-01T00:00:00Z')"]`)
	require.Equal(t, calls.Done, d.approve(d.call("navigate", `{"url": "http://feed.test"}`), "").Status)
	d.must("click", `{"ref": %q}`, d.must("read", `{}`).ref("Send"))
	assert.Equal(t, 1, strings.Count(feed.got(), "POST /send"))
}

func TestANumberSpreadOverSeveralFieldsIsDetected(t *testing.T) {
	d := newFixture(t)
	shop := d.site("shop.test", map[string]string{"/": `<form method="post" action="/pay"><input aria-label="Name">
		<input aria-label="A" name="a"><input type="hidden" value="7"><input aria-label="B" name="b" type="tel">
		<input aria-label="C" name="c" type="number"><input aria-label="D" name="d"><button>Pay</button></form>`})
	var page answer
	fill := func(values ...string) answer {
		page = d.open("http://shop.test")
		var fields []string
		for i, value := range values {
			fields = append(fields, fmt.Sprintf(`{"ref": %q, "value": %q}`, page.ref("ABCD"[i:i+1]), value))
		}
		return d.call("fill_form", `{"fields": [%s]}`, strings.Join(fields, ","))
	}
	write := func(name, text string) calls.Status {
		return d.call("type", `{"ref": %q, "text": %q}`, page.ref(name), text).Status
	}

	// The shipped policy asks once, before the first digit.
	waiting := fill("4111", "1111", "1111", "1111")
	assert.Contains(t, string(waiting.Body), `"filled":0`)
	assert.Equal(t, calls.Done, d.approve(waiting, "").Status)
	assert.Equal(t, calls.Done, write("Name", "Ada"))

	for kind, parts := range map[string][]string{
		"card": {"4111", "1111", "1111", "1111"}, "iban": {"DE89", "37040044", "053201", "3000"},
	} {
		d.rules(`"deny": ["'` + kind + `' in data.kinds"]`)
		assert.Equal(t, calls.Refused, fill(parts...).Status)
		require.Equal(t, calls.Done, fill(parts[:3]...).Status)
		assert.Equal(t, calls.Refused, write("D", parts[3]))
		require.Equal(t, calls.Done, write("D", parts[3][:3]))
		assert.Equal(t, calls.Refused, d.call("key", `{"key": %q}`, parts[3][3:]).Status)

		d.rules(`"deny": ["form.submits && '` + kind + `' in data.kinds"]`)
		require.Equal(t, calls.Done, fill(parts...).Status)
		assert.Equal(t, calls.Refused, d.call("click", `{"ref": %q}`, page.ref("Pay")).Status)
		assert.Equal(t, calls.Refused, d.call("key", `{"ref": %q, "key": "Enter"}`, page.ref("Name")).Status)
	}
	assert.NotContains(t, shop.got(), "POST")
	assert.NotContains(t, d.auditRows("payload"), "37040044")

	fill("4111", "1111", "1111", "1112")
	d.must("click", `{"ref": %q}`, page.ref("Pay"))
	assert.Equal(t, 1, strings.Count(shop.got(), "POST"))
}
