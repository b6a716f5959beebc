package connectors

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"openbot/gateway/base/fault"
)

// relistAfter is how long a session may be idle before its tools are listed again ahead of a call.
// The listing finds a session that the server has forgotten, without risking a write.
const relistAfter = time.Minute

var errClosed = errors.New("the server is shutting down")

// linkKey names a session: one for each server, or for each person where people have their own accounts.
type linkKey struct{ server, url, person string }

func (s *Server) keyFor(person string) linkKey {
	if s.Auth != AuthOAuth {
		person = ""
	}
	return linkKey{s.ID, s.URL, person}
}

// link holds the session of a linkKey, and opens another when that has ended.
type link struct {
	linkKey
	// lock is held while a session is opened or its tools are listed.
	lock    chan struct{}
	current atomic.Pointer[session]
	usedAt  atomic.Int64
}

func (l *link) idle() time.Duration { return time.Since(time.UnixMilli(l.usedAt.Load())) }

type session struct {
	*sdk.ClientSession
	link  *link
	token string
	end   context.CancelFunc
	// stale is set while the server may have changed its tools since shapes was made.
	stale  atomic.Bool
	shapes atomic.Pointer[map[string]string]
	// relisting is set while a notification of a change awaits its listing.
	relisting atomic.Bool
}

// token reads the credential each time, so that a rotation or revocation takes effect at once.
func (s *Service) token(ctx context.Context, key linkKey) (string, error) {
	registry := s.registry.Get()
	if !registry.serves(key) {
		return "", fault.New(fault.NotFound, "The connector has been removed.")
	}
	switch server := registry.byID[key.server]; server.Auth {
	case AuthOAuth:
		return s.config.Accounts.Token(ctx, key.person, server.ID)
	case AuthBearer:
		values, err := s.config.Vault.Reveal(ctx, server.CredentialID)
		if fault.CodeOf(err) == fault.NotFound {
			err = fault.New(fault.Conflict,
				"The token for %s has been revoked. An administrator must enter a new one.", server.Title)
		}
		return strings.TrimSpace(values["secret"]), err
	}
	return "", nil
}

// open returns a session whose tools are known. With relist it lists them whatever their age.
func (s *Service) open(ctx context.Context, key linkKey, relist bool) (*session, error) {
	s.mu.Lock()
	l := s.links[key]
	if l == nil && s.links != nil {
		l = &link{linkKey: key, lock: make(chan struct{}, 1)}
		s.links[key] = l
	}
	s.mu.Unlock()
	if l == nil {
		return nil, errClosed
	}
	ctx, cancel := withTimeout(ctx, listTimeout)
	defer cancel()
	select {
	case l.lock <- struct{}{}:
		defer func() { <-l.lock }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	relist = relist || l.idle() > relistAfter
	l.usedAt.Store(time.Now().UnixMilli())

	// Listing changes nothing at the server, so a failure is tried once more with a new session.
	ready, err := s.prepare(ctx, l, relist)
	if err != nil && ctx.Err() == nil && fault.CodeOf(err) == fault.Internal &&
		statusOf(err) != http.StatusTooManyRequests {
		ready, err = s.prepare(ctx, l, relist)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return ready, nil
}

func (s *Service) prepare(ctx context.Context, l *link, relist bool) (_ *session, err error) {
	current := l.current.Load()
	defer func() {
		if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
			s.onFailure(ctx, l.linkKey, current, err)
		}
	}()
	token, err := s.token(ctx, l.linkKey)
	if err != nil {
		return nil, err
	}
	if current == nil || current.token != token {
		s.retire(current)
		if current, err = s.connect(ctx, l, token); err != nil {
			return nil, err
		}
		l.current.Store(current)
	}
	if current.stale.Swap(false) || relist {
		if err := s.list(ctx, current); err != nil {
			current.stale.Store(true)
			return nil, err
		}
	}
	return current, nil
}

func (s *Service) connect(ctx context.Context, l *link, token string) (_ *session, err error) {
	life, end := context.WithCancel(s.life)
	made := &session{link: l, token: token, end: end}
	made.stale.Store(true)
	client := sdk.NewClient(&sdk.Implementation{Name: "openbot", Version: "1"}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{},
		// The SDK would send a call again for a server that asks for input.
		MultiRoundTrip:         &sdk.MultiRoundTripOptions{Disabled: true},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { s.onToolsChanged(life, made) },
	})
	client.AddSendingMiddleware(uncached, countEntries)
	carrier := &transport{
		base:        s.config.Client.Transport,
		life:        life,
		onStreamEnd: func() { made.stale.Store(true) },
		token:       func(ctx context.Context) (string, error) { return s.token(ctx, l.linkKey) },
	}
	defer context.AfterFunc(ctx, end)()
	made.ClientSession, err = client.Connect(ctx, &sdk.StreamableClientTransport{
		Endpoint: l.url, HTTPClient: carrier.client(), MaxEventSize: 2 * maxAnswer,
	}, nil)
	if err != nil {
		end()
		return nil, err
	}
	go func() {
		_ = made.Wait() // The next call opens another.
		l.current.CompareAndSwap(made, nil)
		end()
	}()
	return made, nil
}

// uncached makes every listing go to the server, whatever lifetime it gave the last one.
func uncached(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		if listing, ok := result.(*sdk.ListToolsResult); ok && listing != nil {
			listing.TTLMs = 0
		}
		return result, err
	}
}

// onToolsChanged lists a session's tools soon after a notification, once for a burst of them.
func (s *Service) onToolsChanged(life context.Context, of *session) {
	of.stale.Store(true)
	if of.relisting.Swap(true) {
		return
	}
	time.AfterFunc(250*time.Millisecond, func() {
		of.relisting.Store(false)
		if life.Err() == nil {
			_, _ = s.open(s.life, of.link.linkKey, false) // The session stays stale if this fails.
		}
	})
}

// onFailure ends a session that may have caused a failure, and expires a token that was refused.
func (s *Service) onFailure(ctx context.Context, key linkKey, failed *session, err error) {
	status := statusOf(err)
	if status == http.StatusUnauthorized && key.person != "" {
		_ = s.config.Accounts.Expire(ctx, key.person, key.server) // Failing that, the next 401 tries again.
	}
	if status != http.StatusTooManyRequests {
		s.retire(failed)
	}
}

// retire takes a session out of use, and closes it once its calls have ended.
func (s *Service) retire(old *session) {
	if old == nil || !old.link.current.CompareAndSwap(old, nil) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.links != nil {
		s.closing.Go(func() {
			defer old.end()
			_ = old.Close()
		})
	}
}

// markAllStale makes each session list its tools again before its next call.
func (s *Service) markAllStale() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.links {
		if current := l.current.Load(); current != nil {
			current.stale.Store(true)
		}
	}
}

// closeLinks retires the sessions of the links that match.
func (s *Service) closeLinks(match func(*link) bool) {
	var old []*session
	s.mu.Lock()
	maps.DeleteFunc(s.links, func(_ linkKey, l *link) bool {
		gone := match(l)
		if gone {
			old = append(old, l.current.Load())
		}
		return gone
	})
	s.mu.Unlock()
	for _, session := range old {
		s.retire(session)
	}
}
