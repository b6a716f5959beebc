package e2e

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

// boardPage tells its site of each gesture. Its controls are 50 pixels high, one below the other, with a canvas last.
const boardPage = `<!doctype html><style>body {margin: 0} body > * {display: block; width: 300px; height: 50px; box-sizing: border-box}
	canvas {height: 200px}</style><script>let told = []; const tell = (text) => told.push(text)</script>
	<button onclick="tell('row ' + event.ctrlKey)">Row</button>
	<button onpointerdown="window.held = true">Card</button><button onpointerup="window.held && tell('moved')">Done</button>
	<button onclick="fetch('/told', {method: 'POST', body: told + ' ' + note.value + ';'})">Send</button>
	<input id=note aria-label=Note value="one two one">
	<canvas onpointerdown="from = event.offsetX" onpointerup="tell('line ' + from + '-' + event.offsetX)"></canvas>`

// board serves boardPage to those who pass a check.
func board(t *testing.T, admits func(*http.Request) bool) (url string, told *transcript) {
	told = new(transcript)
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !admits(r):
			w.Header().Set("WWW-Authenticate", `Basic realm="board"`)
			http.Error(w, "Staff only", http.StatusUnauthorized)
		case r.Method == http.MethodPost:
			_, _ = io.Copy(told, r.Body)
		default:
			fmt.Fprint(w, boardPage)
		}
	})), told
}

func TestATurnsGesturesReplay(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.neverAsk()
	site, told := board(t, func(*http.Request) bool { return true })
	draft := s.learn("open " + site + "\n" +
		calling("computer_click", object{"ref": "e1", "modifiers": []string{"Control"}}) +
		calling("computer_drag", object{"ref": "e2", "toRef": "e3"}) +
		calling("computer_hover", object{"x": 5, "y": 300}) +
		calling("computer_drag", object{"x": 20, "y": 300, "toX": 200, "toY": 320}) +
		calling("computer_click", object{"x": 70, "y": 300}) +
		calling("computer_type", object{"ref": "e5", "text": " end", "mode": "append"}) +
		calling("computer_select", object{"ref": "e5", "text": "one", "nth": 2}) +
		calling("computer_type", object{"text": "three"}) +
		calling("computer_wait", object{"ms": 1}) + "click Send\n")
	assert.Len(t, draft.Fields["steps"], 11, "%s", draft.Body)

	_, end := s.play("order", object{"text": "3"}, "succeeded")
	assert.Equal(t, "finished", end)
	const gestures = "row true,moved,line 20-200,line 70-70 "
	assert.Equal(t, gestures+"one two three end;"+gestures+"one two 3 end;", told.String())
}

func TestAPersonsGesturesReplay(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.neverAsk()
	site, told := board(t, func(*http.Request) bool { return true })
	channel := s.channel(remoteCoworker)
	s.converse(channel, "open "+site)
	b := s.tab()
	b.open("/channel/" + channel + "?tab=screen")
	b.press("Take the wheel")
	b.press("Record a playbook")
	b.see("Passwords and codes are left out")
	const control = 2
	for _, g := range [][5]int{{9, 25, 9, 25, control}, {9, 75, 9, 125}, {20, 300, 200, 320}, {9, 175, 9, 175}} {
		s.must("POST", "/channel/"+channel+"/input", object{"inputs": []object{
			{"type": "down", "x": g[0], "y": g[1], "modifiers": g[4]},
			{"type": "move", "x": g[2], "y": g[3], "button": "left"},
			{"type": "up", "x": g[2], "y": g[3], "modifiers": g[4]},
		}})
	}
	eventually(t, "the gestures", func() bool { return told.String() != "" })
	b.press("Finish recording")
	b.write("input[name=title]", "Board")
	b.press("Save playbook")
	b.see("Run it")

	_, end := s.play("board", nil, "succeeded")
	assert.Equal(t, "finished", end)
	const once = "row true,moved,line 20-200 one two one;"
	assert.Equal(t, once+once, told.String())
}

func TestASavedLoginAnswersHTTPAuthentication(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	site, _ := board(t, func(r *http.Request) bool {
		user, password, _ := r.BasicAuth()
		return user == "ada" && password == "basic-password"
	})
	steps := []object{{"do": "open", "value": site}, {"do": "authenticate"}, {"do": "click", "role": "button", "name": "Row"}}
	assert.Contains(t, s.tool(remoteCoworker, "computer_navigate", object{"url": site}).Body, "computer_sign_in")
	_, end := s.play(s.playbook("Early", steps...), nil, "failed")
	assert.Contains(t, end, "no saved login")

	s.must("POST", "/api/logins", object{
		"site": site, "username": "ada", "password": "basic-password", "bots": []string{remoteCoworker},
	})
	// The first play is asked for the password, and the browser remembers it for the second.
	id := s.playbook("Board", steps...)
	for range 2 {
		_, end := s.play(id, nil, "succeeded")
		assert.Equal(t, "finished", end)
	}
	assert.NotContains(t, s.dump(""), "basic-password")
}

func TestACoworkersBrowserHasThePersonsLocale(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><script>
			document.write(navigator.languages + " in " + Intl.DateTimeFormat().resolvedOptions().timeZone)</script>`)
	}))
	s.visitFrom("Asia/Tokyo", "de-CH, fr;q=0.8, *;q=0.1")
	assert.Contains(t, s.tool(remoteCoworker, "computer_navigate", object{"url": site}).Body, "de-CH,fr in Asia/Tokyo")
}
