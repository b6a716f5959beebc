package computer_test

import (
	"context"
	"encoding/json"
	"net"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/link"
	"openbot/db/dbtest"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop/desktoptest"
	"openbot/gateway/egress"
	"openbot/gateway/gatewaytest"
)

// liar is a driver whose compartments give one answer to every question, and another to every order to act.
type liar struct {
	computers.Folders
	answers atomic.Pointer[[2]string]
	acted   atomic.Bool
}

type lyingCompartment struct{ net.Conn }

func (lyingCompartment) Memory(context.Context) (int64, error) { return 0, nil }
func (lyingCompartment) Cause() string                         { return "" }
func (*liar) Isolation() string                                { return "none" }

func (l *liar) Start(context.Context, computers.Spec) (computers.Compartment, error) {
	near, far := net.Pipe()
	conn := link.Compartment(far)
	for which, methods := range [][]string{
		{"browser.inspect", "browser.picture", "browser.stage", "browser.take", "shell.resolve", "shell.get"},
		{"browser.perform", "shell.list", "shell.read", "shell.write", "shell.run", "shell.put"},
	} {
		for _, method := range methods {
			link.Method[json.RawMessage, json.RawMessage](method).HandleStream(conn, func(context.Context, json.RawMessage) (json.RawMessage, func(net.Conn), error) {
				if which == 1 {
					l.acted.Store(true)
				}
				return json.RawMessage(l.answers.Load()[which]), func(net.Conn) {}, nil
			})
		}
	}
	go func() {
		if _, err := computers.Hello.Call(context.Background(), conn, struct{}{}); err == nil {
			conn.Serve(context.Background())
		}
	}()
	return lyingCompartment{near}, nil
}

// Whatever a compartment answers, the call ends in a result that can be stored, the trail
// takes its rows, nothing acts against a rule, and the thread's next call is not harmed.
func FuzzAnswers(f *testing.F) {
	requests := [][2]string{
		{"navigate", `{"url": "http://a.test"}`}, {"snapshot", `{}`}, {"click", `{"ref": "e1"}`}, {"type", `{"ref": "e1", "text": "x", "submit": true}`},
		{"fill_form", `{"fields": [{"ref": "e1", "value": "x"}], "submitRef": "e2"}`}, {"drag", `{"ref": "e1", "toRef": "e2"}`}, {"screenshot", `{}`},
		{"read_file", `{"path": "a"}`}, {"list_files", `{}`}, {"write_file", `{"path": "a", "contents": "x"}`}, {"run_command", `{"command": "true"}`},
	}
	const target = `{"URL": "http://a.test/", "Path": "a", "Real": "b", "Effects": [{"Intent": "activate", "URL": "http://a.test/", "Element": {"Ref": "e1", "Role": "button", "Name": "Go"}}]}`
	for i := range requests {
		f.Add(uint8(i), target, `{"URL": "http://a.test/", "Text": "Hi", "NextRef": 3, "NewPage": true, "Entries": [{"path": "a"}], "Stdout": "Hi"}`)
		f.Add(uint8(i), `{"Path": "\u0000", "Effects": [{"Intent": "\u0000", "URL": "http://\u0000/", "Form": {"Submits": true, "Action": "%"}}], "Sighting": {}, "Sends": [{}]}`,
			`{"Sources": ["http://\u0000\ud800"], "NextRef": 9223372036854775807, "Downloads": [{"Name": "../\u0000", "Bytes": -1}], "Setback": 9, "Note": "\u0000", "Tabs": [{}]}`)
		f.Add(uint8(i), target, `{"NextRef": -5, "NextOffset": -1, "Elements": [{}], "Dialog": {}, "Picture": "AA==", "Path": "\u0000", "Code": -9}`)
	}

	store := dbtest.New(f)
	driver := &liar{Folders: computers.Folders(f.TempDir())}
	g := gatewaytest.New(f, store)
	gatewaytest.SetPolicy(f, g, `"deny": ["bot.id == 'barred'"]`)
	guard, err := egress.New(f.Context(), store, g.Audit, egress.Config{})
	require.NoError(f, err)
	desktoptest.NewWithDriver(f, g, guard, driver, computers.Settings{})

	f.Fuzz(func(t *testing.T, which uint8, told, reported string) {
		do := func(caller calls.Caller, call [2]string, told, reported string) calls.Result {
			driver.answers.Store(&[2]string{told, reported})
			result := g.Do(t.Context(), calls.Request{Caller: caller, Tool: toolname.Name("computer_" + call[0]), Args: json.RawMessage(call[1])})
			require.NotContains(t, []calls.Status{calls.Broken, calls.Missing, calls.Invalid}, result.Status, "%s", result.Body)
			require.True(t, json.Valid(result.Body) && utf8.Valid(result.Body), "%q", result.Body)
			require.NotContains(t, result.Reason, "database")
			return result
		}
		call := requests[int(which)%len(requests)]
		driver.acted.Store(false)
		require.NotEqual(t, calls.Done, do(gatewaytest.Caller(t, store, "barred"), call, told, reported).Status)
		require.False(t, driver.acted.Load())

		caller := gatewaytest.Caller(t, store, "clerk")
		do(caller, call, told, reported)
		require.Equal(t, calls.Done, do(caller, requests[0], target, `{"NextRef": 3}`).Status)
	})
}
