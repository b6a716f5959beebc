package computers_test

import (
	"context"
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/browser/writes"
	"openbot/computers/computertest"
	"openbot/computers/link"
)

// echoGate connects every host to an echo, and tells in its verdicts whom it judged.
type echoGate struct{ dialing func() }

func (g *echoGate) Dial(context.Context, computers.Key, computers.Part, string) (net.Conn, error) {
	if g.dialing != nil {
		g.dialing()
	}
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(far, far) }()
	return near, nil
}

func (*echoGate) Judge(_ context.Context, key computers.Key, load browser.Load) browser.Verdict {
	return browser.Verdict{Reason: key.Coworker + " " + load.URL}
}

func echoes(t *testing.T, inside *link.Conn, hostport string) func() bool {
	_, stream, err := computers.Dial.Open(t.Context(), inside, hostport)
	require.NoError(t, err)
	return func() bool {
		_, _ = stream.Write([]byte("x"))
		n, _ := stream.Read(make([]byte, 1))
		return n == 1
	}
}

func TestEachPartGetsOnlyItsOwnCalls(t *testing.T) {
	settings := computertest.Settings(computers.Settings{Env: []string{"TOKEN=secret"}})
	s, driver := supervise(t, computers.Config{Gate: &echoGate{}, Settings: settings})
	page := driver.enter(t, s, a, computers.Browser)
	shell := driver.enter(t, s, a, computers.Shell)

	verdict, err := browser.Judge.Call(t.Context(), page, browser.Load{URL: "http://shop.test/"})
	require.NoError(t, err)
	assert.Equal(t, "a http://shop.test/", verdict.Reason)
	_, err = browser.Judge.Call(t.Context(), shell, browser.Load{})
	assert.ErrorContains(t, err, "does not know")

	told, err := computers.Hello.Call(t.Context(), page, struct{}{})
	require.NoError(t, err)
	assert.Empty(t, told.Env)
}

func TestOnlyAHostAndAPortReachTheGate(t *testing.T) {
	gate := &computertest.Gate{}
	s, driver := supervise(t, computers.Config{Gate: gate})
	inside := driver.enter(t, s, a, computers.Shell)
	for _, hostport := range []string{"", "shop.test", ":80", "a\x00b:80", "shop.test:80\n", "shop.test:http", "me@shop.test:80", "shop.test:80", "[::1]:80"} {
		_, _, err := computers.Dial.Open(t.Context(), inside, hostport)
		require.Error(t, err)
	}
	assert.Equal(t, []string{"shop.test:80", "[::1]:80"}, gate.Asked())
}

func TestConnectionsAreBoundedForEachCompartment(t *testing.T) {
	s, driver := supervise(t, computers.Config{Gate: &echoGate{}})
	inside := driver.enter(t, s, a, computers.Shell)
	for range 512 {
		echoes(t, inside, "shop.test:80")
	}
	_, _, err := computers.Dial.Open(t.Context(), inside, "shop.test:80")
	assert.ErrorContains(t, err, "512 open connections")
	assert.True(t, echoes(t, driver.enter(t, s, b, computers.Shell), "shop.test:80")())
}

func TestCloseConnections(t *testing.T) {
	gate := &echoGate{}
	tunnels := new(computers.Tunnels)
	s, driver := supervise(t, computers.Config{Gate: gate, Tunnels: tunnels})
	first := driver.enter(t, s, a, computers.Shell)
	second := driver.enter(t, s, b, computers.Shell)
	refuse := func() {
		tunnels.Close(func(key computers.Key, part computers.Part, hostport, _ string) bool {
			return key == a && part == computers.Shell && hostport == "shop.test:80"
		})
	}
	refused := echoes(t, first, "shop.test:80")
	otherHost := echoes(t, first, "news.test:80")
	otherComputer := echoes(t, second, "shop.test:80")
	require.True(t, refused())
	refuse()
	assert.False(t, refused())
	assert.True(t, otherHost())
	assert.True(t, otherComputer())

	gate.dialing = refuse
	assert.False(t, echoes(t, first, "shop.test:80")(), "one that was being made is closed too")
}

func (*echoGate) Admit(context.Context, computers.Key, *writes.Paused) {}
