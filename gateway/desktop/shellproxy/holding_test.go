package shellproxy_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop/shellproxy"
	"openbot/gateway/gatewaytest"
)

func TestADeleteWaitsForAPerson(t *testing.T) {
	f := newFixture(t, patient)
	shop := f.site("shop.test", nil)
	for i, command := range []string{
		`curl -s -X DELETE https://shop.test/orders/7`,
		`curl -s -X DELETE http://shop.test/orders/7`,
		// pip carries Requests, which not every machine has by itself.
		`python3 -c 'from pip._vendor import requests; print(requests.delete("https://shop.test/orders/7").text, end="")'`,
		`python3 -c 'from urllib.request import *
print(urlopen(Request("https://shop.test/orders/7", method="DELETE")).read().decode(), end="")'`,
	} {
		ended := f.start(command)
		asked := f.asked()
		assert.Equal(t, "Delete something on shop.test, by a command", asked.Says)
		assert.Len(t, shop.got(), i)
		result := f.answer(asked, approve)
		assert.Equal(t, calls.Done, result.Status, "%s", result.Body)
		assert.Equal(t, "done", (<-ended).Stdout, command)
		require.Len(t, shop.got(), i+1)
		assert.Equal(t, "DELETE /orders/7", shop.got()[i])
	}
}

func TestADeclinedRequestIsNotSentAndALaterCommandAsksAgain(t *testing.T) {
	f := newFixture(t, patient)
	shop := f.site("shop.test", nil)
	const pay = `curl -s -w '%{http_code}' https://shop.test/payments -d amount=120;`
	for range 2 {
		ended := f.start(pay + pay)
		f.answer(f.asked(), approvals.Answer{Note: "Too much."})
		stdout := (<-ended).Stdout
		assert.Contains(t, stdout, "The person declined. Too much.")
		assert.Equal(t, 2, strings.Count(stdout, "403"))
	}
	assert.Empty(t, shop.got())
	assert.NotContains(t, f.auditLog(), `"120"`)
}

func TestALateApprovalLeavesAPassForOneRequest(t *testing.T) {
	f := newFixture(t, impatient)
	shop := f.site("shop.test", nil)
	pay := func(amount int) exit {
		return f.run(fmt.Sprint(`echo ran >> runs; curl -s -w '%{http_code}' https://shop.test/payments -d amount=`, amount))
	}
	first := pay(120)
	assert.Regexp(t, `(?s)needs a person's approval.*403$`, first.Stdout)
	assert.Contains(t, strings.Join(first.Notes, " "), "POST https://shop.test/payments waits for a person")
	asked := f.asked()
	pay(120) // joins the hold
	assert.Equal(t, asked.ID, f.asked().ID)
	assert.Contains(t, string(f.answer(asked, approve).Body), `"sent":false`)
	assert.Equal(t, "ran\nran\n", f.must("cat runs"))
	assert.Empty(t, shop.got())

	assert.Contains(t, pay(999).Stdout, "403")
	assert.Equal(t, "done200", pay(120).Stdout)
	assert.Contains(t, pay(120).Stdout, "403")
	assert.Equal(t, []string{"POST /payments amount=120"}, shop.got())
}

func TestACommandThatGivesUpSendsNothing(t *testing.T) {
	f := newFixture(t, patient)
	shop := f.site("shop.test", nil)
	stop := make(chan struct{})
	f.site("signal.test", func(http.ResponseWriter, *http.Request) { <-stop })
	ended := f.start(`curl -s -X DELETE https://shop.test/orders/7 & curl -s http://signal.test`)
	asked := f.asked()
	close(stop)
	<-ended
	assert.Contains(t, string(f.answer(asked, approve).Body), `"sent":false`)
	assert.Empty(t, shop.got())
	assert.Equal(t, "done", f.must(`curl -s -X DELETE https://shop.test/orders/7`))
}

func TestRulesSeeTheRequestAndItsCommand(t *testing.T) {
	f := newFixture(t, impatient)
	shop := f.site("shop.test", nil)
	gatewaytest.SetPolicy(t, f.gateway, `"deny": [
		{"name": "No PUT", "when": "request.method == 'PUT' && 'curl' in shell.programs && page.host == 'shop.test'"},
		{"name": "Two", "when": "form.submits && count('submit@shop.test', '1h') >= 2"}],
		"ask": ["intent == 'run_command'"]`)
	waiting := <-f.start(`curl -s -X PUT https://shop.test/a; for i in 1 2 3; do curl -s https://shop.test/a%2Fb -d n=$i; done`)
	require.Equal(t, calls.Pending, waiting.result.Status)
	result := f.answer(f.asked(), approve)
	assert.Contains(t, string(result.Body), "No PUT")
	assert.Contains(t, string(result.Body), "Two")
	assert.Equal(t, []string{"POST /a%2Fb n=1", "POST /a%2Fb n=2"}, shop.got(), "the command's approval covers these")
}

func TestARequestBelongsToItsOwnCommand(t *testing.T) {
	f := newFixture(t, patient)
	f.site("shop.test", nil)
	began, stop := make(chan struct{}), make(chan struct{})
	f.site("signal.test", func(http.ResponseWriter, *http.Request) {
		close(began)
		<-stop
	})
	other := f.start(`curl -s http://signal.test`)
	<-began
	f.caller = gatewaytest.Caller(t, f.gateway.Store, "clerk")
	for _, address := range []string{"https://shop.test/1", "http://shop.test/2"} {
		ended := f.start(`curl -s -X DELETE ` + address)
		asked := f.asked()
		assert.Equal(t, f.caller.Thread, asked.ThreadID)
		f.answer(asked, approve)
		assert.Equal(t, "done", (<-ended).Stdout)
	}
	close(stop)
	<-other
}

func TestTheServerVerifiesTheSite(t *testing.T) {
	f := newFixture(t, impatient)
	stranger, err := shellproxy.NewAuthority()
	require.NoError(t, err)
	for host, s := range map[string]*site{
		"unknown.test":  f.siteSignedBy(stranger, "unknown.test", "unknown.test", nil),
		"misnamed.test": f.siteSignedBy(f.sites, "other.test", "misnamed.test", nil),
	} {
		e := f.run(`curl -sk -w '%{http_code}' https://` + host)
		assert.Regexp(t, `(?s)x509: certificate.*502$`, e.Stdout)
		assert.Contains(t, strings.Join(e.Notes, " "), host)
		assert.Empty(t, s.got())
	}
	shop := f.site("shop.test", nil)
	assert.Contains(t, f.must(`curl -s -w '%{http_code}' -H 'Host: bank.test' https://shop.test`), "421")
	assert.Empty(t, shop.got())
}

// lineServer greets if it has a greeting, answers one line, and passes that on.
func (f *fixture) lineServer(hostport, greeting string) <-chan string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = listener.Close() })
	f.guard.Alias(hostport, listener.Addr().String())
	lines := make(chan string, 10)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				_, _ = io.WriteString(conn, greeting)
				if line, err := bufio.NewReader(conn).ReadString('\n'); err == nil {
					lines <- line
					_, _ = io.WriteString(conn, "+OK")
				}
			}()
		}
	}()
	return lines
}

// talk is a command that sends a line through a tunnel, after the other side's greeting if it waits for one.
func talk(host string, port int, waits bool) string {
	return fmt.Sprintf(`python3 -c '
import http.client, os, urllib.parse
proxy = urllib.parse.urlparse(os.environ["https_proxy"])
c = http.client.HTTPConnection(proxy.hostname, proxy.port)
c.set_tunnel("%s", %d)
c.connect()
if "%t" == "true": c.sock.recv(100)
c.sock.sendall(b"FLUSHALL\r\n")
print(c.sock.recv(100).decode(), end="")'`, host, port, waits)
}

func TestATunnelThatIsNotHTTPAsksUnlessItsHostIsExempt(t *testing.T) {
	f := newFixture(t, patient)
	cache := f.lineServer("cache.test:6379", "")
	mail := f.lineServer("mail.test:25", "220 ready\r\n")

	ended := f.start(talk("cache.test", 6379, false))
	asked := f.asked()
	assert.Equal(t, "Let a command connect to cache.test:6379 in a way that cannot be read", asked.Says)
	f.answer(asked, approvals.Answer{})
	assert.Empty(t, (<-ended).Stdout)
	assert.Empty(t, cache)

	ended = f.start(talk("mail.test", 25, true))
	f.answer(f.asked(), approve)
	assert.Equal(t, "+OK", (<-ended).Stdout)
	assert.Equal(t, "FLUSHALL\r\n", <-mail)

	require.NoError(t, f.guard.Exempt(t.Context(), f.caller.Person.ID, "cache.test"))
	assert.Equal(t, "+OK", f.must(talk("cache.test", 6379, false)))
	assert.Equal(t, "FLUSHALL\r\n", <-cache)
}

func TestAnExemptHostShowsItsOwnCertificate(t *testing.T) {
	f := newFixture(t, impatient)
	shop := f.site("shop.test", nil)
	require.NoError(t, f.guard.Exempt(t.Context(), f.caller.Person.ID, "shop.test:443"))
	assert.Equal(t, 60, f.run(`curl -s https://shop.test`).ExitCode)
	f.must(fmt.Sprintf(`echo '%s' > own.pem; curl -sf --cacert own.pem -X DELETE https://shop.test/1`, f.sites.PEM()))
	require.NoError(t, f.guard.EndExemption(t.Context(), f.caller.Person.ID, "shop.test:443"))
	assert.Contains(t, f.must(`curl -s -X DELETE https://shop.test/2`), "needs a person's approval")
	assert.Equal(t, []string{"DELETE /1"}, shop.got())
}

func TestAWebSocketAsks(t *testing.T) {
	f := newFixture(t, patient)
	chat := f.site("chat.test", func(w http.ResponseWriter, _ *http.Request) {
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nhello")
		_ = buffered.Flush()
	})
	ended := f.start(`curl -si -H 'Connection: Upgrade' -H 'Upgrade: websocket' https://chat.test/live`)
	asked := f.asked()
	assert.Empty(t, chat.got())
	f.answer(asked, approve)
	assert.Contains(t, (<-ended).Stdout, "101 Switching")
}
