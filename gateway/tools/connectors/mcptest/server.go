package mcptest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// Note is the definition of the tool that a new Server lists.
const Note = `{"name":"note","description":"Saves a note.","inputSchema":{"type":"object",` +
	`"properties":{"text":{"type":"string"},"tag":{"enum":["a","b"]}},"required":["text"]}}`

// Server speaks Streamable HTTP with sessions, written by hand so that it can break the protocol.
// It lists one tool on each page, and any tool answers with its arguments.
type Server struct {
	URL string

	mu       sync.Mutex
	tools    []string
	sessions map[string]chan struct{} // each signals a change of the tools
	faults   map[string][]Fault
	log      []Request
}

// Request is one that the server has received. Method is JSON-RPC's, or else HTTP's.
type Request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Cursor    string
		Arguments json.RawMessage
	}
	HTTP *http.Request `json:"-"`
}

// Fault answers a request in the server's place.
type Fault func(http.ResponseWriter, Request)

// New serves, behind the middleware, until the test ends.
func New(t testing.TB, middleware ...func(http.Handler) http.Handler) *Server {
	s := &Server{tools: []string{Note}, sessions: map[string]chan struct{}{}, faults: map[string][]Fault{}}
	var handler http.Handler = http.HandlerFunc(s.serve)
	for _, wrap := range middleware {
		handler = wrap(handler)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.Listener.Close()
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/mcp"
	return s
}

// List replaces the tools, each given as JSON, and with notify tells every session.
func (s *Server) List(notify bool, tools ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools = tools
	for _, changed := range s.sessions {
		if notify && len(changed) == 0 {
			changed <- struct{}{}
		}
	}
}

// Forget forgets every session.
func (s *Server) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.sessions)
}

// Next has the next requests with the method answered by the faults, one each.
func (s *Server) Next(method string, faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[method] = append(s.faults[method], faults...)
}

// Received returns the requests so far with the method, or all of them for "".
func (s *Server) Received(method string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.log), func(r Request) bool { return method != "" && r.Method != method })
}

// Status is the fault of answering with only a status.
func Status(code int) Fault { return func(w http.ResponseWriter, _ Request) { w.WriteHeader(code) } }

// Silence is the fault of never answering.
func Silence(_ http.ResponseWriter, r Request) { <-r.HTTP.Context().Done() }

// Says answers a call with a text.
func Says(text string) Fault {
	quoted, _ := json.Marshal(text) // Strings always encode.
	return Answer(`"result":{"content":[{"type":"text","text":` + string(quoted) + `}]}`)
}

// Answer answers with the given member of a JSON-RPC response.
func Answer(member string) Fault {
	return func(w http.ResponseWriter, r Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, r.ID, member)
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	request := Request{Method: r.Method, HTTP: r}
	_ = json.NewDecoder(r.Body).Decode(&request) // A GET or DELETE has no body.
	s.choose(w, request)(w, request)
}

func (s *Server) choose(w http.ResponseWriter, r Request) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = append(s.log, r)
	changed := s.sessions[r.HTTP.Header.Get("Mcp-Session-Id")]
	switch faults := s.faults[r.Method]; {
	case len(faults) > 0:
		s.faults[r.Method] = faults[1:]
		return faults[0]
	case r.Method == "initialize":
		id := rand.Text()
		s.sessions[id] = make(chan struct{}, 1)
		w.Header().Set("Mcp-Session-Id", id)
		return Answer(`"result":{"protocolVersion":"2025-06-18",` +
			`"capabilities":{"tools":{"listChanged":true}},"serverInfo":{"name":"test","version":"1"}}`)
	case changed == nil:
		return Status(http.StatusNotFound)
	case r.Method == http.MethodGet:
		return notify(changed)
	case r.Method == "tools/call":
		return Says("got " + string(r.Params.Arguments))
	case r.Method != "tools/list":
		return Status(http.StatusAccepted)
	}
	if at, _ := strconv.Atoi(r.Params.Cursor); at < len(s.tools) {
		return Answer(fmt.Sprintf(`"result":{"tools":[%s],"nextCursor":"%d"}`, s.tools[at], at+1))
	}
	return Answer(`"result":{"tools":[]}`)
}

func notify(changed <-chan struct{}) Fault {
	return func(w http.ResponseWriter, r Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for http.NewResponseController(w).Flush() == nil {
			select {
			case <-changed:
				fmt.Fprint(w, `data: {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`+"\n\n")
			case <-r.HTTP.Context().Done():
				return
			}
		}
	}
}
