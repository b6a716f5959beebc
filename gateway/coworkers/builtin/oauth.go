package builtin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"golang.org/x/oauth2"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
)

// refreshMargin is how long before its expiry an access token is replaced.
const refreshMargin = 120 * time.Second

// grant is an OAuth grant in a JSON file, used in place of a key. The file is read for each call and
// written after each refresh, since the refresh token may change and other processes may share it.
type grant struct {
	path, provider string
	client         *http.Client

	mu   sync.Mutex
	read []byte // the file as last seen; held is newer if the file could not be written
	held grantFile
}

// grantFile has the names of `gcloud auth application-default login`, and of a token response.
type grantFile struct {
	Provider     string `json:"provider"`
	Type         string `json:"type"`
	TokenURI     string `json:"token_uri"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	Project      string `json:"quota_project_id"`
	grantTokens
}

type grantTokens struct {
	RefreshToken string    `json:"refresh_token"`
	AccessToken  string    `json:"access_token"`
	Expiry       time.Time `json:"expiry"`
}

// withoutRedirects returns a client for a token server. A redirect would carry the credential elsewhere.
func withoutRedirects(client *http.Client) *http.Client {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: client.Transport, CheckRedirect: stay}
}

func openGrant(path string, client *http.Client) (*grant, error) {
	g := &grant{path: path, client: withoutRedirects(client)}
	err := g.load()
	g.provider = g.held.Provider
	return g, err
}

func (g *grant) load() error {
	invalid := func(format string, args ...any) error {
		return fault.New(fault.Unavailable, "MODEL_OAUTH_FILE "+format, args...)
	}
	data, err := os.ReadFile(g.path)
	info, statErr := os.Stat(g.path)
	if err = cmp.Or(err, statErr); err != nil {
		return invalid("cannot be read: %v.", errors.Unwrap(err))
	}
	if info.Mode().Perm()&0o077 != 0 {
		return invalid("must be for its owner only: run chmod 600 on it.")
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if g.read != nil && bytes.Equal(data, g.read) {
		return nil
	}
	var file grantFile
	if json.Unmarshal(data, &file) != nil {
		return invalid("must be a JSON object of strings, in UTF-8, with any expiry like 2027-01-31T12:00:00Z.")
	}
	if file.Provider == "" && file.Type == "authorized_user" {
		file.Provider = "google"
	}
	switch provider, _ := providerOf(file.Provider); {
	case provider.tokenURL == "":
		return invalid(`must have "provider": "google" or "xai".`)
	case g.provider != "" && file.Provider != g.provider:
		return invalid("now names another provider. Restart the server.")
	case file.ClientID == "" || file.RefreshToken == "":
		return invalid("must have a client_id and a refresh_token.")
	default:
		file.TokenURI = cmp.Or(file.TokenURI, provider.tokenURL)
	}
	g.read = data
	g.held = file
	return nil
}

// current returns the grant with an access token that has time left, and is not the one that was just refused.
func (g *grant) current(ctx context.Context, refused string) (grantFile, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	// The lock covers other processes too, since a refresh token may be valid only once.
	if folder, err := os.Open(filepath.Dir(g.path)); err == nil {
		defer folder.Close()
		_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX)
	}
	if err := g.load(); err != nil {
		return grantFile{}, err
	}
	held := g.held
	hasTimeLeft := held.Expiry.IsZero() || time.Until(held.Expiry) > refreshMargin
	if held.AccessToken != "" && held.AccessToken != refused && hasTimeLeft {
		return held, nil
	}
	err := g.refresh(ctx)
	return g.held, err
}

func (g *grant) refresh(ctx context.Context) error {
	// A stopped turn must not lose the new refresh token.
	ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, g.client)
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	config := oauth2.Config{
		ClientID: g.held.ClientID, ClientSecret: g.held.ClientSecret,
		Endpoint: oauth2.Endpoint{TokenURL: g.held.TokenURI, AuthStyle: oauth2.AuthStyleInParams},
	}
	fresh, err := config.TokenSource(ctx, &oauth2.Token{RefreshToken: g.held.RefreshToken}).Token()
	denied, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case ok && denied.ErrorCode != "" && denied.Response.StatusCode < 500:
		return fault.New(fault.Unavailable, "The model's OAuth grant is no longer accepted (%.40s). "+
			"An administrator must sign in again and replace MODEL_OAUTH_FILE.", agui.Excerpt(denied.ErrorCode))
	case ok:
		return fault.New(fault.Unavailable, "The model's OAuth grant could not be refreshed (status %d). "+
			"Try again in a minute.", denied.Response.StatusCode)
	case err != nil:
		return agui.Unreachable(ctx, "the server that refreshes the model's OAuth grant", err)
	}
	g.held.grantTokens = grantTokens{fresh.RefreshToken, fresh.AccessToken, fresh.Expiry}
	if err := g.store(); err != nil {
		slog.Warn("could not write MODEL_OAUTH_FILE, so its new tokens last only until a restart", "error", err)
	}
	return nil
}

// store replaces the file in one step, and keeps the fields that other programs need.
func (g *grant) store() error {
	var fields map[string]json.RawMessage
	tokens, err := json.Marshal(g.held.grantTokens)
	if err := errors.Join(err, json.Unmarshal(g.read, &fields), json.Unmarshal(tokens, &fields)); err != nil {
		return err
	}
	data, err := json.MarshalIndent(fields, "", "  ")
	if err != nil {
		return err
	}
	path, err := filepath.EvalSymlinks(g.path)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".grant-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = fmt.Fprintf(draft, "%s\n", data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
