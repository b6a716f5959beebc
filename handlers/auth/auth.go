// Package auth says who sent a request. A cookie or a bearer token stands for a person, and
// is stored only as its hash. With no identity provider, a link's token serves as both.
// An MCP client gets its token by OAuth, for one endpoint.
// The package refuses requests that another site made a browser send.
package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4/middleware"

	"openbot/db"
	"openbot/gateway/base/fault"
)

const (
	linkLifetime  = 30 * 24 * time.Hour
	defaultMaxAge = 7 * 24 * time.Hour
)

// The kinds of session, which the table describes.
const (
	kindLink    = "link"
	kindTicket  = "ticket"
	kindBrowser = "browser"
	kindAPI     = "api"
	kindOAuth   = "oauth"
)

// Config describes how people reach the deployment.
type Config struct {
	Store *db.Store
	// Deployment is the deployment's id. It names the cookie, since cookies do not separate ports.
	Deployment string
	// Open makes every caller the administrator, with no link. Set it only when listening on loopback.
	Open bool
	// PublicURL is where people reach the product, and its name as an OAuth issuer.
	PublicURL string
	// Origins are further addresses of the product, such as the public URL of a proxy in front of it.
	Origins []string
	// Secure keeps cookies off unencrypted connections, whatever a proxy says of this one.
	Secure bool
	// MaxAge is how long a sign-in through a provider lasts.
	MaxAge time.Duration
	// HasProviders reports whether there is an identity provider. While there is, Open and links count for nothing.
	HasProviders func() bool
}

// Sessions signs people in and out.
type Sessions struct {
	Config
	cookie string
	steps  *middleware.RateLimiterMemoryStore
}

// New returns the sessions of a deployment.
func New(config Config) *Sessions {
	config.MaxAge = cmp.Or(config.MaxAge, defaultMaxAge)
	if config.HasProviders == nil {
		config.HasProviders = func() bool { return false }
	}
	steps := NewLimiter(stepsPerSecond, stepsAtOnce)
	return &Sessions{Config: config, steps: steps, cookie: fmt.Sprintf("openbot_%x", hash(config.Deployment)[:6])}
}

// Unguarded reports whether every caller is the administrator.
func (s *Sessions) Unguarded() bool { return s.Open && !s.HasProviders() }

// NewLink stores a new token for a person, and returns it with the path of its sign-in link.
func NewLink(ctx context.Context, store *db.Store, personID string) (token, path string, err error) {
	token, _, err = createSession(ctx, store.Queries, personID, kindLink, "", linkLifetime)
	return token, "/sign?token=" + token, err
}

func createSession(
	ctx context.Context, q *db.Queries, person, kind, label string, lasts time.Duration,
) (token, id string, err error) {
	token = newToken()
	id = uuid.NewString()
	err = q.SessionCreate(ctx, db.SessionCreateParams{
		ID: id, TokenHash: hash(token), PersonID: person, Kind: kind, Label: label, ExpiresAt: time.Now().Add(lasts),
	})
	return token, id, err
}

// Identify returns the person who sent the request, or an Unauthorized fault.
func (s *Sessions) Identify(r *http.Request) (db.Person, error) {
	if s.Unguarded() {
		return s.Store.PersonGet(r.Context(), db.LocalAdmin)
	}
	found, err := s.find(r, s.token(r))
	listed := found.Kind == kindAPI || found.Kind == kindOAuth
	if err == nil && listed && (found.UsedAt == nil || time.Since(*found.UsedAt) > time.Minute) {
		err = s.Store.SessionTouch(r.Context(), hash(s.token(r)))
	}
	return found.Person, err
}

// ByAPIToken reports whether the request carries a personal API token.
func (s *Sessions) ByAPIToken(r *http.Request) bool {
	found, _ := s.find(r, s.token(r))
	return found.Kind == kindAPI
}

// SignIn gives the browser the cookie for a link's token.
func (s *Sessions) SignIn(w http.ResponseWriter, r *http.Request, token string) (db.Person, error) {
	found, err := s.find(r, token)
	if err == nil && found.Kind != kindLink {
		return db.Person{}, s.errNotSignedIn()
	}
	if err == nil {
		s.setCookie(w, r, s.cookie, token, linkLifetime)
	}
	return found.Person, err
}

// Start signs the browser in as a person whom a provider, or the server itself, vouches for.
// It returns the cookie's token.
func (s *Sessions) Start(w http.ResponseWriter, r *http.Request, person, provider string) (string, error) {
	ctx := context.WithoutCancel(r.Context())
	token, _, err := createSession(ctx, s.Store.Queries, person, kindBrowser, provider, s.MaxAge)
	if err == nil {
		s.setCookie(w, r, s.cookie, token, s.MaxAge)
	}
	return token, err
}

// SignOut revokes the request's token, as a cookie, a link and a bearer token alike.
func (s *Sessions) SignOut(w http.ResponseWriter, r *http.Request) error {
	s.setCookie(w, r, s.cookie, "", -time.Second)
	defer s.Store.Publish(db.PeopleTopic)
	return s.Store.SessionDelete(r.Context(), hash(s.token(r)))
}

// MarkBrowser marks the browser for an hour and returns the mark's hash, so that a sign-in can end only where it began.
func (s *Sessions) MarkBrowser(w http.ResponseWriter, r *http.Request) []byte {
	name := s.cookie + "_browser"
	mark := rand.Text()
	if cookie, err := r.Cookie(name); err == nil && cookie.Value != "" {
		mark = cookie.Value
	}
	s.setCookie(w, r, name, mark, time.Hour)
	return hash(mark)
}

func (s *Sessions) find(r *http.Request, token string) (db.SessionFindRow, error) {
	found, err := s.Store.SessionFind(r.Context(), db.SessionFindParams{
		TokenHash: hash(token), Links: !s.HasProviders(), Since: time.Now().Add(-s.MaxAge), Path: r.URL.Path,
	})
	if db.Missing(err) {
		err = s.errNotSignedIn()
	}
	return found, err
}

func (s *Sessions) errNotSignedIn() error {
	if s.HasProviders() {
		return fault.New(fault.Unauthorized,
			"You are not signed in. For the API, make a token in Settings and send it as a bearer token.")
	}
	return fault.New(fault.Unauthorized,
		"You are not signed in. Run `openbot login` on the server for a link; its token also serves as a bearer token.")
}

func (s *Sessions) token(r *http.Request) string {
	if token := Bearer(r); token != "" {
		return token
	}
	if cookie, err := r.Cookie(s.cookie); err == nil {
		return cookie.Value
	}
	return ""
}

// Bearer returns the request's bearer token, if it has one.
func Bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func (s *Sessions) setCookie(w http.ResponseWriter, r *http.Request, name, value string, lasts time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(lasts.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: s.Secure || r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func newToken() string { return "obot_" + strings.ToLower(rand.Text()) }

func hash(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}
