// Package handlertest serves handler groups on a loopback socket, and calls them
// as an administrator, an ordinary person or somebody who is not signed in.
package handlertest

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/handlers"
	"openbot/handlers/auth"
)

// Site is a running server and three callers of it.
type Site struct {
	URL                 string
	Router              *handlers.Router
	Admin, User, Nobody Client
}

// New serves the groups until the test ends.
func New(t testing.TB, store *db.Store, groups ...handlers.Group) *Site {
	t.Helper()
	router := handlers.New(handlers.Config{Sessions: auth.New(auth.Config{Store: store})}, groups...)
	server := httptest.NewServer(router)
	t.Cleanup(server.Close)
	_, err := store.Pool.Exec(t.Context(),
		`INSERT INTO people (id, email, name, role)
		VALUES ('user', 'user@example.test', 'User', 'user') ON CONFLICT DO NOTHING`)
	require.NoError(t, err)
	as := func(id string) Client {
		token, _, err := auth.NewLink(t.Context(), store, id)
		require.NoError(t, err)
		person, err := store.PersonGet(t.Context(), id)
		require.NoError(t, err)
		return Client{t: t, url: server.URL, Person: person}.With("Authorization", "Bearer "+token)
	}
	return &Site{
		URL: server.URL, Router: router,
		Admin: as(db.LocalAdmin), User: as("user"), Nobody: Client{t: t, url: server.URL},
	}
}

// Client makes requests as one person. It follows no redirects.
type Client struct {
	Person db.Person

	t      testing.TB
	url    string
	header http.Header
}

// Response is an answer, read whole.
type Response struct {
	Status int
	Header http.Header
	Body   string

	t testing.TB
}

// With returns the client with one more header, such as HX-Request.
func (c Client) With(name, value string) Client {
	c.header = c.header.Clone()
	if c.header == nil {
		c.header = http.Header{}
	}
	c.header.Set(name, value)
	return c
}

// Get fetches a path.
func (c Client) Get(path string) Response { return c.Do(http.MethodGet, path, "") }

// Post submits a form.
func (c Client) Post(path string, form url.Values) Response {
	return c.With("Content-Type", "application/x-www-form-urlencoded").Do(http.MethodPost, path, form.Encode())
}

// Do sends a body, such as JSON, as it is.
func (c Client) Do(method, path, body string) Response {
	c.t.Helper()
	response := c.send(method, path, body)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return Response{Status: response.StatusCode, Header: response.Header, Body: string(text), t: c.t}
}

func (c Client) send(method, path, body string) *http.Response {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	require.NoError(c.t, err)
	if c.header != nil {
		request.Header = c.header
	}
	client := http.Client{Timeout: 2 * time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error {
		return http.ErrUseLastResponse
	}}
	response, err := client.Do(request)
	require.NoError(c.t, err)
	return response
}

// JSON decodes the body as an object.
func (r Response) JSON() (object map[string]any) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal([]byte(r.Body), &object), r.Body)
	return object
}

// Stream is an open event stream.
type Stream struct {
	io.Closer
	// Cursor is the last event id, and Seen is the data of all the events read so far.
	Cursor, Seen string

	t     testing.TB
	lines *bufio.Reader
}

// Live opens an event stream, resuming after a cursor if one is given.
func (c Client) Live(path, cursor string) *Stream {
	c.t.Helper()
	response := c.With("Accept", "text/event-stream").With("Last-Event-ID", cursor).send(http.MethodGet, path, "")
	c.t.Cleanup(func() { response.Body.Close() })
	require.Equal(c.t, http.StatusOK, response.StatusCode)
	return &Stream{Closer: response.Body, Cursor: cursor, t: c.t, lines: bufio.NewReader(response.Body)}
}

// Until reads events up to the first whose data contains text, and returns that data.
func (s *Stream) Until(text string) string {
	s.t.Helper()
	for data := ""; ; {
		line, err := s.lines.ReadString('\n')
		require.NoError(s.t, err, "waiting for %q after: %s", text, s.Seen)
		switch field, value, _ := strings.Cut(line, ": "); field {
		case "id":
			s.Cursor = strings.TrimSpace(value)
		case "data":
			data += value
		case "\n":
			s.Seen += data
			if strings.Contains(data, text) {
				return data
			}
			data = ""
		}
	}
}
