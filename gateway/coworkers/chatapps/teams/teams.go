// Package teams is the chat app adapter for Microsoft Teams. The Bot Framework posts each activity to Path with a
// token that it has signed, and answers go to the connector service that the token names.
package teams

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
	"openbot/gateway/coworkers/chatapps"
)

const (
	// Name is the app's name.
	Name = "teams"
	// Path is the messaging endpoint.
	Path = "/teams/messages"

	publicLogin    = "https://login.microsoftonline.com"
	publicMetadata = "https://login.botframework.com/v1/.well-known/openidconfiguration"
)

var guid = regexp.MustCompile(`(?i)^[0-9a-f]{8}(-[0-9a-f]+){4}$`)

// App describes Teams. client must dial through the address guard.
func App(client *http.Client, publicURL string) chatapps.App {
	return chatapps.App{
		Name: Name, Title: "Teams",
		Steps: []string{
			"In the Azure portal, create an Azure Bot of the type Single Tenant, and add the channel Microsoft Teams.",
			"Under Configuration, set its messaging endpoint to " + publicURL + Path +
				", which Microsoft must be able to reach by https.",
			"Under Manage Password, make a client secret, and fill in the form.",
			"Download the app package that then appears here, and upload it in the Teams admin center.",
		},
		Fields: []chatapps.Field{
			{Name: "appId", Label: "Microsoft App ID"},
			{Name: "tenantId", Label: "Tenant ID", Hint: "Messages from any other tenant are ignored."},
			{Name: "secret", Label: "Client secret", Hint: "Its value, and not its id.", Secret: true},
			{Name: "loginUrl", Label: "Sign-in address", Hint: "Only for a national cloud.", Optional: true},
			{Name: "metadataUrl", Label: "OpenID metadata address", Hint: "Only for a national cloud.", Optional: true},
		},
		Package:     func(settings chatapps.Settings) (chatapps.Package, error) { return pack(settings, publicURL) },
		Where:       func(chatapps.Settings) string { return "to the app in Teams, in a chat of your own with it" },
		Interactive: true,
		// A message may have about 100 KB in UTF-16, and escaping can make text five times as long.
		MaxText: 8000,
		Open: func(settings chatapps.Settings) (chatapps.Adapter, error) {
			return open(client, publicURL, settings)
		},
	}
}

// Adapter is one bot's connection to Teams.
type Adapter struct {
	client                *http.Client
	publicURL             string
	appID, tenant, secret string
	tokenURL              string
	keys                  *keySet

	mu    sync.Mutex
	token *oauth2.Token
}

func open(client *http.Client, publicURL string, settings chatapps.Settings) (*Adapter, error) {
	for _, field := range []string{"appId", "tenantId"} {
		if !guid.MatchString(settings[field]) {
			return nil, fault.Field(field, "That is not a GUID. Copy it from the bot's Configuration page.")
		}
	}
	login := strings.TrimSuffix(cmp.Or(settings["loginUrl"], publicLogin), "/")
	if _, ok := web.Parse(login); !ok {
		return nil, fault.Field("loginUrl", "The address starts with https://. Leave it empty for the public cloud.")
	}
	metadata := cmp.Or(settings["metadataUrl"], publicMetadata)
	if _, ok := web.Parse(metadata); !ok {
		return nil, fault.Field("metadataUrl", "The address starts with https://. Leave it empty for the public cloud.")
	}
	return &Adapter{
		client: client, publicURL: publicURL, secret: settings["secret"],
		appID: strings.ToLower(settings["appId"]), tenant: strings.ToLower(settings["tenantId"]),
		tokenURL: login + "/" + settings["tenantId"] + "/oauth2/v2.0/token",
		keys:     &keySet{client: client, metadataURL: metadata},
	}, nil
}

// Test fetches the Bot Framework's keys, and a token with the client secret.
func (a *Adapter) Test(ctx context.Context) (string, error) {
	if _, err := a.accessToken(ctx); err != nil {
		return "", err
	}
	if !strings.HasPrefix(a.publicURL, "https://") {
		return "Microsoft accepted the secret, but cannot reach this server. " +
			"Set OPENBOT_PUBLIC_URL to an https address.", nil
	}
	return "Microsoft accepted the secret. Write to the app in Teams to try the messaging endpoint.", nil
}

// Listen only checks the secret, since the Bot Framework calls us.
func (a *Adapter) Listen(ctx context.Context, inbox chatapps.Inbox) error {
	if _, err := a.accessToken(ctx); err != nil {
		return err
	}
	inbox.Report(ctx, nil)
	<-ctx.Done()
	return nil
}

// accessToken returns the bot's token for the connector service.
func (a *Adapter) accessToken(ctx context.Context) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.token.Valid() {
		return a.token.AccessToken, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	keys, err := a.keys.current(ctx, "")
	if err != nil {
		return "", err
	}
	config := clientcredentials.Config{
		ClientID: a.appID, ClientSecret: a.secret, TokenURL: a.tokenURL,
		Scopes: []string{keys.Issuer + "/.default"}, AuthStyle: oauth2.AuthStyleInParams,
	}
	if a.token, err = config.Token(context.WithValue(ctx, oauth2.HTTPClient, a.client)); err != nil {
		return "", explainSignIn(err)
	}
	return a.token.AccessToken, nil
}

// explainSignIn names the fix for the errors of Microsoft Entra that setting up leads to.
// None is Invalid, since what waits to be sent can go once the settings are mended.
func explainSignIn(err error) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return unreachable(err)
	}
	code, _, _ := strings.Cut(refusal.ErrorDescription, ":")
	mend := func(field, fix string) error { return fault.In(field, fault.New(fault.Conflict, "%s (%s)", fix, code)) }
	switch code {
	case "AADSTS7000215":
		return mend("secret", "Microsoft refused the client secret. Copy its value, and not its id.")
	case "AADSTS7000222":
		return mend("secret", "The client secret has expired. Make a new one under Manage Password.")
	case "AADSTS700016":
		return mend("appId", "The tenant has no app with this id. Copy both ids from the bot's Configuration page.")
	case "AADSTS90002", "AADSTS900023":
		return mend("tenantId", "There is no such tenant. Copy the App Tenant ID from the bot's Configuration page.")
	}
	return fault.New(fault.Unavailable, "Microsoft gave no token (%s): %.300s",
		refusal.Response.Status, refusal.ErrorDescription)
}

func unreachable(err error) error {
	if fault.CodeOf(err) != fault.Internal {
		return web.Cause(err)
	}
	return fault.New(fault.Unavailable,
		"Microsoft could not be reached (%v). Check this server's network and proxy.", web.Cause(err))
}

func decode(body io.Reader, into any) error {
	return json.NewDecoder(io.LimitReader(body, 8<<20)).Decode(into)
}
