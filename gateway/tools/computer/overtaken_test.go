package computer_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
)

// router is a page that changes its own address when it is told to.
type router struct {
	*fixture
	*site
	moves, moved chan string
}

func newRouter(t *testing.T) *router {
	r := &router{fixture: newFixture(t), moves: make(chan string), moved: make(chan string, 1)}
	r.site = r.serve("app.test", http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch request.URL.Path {
		case "/":
			fmt.Fprint(w, `<!doctype html><input aria-label="Note"><button onclick="fetch('/pressed')">Next</button>
				<input type="password" aria-label="Password"><input type="file" aria-label="File">
				<script>new EventSource('/moves').onmessage = e => { history.pushState(0, '', e.data); fetch('/moved') }</script>`)
		case "/moves":
			w.Header().Set("Content-Type", "text/event-stream")
			w.(http.Flusher).Flush()
			select {
			case to := <-r.moves:
				fmt.Fprintf(w, "retry: 600000\ndata: %s\n\n", to)
			case <-request.Context().Done():
			}
		case "/moved":
			r.moved <- ""
		}
	}))
	r.open("http://app.test/")
	return r
}

// overtake has the page move while a call's decision waits to be committed.
func (r *router) overtake(to, tool, args string) answer {
	ctx := r.t.Context()
	require.NoError(r.t, r.gateway.Audit.Flush(ctx))
	lock, err := r.gateway.Store.Pool.Begin(ctx)
	require.NoError(r.t, err)
	_, err = lock.Exec(ctx, "LOCK audit_events IN EXCLUSIVE MODE")
	require.NoError(r.t, err)
	result := make(chan answer)
	go func() { result <- r.call(tool, "%s", args) }()
	require.Eventually(r.t, func() (waits bool) {
		err := lock.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`).Scan(&waits)
		return err == nil && waits
	}, time.Minute, 5*time.Millisecond)
	r.moves <- to
	<-r.moved
	require.NoError(r.t, lock.Rollback(ctx))
	return <-result
}

func TestAnActionWhosePageChangesItsAddressIsJudgedAgain(t *testing.T) {
	for tool, args := range map[string]string{
		"wait":    `{"text": "Next"}`,
		"read":    `{}`,
		"click":   `{"ref": "button \"Next\""}`,
		"type":    `{"ref": "textbox \"Note\"", "text": "Hello"}`,
		"sign_in": `{"passwordRef": "\"Password\""}`,
		"upload":  `{"ref": "\"File\"", "paths": ["notes.txt"]}`,
	} {
		t.Run(tool, func(t *testing.T) {
			r := newRouter(t)
			login := desktop.NewLogin{Site: "http://app.test", Password: "open sesame", Coworkers: []string{"clerk"}}
			_, err := r.Logins.Save(t.Context(), r.caller.Person, login)
			require.NoError(t, err)
			r.must("write_file", `{"path": "notes.txt", "contents": "Hello"}`)
			got := r.overtake("/inbox#first", tool, args)
			require.Equal(t, calls.Done, got.Status, "%s", got.Body)
			assert.Equal(t, "http://app.test/inbox#first", got.URL)
			rows := r.auditRows("event_type, tool, payload")
			assert.Regexp(t, `action_failed computer_`+tool, rows)
			assert.Regexp(t, `action_allowed computer_`+tool+`.*/inbox`, rows)
			assert.NotContains(t, rows, "sesame")
		})
	}
}

func TestAnActionIsNotDoneAtAnAddressThatItWasNotJudgedFor(t *testing.T) {
	for list, want := range map[string]calls.Status{"deny": calls.Refused, "ask": calls.Stale} {
		t.Run(list, func(t *testing.T) {
			r := newRouter(t)
			r.rules(fmt.Sprintf(`%q: ["intent == 'activate' && page.url.endsWith('/admin')"], "allow": ["true"]`, list))
			r.must("read", `{}`) // new rules judge the page again
			got := r.overtake("/admin", "click", `{"ref": "button \"Next\""}`)
			assert.Equal(t, want, got.Status, "%s", got.Body)
			assert.NotContains(t, r.got(), "/pressed")
		})
	}
}
