// Package slack is the chat app adapter for Slack. It connects by Socket Mode, so it needs no public address.
package slack

import (
	"cmp"
	"context"
	_ "embed" // the manifest
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
	"openbot/gateway/coworkers/chatapps"
	"openbot/gateway/egress"
)

//go:embed manifest.json
var manifest []byte

// scopes are those of the manifest that the adapter cannot do without.
var scopes = []string{"app_mentions:read", "chat:write", "files:read", "files:write", "im:history"}

// App describes Slack. Every connection goes through the guard.
func App(guard *egress.Guard) chatapps.App {
	return chatapps.App{
		Name: "slack", Title: "Slack",
		Steps: []string{
			"At api.slack.com/apps, choose Create New App, then From a manifest, and paste the manifest.",
			"Under Basic Information, generate an app-level token with the scope connections:write.",
			"Under Install App, install it to the workspace, and copy the bot token.",
		},
		Fields: []chatapps.Field{
			{Name: "appToken", Label: "App-level token", Hint: "It starts with xapp-.", Secret: true},
			{Name: "botToken", Label: "Bot token", Hint: "It starts with xoxb-.", Secret: true},
			{Name: "apiUrl", Label: "API address", Hint: "For GovSlack: https://slack-gov.com/api/", Optional: true},
		},
		Package: func(chatapps.Settings) (chatapps.Package, error) {
			return chatapps.Package{
				Label: "Manifest", FileName: "slack-manifest.json", MediaType: "application/json", Content: manifest,
			}, nil
		},
		Where:       func(chatapps.Settings) string { return "to the app in Slack, in a direct message" },
		Interactive: true, FilesInRooms: true,
		// Slack advises at most 4,000 characters, and markup adds some.
		MaxText: 3500,
		Open:    func(settings chatapps.Settings) (chatapps.Adapter, error) { return open(guard, settings) },
	}
}

type adapter struct {
	api      *slack.Client
	apiURL   *url.URL
	botToken string
	client   *http.Client
	dialer   *websocket.Dialer
}

func open(guard *egress.Guard, settings chatapps.Settings) (*adapter, error) {
	if !strings.HasPrefix(settings["appToken"], "xapp-") {
		return nil, fault.Field("appToken", "An app-level token starts with xapp-. Make one under Basic Information.")
	}
	if !strings.HasPrefix(settings["botToken"], "xoxb-") {
		return nil, fault.Field("botToken", "A bot token starts with xoxb-. It is under Install App.")
	}
	address, ok := web.Parse(cmp.Or(settings["apiUrl"], slack.APIURL))
	if !ok {
		return nil, fault.Field("apiUrl", "The API address starts with https://. Leave it empty for slack.com.")
	}
	return &adapter{
		api: slack.New(settings["botToken"],
			slack.OptionAppLevelToken(settings["appToken"]),
			slack.OptionAPIURL(strings.TrimSuffix(address.String(), "/")+"/"),
			slack.OptionHTTPClient(guard.Client())),
		apiURL:   address,
		botToken: settings["botToken"],
		client:   guard.Client(),
		dialer: &websocket.Dialer{
			NetDialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
				return guard.Dial(ctx, egress.Caller{}, address)
			},
			TLSClientConfig:  guard.TLS(),
			HandshakeTimeout: 30 * time.Second,
		},
	}, nil
}

// Test tries both tokens, and checks the bot's scopes.
func (a *adapter) Test(ctx context.Context) (string, error) {
	self, err := a.api.AuthTestContext(ctx)
	if err != nil {
		return "", fault.In("botToken", explain(err, "bot token"))
	}
	if granted := self.Header.Get("X-OAuth-Scopes"); granted != "" {
		for _, scope := range scopes {
			if !slices.Contains(strings.Split(strings.ReplaceAll(granted, " ", ""), ","), scope) {
				return "", fault.Field("botToken",
					"The app lacks the scope %s. Add it under OAuth & Permissions, and install the app again.", scope)
			}
		}
	}
	if _, _, err := a.api.StartSocketModeContext(ctx); err != nil {
		return "", fault.In("appToken", explain(err, "app-level token"))
	}
	return fmt.Sprintf("Slack accepted both tokens, as %s in %s.", self.User, self.Team), nil
}

// explain turns one of Slack's errors into one that names the fix. It is Invalid if trying again cannot help.
func explain(err error, token string) error {
	if err == nil || fault.CodeOf(err) != fault.Internal {
		return web.Cause(err)
	}
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return chatapps.RateLimited{Wait: limited.RetryAfter}
	}
	refusal, ok := errors.AsType[slack.SlackErrorResponse](err)
	if !ok {
		return fault.New(fault.Unavailable, "Slack could not be reached (%v). Check this server's network and proxy.",
			web.Cause(err))
	}
	switch code := refusal.Err; code {
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "not_allowed_token_type":
		return fault.New(fault.Conflict, "Slack refused the %s (%s). Copy it again from the app's page.", token, code)
	case "missing_scope":
		return fault.New(fault.Conflict, "The %s lacks a scope. The bot token needs those of the manifest, "+
			"and the app-level token connections:write.", token)
	case "not_in_channel", "channel_not_found", "is_archived":
		return fault.New(fault.Invalid, "The app cannot post in that channel (%s). Invite it with /invite.", code)
	case "ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable", "request_timeout":
		return fault.New(fault.Unavailable, "Slack is not working just now (%s). Try again.", code)
	}
	return fault.New(fault.Invalid, "Slack refused the request (%s).", refusal.Err)
}
