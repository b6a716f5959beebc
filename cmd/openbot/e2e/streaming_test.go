package e2e

import (
	"fmt"
	"html"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/coworkers/agui"
	chatviews "openbot/views/chat"
)

func TestAReplyLooksAsItWillWhileItStreams(t *testing.T) {
	t.Parallel()
	tokens := make(chan string)
	agent := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for event := (agui.Event{Type: agui.RunStarted}); ; {
			_, _ = event.WriteTo(w)
			_ = http.NewResponseController(w).Flush()
			select {
			case <-t.Context().Done():
				return
			case token, more := <-tokens:
				if event = (agui.Event{Type: agui.TextMessageChunk, MessageID: "m", Delta: token}); !more {
					_, _ = agui.Event{Type: agui.RunFinished}.WriteTo(w)
					return
				}
			}
		}
	}))
	s := startServer(t, "MANAGED_AGENT_AG_UI_URL="+agent)
	b, path := s.tab(), "/channel/"+s.channel(remoteCoworker)
	b.open(path)
	b.send("Compare the lamps")

	const reply = "document.querySelector('.reply .prose')"
	text := ""
	write := func(more ...string) {
		for _, token := range more {
			text += token
			tokens <- token
			var whole strings.Builder
			require.NoError(t, chatviews.Markdown(text).Render(t.Context(), &whole))
			b.until(fmt.Sprintf("%s?.innerHTML == Object.assign(document.createElement('div'), {innerHTML: %q}).innerHTML", reply, whole.String()))
		}
	}
	write("# Lamps 😀", "\n\nThe **sec", "ond** is <img src=x onerror=alert(1)> cheapest", "\n\n| a | b |", "\n|--:|---|\n| 1", " | é |\n")
	b.script("window.kept = [..." + reply + ".querySelectorAll('h1, td')]")
	write(strings.Repeat("| 2 | a longer row of the table |\n", 40), "| 3 |", " *end* |\n\n```sh\necho '<!---->", "'\n\nls")
	assert.Equal(t, "true", b.eval("kept.every(node => node.isConnected)"), "what has not changed is left alone")

	b.script("import(document.querySelector('script[src$=\"live.js\"]').src).then(live => live.restart())")
	write(" -l\n```\n\n- one", "\n- two")
	b.open(path)
	write("\n\nOrder from <Lumen>.")
	close(tokens)
	b.until("!document.querySelector('.reply[aria-busy]')")
	assert.Equal(t, "1", b.eval("document.querySelectorAll('.reply').length"))
	assert.Contains(t, b.eval(reply+".innerHTML"), html.EscapeString("Order from <Lumen>."))
}
