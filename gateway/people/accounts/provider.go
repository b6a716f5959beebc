package accounts

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/vault"
)

// Provider is a service at which people have accounts.
type Provider struct {
	Key, Title string
	// Resource is the address of an MCP server. Without an AuthURL, the rest is discovered from it,
	// and an Issuer is one that its metadata may name though it is served from another address.
	Resource                             string
	Issuer, AuthURL, TokenURL, RevokeURL string
	// NamesIssuer is whether the service promises an iss parameter when it sends a person back.
	NamesIssuer bool
	Style       oauth2.AuthStyle
	Scopes      []string
	// Params are added to the address at which a person consents.
	Params map[string]string
	// ByHand is what an administrator gave in the place of the above.
	ByHand Endpoints
}

// GoogleDrive gives read access to a person's Drive.
var GoogleDrive = Provider{
	Key: "google-drive", Title: "Google Drive", Style: oauth2.AuthStyleInParams,
	AuthURL:  "https://accounts.google.com/o/oauth2/v2/auth",
	TokenURL: "https://oauth2.googleapis.com/token", RevokeURL: "https://oauth2.googleapis.com/revoke",
	Scopes: []string{"https://www.googleapis.com/auth/drive.readonly"},
	// Google gives a refresh token only with both.
	Params: map[string]string{"access_type": "offline", "prompt": "consent"},
}

// OneDrive gives read access to a person's files in a Microsoft tenant, or in any if that is empty.
func OneDrive(tenant string) Provider {
	base := "https://login.microsoftonline.com/" + url.PathEscape(cmp.Or(tenant, "common")) + "/oauth2/v2.0/"
	return Provider{Key: "microsoft-onedrive", Title: "Microsoft OneDrive", Style: oauth2.AuthStyleInParams,
		AuthURL: base + "authorize", TokenURL: base + "token", Scopes: []string{"Files.Read.All", "offline_access"}}
}

// Client is the deployment's name at a service. A public client has no secret.
type Client struct{ ID, Secret string }

// Register makes a service available to people; the caller must be an administrator. With no client id it
// registers one dynamically. Accounts that were connected through another client are disconnected.
func (s *Service) Register(ctx context.Context, admin string, provider Provider, client Client) error {
	client = Client{strings.TrimSpace(client.ID), strings.TrimSpace(client.Secret)}
	if err := s.completeRegistration(ctx, &provider, &client); err != nil {
		return err
	}
	old, err := s.config.Store.OauthClientGet(ctx, provider.Key)
	if err == nil && (old.ClientID != client.ID || providerOf(old).TokenURL != provider.TokenURL) {
		err = s.Forget(ctx, admin, provider.Key)
		old = db.OauthClient{}
	}
	if err != nil && !db.Missing(err) {
		return err
	}
	if client.Secret == "" && old.CredentialID != "" {
		provider.Style = providerOf(old).Style // The stored secret stays.
	}
	row := db.OauthClientPutParams{
		Key: provider.Key, Title: provider.Title, ClientID: db.Text(client.ID, 2000), CredentialID: old.CredentialID,
	}
	row.Provider, _ = json.Marshal(provider) // Strings always encode.
	if client.Secret != "" {
		secret, err := s.config.Vault.Put(ctx, admin, vault.Draft{
			Kind: "mcp_oauth_client", Provider: provider.Key, KeyID: "client", Values: vault.One(client.Secret),
		})
		if err != nil {
			return err
		}
		row.CredentialID = secret.ID
	}
	says := "Registered an OAuth client for " + provider.Title
	payload := audit.Payload{ClientID: row.ClientID}
	entry := auditEntry(audit.ConnectorOAuthClientRegistered, admin, provider.Key, says, payload)
	return s.config.Audit.Change(ctx, entry, func(q *db.Queries) error {
		return q.OauthClientPut(ctx, row)
	})
}

// Forget removes a service, its client and everybody's account at it.
func (s *Service) Forget(ctx context.Context, admin, key string) error {
	client, err := s.config.Store.OauthClientGet(ctx, key)
	if db.Missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	holders, err := s.Holders(ctx, key)
	for i := 0; i < len(holders) && err == nil; i++ {
		err = s.disconnect(ctx, admin, holders[i], key, "its client was removed", false)
	}
	if err == nil {
		err = s.revoke(ctx, admin, "", client.CredentialID)
	}
	if err != nil {
		return err
	}
	return s.config.Store.OauthClientDelete(ctx, key)
}

func providerOf(row db.OauthClient) (provider Provider) {
	_ = json.Unmarshal(row.Provider, &provider) // Register wrote it.
	return provider
}

// registered is a service and the deployment's client at it.
type registered struct {
	Provider
	oauth oauth2.Config
}

func (s *Service) load(ctx context.Context, key string) (registered, error) {
	row, err := s.config.Store.OauthClientGet(ctx, key)
	if db.Missing(err) {
		return registered{}, errNoService
	} else if err != nil {
		return registered{}, err
	}
	var secret vault.Values
	if row.CredentialID != "" {
		if secret, err = s.config.Vault.Reveal(ctx, row.CredentialID); fault.CodeOf(err) == fault.NotFound {
			err = fault.New(fault.Conflict,
				"The client secret for %s has been revoked. An administrator must enter a new one.", row.Title)
		}
	}
	p := providerOf(row)
	oauth := oauth2.Config{
		ClientID: row.ClientID, ClientSecret: secret["secret"], RedirectURL: s.RedirectURL(), Scopes: p.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: p.AuthURL, TokenURL: p.TokenURL, AuthStyle: p.Style},
	}
	return registered{p, oauth}, err
}

// audience asks for tokens that are good for the one resource only (RFC 8707).
func (r registered) audience() []oauth2.AuthCodeOption {
	if r.Resource == "" {
		return nil
	}
	return []oauth2.AuthCodeOption{oauth2.SetAuthURLParam("resource", r.Resource)}
}
