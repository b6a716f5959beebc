package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func componentSamples(s *server, _ *transcript) map[string]sample {
	samples := map[string]sample{}
	for _, listed := range s.must("GET", "/api/admin/components", nil).Fields["components"].([]any) {
		samples[listed.(object)["name"].(string)] = sample{remoteCoworker, listed.(object)["sampleArguments"]}
	}
	return samples
}

func (w *world) shownTable() string {
	channel := w.conversation(calling("showTable", object{"title": "Notes", "columns": []string{private}, "rows": [][]string{}}))
	return w.value("SELECT id FROM items WHERE channel_id = $1 AND tool = 'showTable'", channel)
}

func (w *world) customComponent() string {
	return w.publish("custom_"+w.fresh(), object{"html": "Hello"})
}

func (s *server) publish(name string, fields object) string {
	s.t.Helper()
	fields["title"], fields["description"], fields["publish"] = name, "Shows it.", true
	return s.must("PUT", "/api/admin/components/"+name, fields).text("name")
}

func TestTheGalleryIsDrawnInAChannelAndAgainAfterAReload(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.must("PATCH", "/api/admin/components/showActivityReport", `{"functions": {"botActivity": true}}`)
	script := calling("showTable", object{"title": "Sorted", "columns": []string{"Name", "Sum"},
		"rows": [][]any{{"=1+1", 10}, {"<b>bold</b>", ""}, {"c", -2.5}, {"d", "€9"}}})
	for name, call := range componentSamples(s, nil) {
		if strings.HasPrefix(name, "show") {
			script += calling(name, call.args.(object))
		}
	}
	channel, b := s.channel(remoteCoworker), s.tab()
	b.open("/channel/" + channel)
	s.converse(channel, script)
	for range 2 {
		b.until("document.querySelectorAll('#items .shown').length == 13")
		b.see("12,400.50")
		b.see("actions completed in the last 7 days")
		assert.Empty(t, b.eval("document.querySelector('.shown [style], .shown b')"))
		b.open("/channel/" + channel)
	}

	const table = "document.querySelector('[aria-label=Sorted]')"
	for _, order := range []string{"-2.5,€9,10,", "10,€9,-2.5,"} {
		b.script(table + ".querySelectorAll('[data-sort]')[1].click()")
		assert.Equal(t, order, b.eval("[..."+table+".querySelectorAll('td + td')].map(cell => cell.textContent)"))
	}
	assert.Equal(t, "\uFEFFName,Sum\n'=1+1,10\n<b>bold</b>,\nc,-2.5\nd,€9\n", s.must("GET", b.eval(table+".closest('figure').querySelector('[download]').pathname"), nil).Body)

	samples := componentSamples(s, nil)
	turn := s.say(channel, calling("askChoice", samples["askChoice"].args.(object))+calling("askApproval", samples["askApproval"].args.(object)))
	b.until("document.querySelector('.request-option[value=express]')")
	b.script("document.querySelector('.request-option[value=express]').click()") // the transcript is still scrolling
	b.see("asks for your decision")
	b.open("/inbox")
	b.write(".request-decline [name=note]", "Too late\r")
	s.await(turn, "succeeded")
	assert.Contains(t, s.sent.String(), `\"choice\":\"express\",\"label\":\"Express\"`)
	assert.Contains(t, s.sent.String(), `\"decision\":\"declined\",\"note\":\"Too late\"`)
	b.open("/channel/" + channel)
	b.see("Your note: Too late")
}

func TestAComponentFromThePlaygroundKeepsTheRevisionThatItWasShownWith(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := s.tab()
	b.open("/admin/playground")
	b.script("addEventListener('message', ({data}) => { if (data.typed) window.typed = data.typed })")
	b.script("document.querySelector('[name=jsFunctions]').value = ''")
	b.write("[name=jsFunctions]", "top.postMessage({typed: __args.title}, '*')")
	assert.Equal(t, "Order 10482", b.until("window.typed"), "the preview runs what is typed")
	b.write("[name=slug]", "parcel")
	b.press("Save and publish")
	b.see("Revision 1")

	channel, call := s.channel(remoteCoworker), calling("custom_parcel", object{"title": "</script>", "stages": []string{}, "done": 0})
	s.converse(channel, call)
	s.publish("custom_parcel", object{"html": "The second revision", "jsFunctions": "__data.botActivity"})
	assert.Contains(t, s.converse(channel, call+calling("custom_parcel", object{"title": 5})), "The arguments do not fit custom_parcel")
	frame := func(n int) reply {
		return s.api("GET", "/shown/"+s.text("SELECT id FROM items WHERE tool = 'custom_parcel' AND status = 'done' ORDER BY position OFFSET $1 LIMIT 1", n), nil)
	}
	assert.Contains(t, frame(0).Body, "top.postMessage")
	assert.Contains(t, frame(0).Body, `\u003c/script\u003e`)
	assert.Contains(t, frame(1).Body, "The second revision")

	assert.NotContains(t, frame(1).Body, "days")
	s.must("PATCH", "/api/admin/components/custom_parcel", `{"functions": {"botActivity": true}}`)
	assert.Contains(t, frame(1).Body, "days")

	s.must("DELETE", "/api/admin/components/custom_parcel", nil)
	s.publish("custom_parcel", object{"html": "Another of the same name"})
	assert.Contains(t, frame(0).Body, "This component has been deleted.")
}

// listener counts all that reaches it: connections, even those that ask for nothing, and datagrams.
type listener struct {
	url, udp               string
	connections, datagrams atomic.Int64
	asked                  transcript
}

func listen(t *testing.T, page func() string) *listener {
	l := &listener{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fmt.Fprintln(&l.asked, r.URL.Path); r.URL.Path == "/" {
			fmt.Fprint(w, page())
		}
	}))
	server.Config.ConnState = func(net.Conn, http.ConnState) { l.connections.Add(1) }
	server.Start()
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { server.CloseClientConnections(); server.Close(); socket.Close() })
	go func() {
		for buffer := make([]byte, 2048); ; l.datagrams.Add(1) {
			if _, _, err := socket.ReadFrom(buffer); err != nil {
				return
			}
		}
	}()
	l.url, l.udp = server.URL, socket.LocalAddr().String()
	return l
}

func TestACustomComponentHasNoCookiesNoNetworkAndNoReachIntoThePage(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("testdata/components/reach.js")
	require.NoError(t, err)
	s := startServer(t)
	s.publish("custom_reach", object{"jsFunctions": string(source)})
	outside := listen(t, func() string { return "" })

	channel, b := s.channel(remoteCoworker), s.tab()
	b.open("/channel/" + channel)
	b.script("(window.reports = {}, addEventListener('message', ({data}) => { if (data.leave) reports[data.leave] = data }))")
	for _, leave := range strings.Fields("stay location refresh form link window parent top") {
		s.converse(channel, calling("custom_reach", object{"to": outside.url, "udp": outside.udp, "leave": leave}))
		assert.JSONEq(t, `{"leave": "`+leave+`", "origin": "null", "cookie": "SecurityError", "storage": "SecurityError", "parent": "SecurityError", "top": "SecurityError"}`,
			b.until("JSON.stringify(reports."+leave+")"))
	}
	assert.Equal(t, "/channel/"+channel, b.eval("location.pathname"))
	// This comes last, since Chromium stops it by ending the tab.
	require.Equal(t, "sent", b.eval("(frames[0][0].postMessage('webrtc', '*'), 'sent')"))

	// The same script, begun later and with no sandbox, gets through. So the silence is the sandbox's doing.
	var control *listener
	control = listen(t, func() string {
		args, _ := json.Marshal(object{"to": control.url, "udp": control.udp, "leave": "stay"})
		return fmt.Sprintf("<!doctype html><body><script>window.__args = %s; %s; postMessage('webrtc')</script>", args, strings.ReplaceAll(string(source), "</script", `<\/script`))
	})
	s.visitor().do(chromedp.Navigate(control.url))
	eventually(t, "the unconfined script's traffic", func() bool {
		return control.datagrams.Load() > 0 && strings.Contains(control.asked.String(), "/prefetch") && strings.Contains(control.asked.String(), "/worker")
	})
	assert.Empty(t, outside.asked.String())
	assert.Zero(t, outside.connections.Load(), "connections")
	assert.Zero(t, outside.datagrams.Load(), "datagrams")
}
