package connectors

import (
	"cmp"
	"context"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/people/accounts"
	"openbot/gateway/vault"
)

// Draft is a server to add. One from the catalogue needs only its key as the ID, and its Access.
type Draft struct {
	ID, Title, URL, Auth string
	Access
}

// Access holds a server's credentials: a token or the id of a stored one,
// or else an OAuth client, unless the server registers clients itself.
type Access struct {
	Token, CredentialID, ClientID, ClientSecret string
	Endpoints                                   accounts.Endpoints
}

// tokenKeyID names, in the vault, a token that was entered with its server.
const tokenKeyID = "token"

// Add adds a server and tries to list its tools. If only that fails, the server's Problem says why.
func (s *Service) Add(ctx context.Context, admin string, draft Draft) (*Server, error) {
	row, err := draft.row()
	if err != nil {
		return nil, err
	}
	taken := fault.New(fault.Conflict, "There is already a connector with the id %s.", row.ID)
	if _, err := s.Server(row.ID); err == nil {
		return nil, taken
	}
	if row.CredentialID, err = s.storeAccess(ctx, admin, row, draft.Access); err != nil {
		return nil, err
	}
	err = s.change(ctx, func(q *db.Queries) error {
		added, err := q.ConnectorAdd(ctx, db.ConnectorAddParams{
			ID: row.ID, Title: row.Title, URL: row.URL, Auth: row.Auth, CredentialID: row.CredentialID, ListedBy: admin,
		})
		if err != nil || added == 0 {
			return cmp.Or(err, taken)
		}
		return s.recordChange(ctx, q, changeEntry(admin, row.ID, "mcp_server_added", "Added the connector "+row.Title))
	})
	if err != nil {
		return nil, err
	}
	return s.checked(ctx, row.ID)
}

// SetAccess replaces a server's token or OAuth client.
func (s *Service) SetAccess(ctx context.Context, admin, id string, access Access) (*Server, error) {
	server, err := s.Server(id)
	if err != nil {
		return nil, err
	}
	credential, err := s.storeAccess(ctx, admin, server.Connector, access)
	if err != nil {
		return nil, err
	}
	err = s.change(ctx, func(q *db.Queries) error {
		params := db.ConnectorSetCredentialParams{ID: id, CredentialID: credential}
		if err := q.ConnectorSetCredential(ctx, params); err != nil {
			return err
		}
		return s.recordChange(ctx, q,
			changeEntry(admin, id, "mcp_server_updated", "Changed the access to "+server.Title))
	})
	if err != nil {
		return nil, err
	}
	return s.checked(ctx, id)
}

func (s *Service) checked(ctx context.Context, id string) (*Server, error) {
	if server, err := s.Server(id); err == nil {
		_ = s.check(ctx, server) // It becomes the server's Problem.
	}
	return s.Server(id)
}

// storeAccess stores a server's credentials, and returns the id of its token if it has one.
func (s *Service) storeAccess(ctx context.Context, admin string, server db.Connector, access Access) (string, error) {
	secrets := s.config.Vault
	token := strings.TrimSpace(access.Token)
	switch {
	case server.Auth == AuthNone:
		return "", nil
	case server.Auth == AuthOAuth:
		// Knowledge sources may have set up the same vendor's client.
		if _, err := s.config.Accounts.Get(ctx, admin, server.ID); err == nil &&
			server.ID == driveKey && access.ClientID == "" {
			return "", nil
		}
		provider := providerOf(server)
		if server.ID == driveKey && access.Endpoints != (accounts.Endpoints{}) {
			return "", fault.New(fault.Invalid, "Google Drive's endpoints and scopes cannot be changed.")
		}
		provider.ByHand = access.Endpoints
		return "", s.config.Accounts.Register(ctx, admin, provider, accounts.Client{
			ID: access.ClientID, Secret: access.ClientSecret,
		})
	case token == "" && access.CredentialID != "":
		stored, err := secrets.List(ctx, "")
		isLive := func(c db.Credential) bool {
			return c.ID == access.CredentialID && c.Kind == "mcp" && c.RevokedAt == nil
		}
		if err == nil && !slices.ContainsFunc(stored, isLive) {
			err = fault.New(fault.Invalid, "There is no live credential of the kind mcp with that id.")
		}
		return access.CredentialID, err
	case token == "" || !httpguts.ValidHeaderFieldValue(token):
		return "", fault.New(fault.Invalid, "Enter the token, on one line.")
	}
	stored, err := secrets.Put(ctx, admin, vault.Draft{
		Kind: "mcp", Provider: server.ID, KeyID: tokenKeyID, Values: vault.One(token),
	})
	return stored.ID, err
}

func providerOf(server db.Connector) accounts.Provider {
	provider := EntryFor(server.ID).oauth
	provider.Key = server.ID
	provider.Title = server.Title
	if address, err := url.Parse(server.URL); err == nil && strings.HasPrefix(provider.AuthURL, "/") {
		provider.AuthURL = "https://" + address.Host + provider.AuthURL
		provider.TokenURL = "https://" + address.Host + provider.TokenURL
	}
	if provider.AuthURL == "" {
		provider.Resource = server.URL
	}
	return provider
}

// Remove removes a server with its grants, its token and people's accounts at it.
// Google accounts stay, for knowledge sources.
func (s *Service) Remove(ctx context.Context, admin, id string) error {
	server, err := s.Server(id)
	if err != nil {
		return err
	}
	if id != driveKey {
		if err := s.config.Accounts.Forget(ctx, admin, id); err != nil {
			return err
		}
	}
	if err := s.config.Vault.RevokeByName(ctx, admin, "mcp", id, tokenKeyID); err != nil {
		return err
	}
	defer s.closeLinks(func(l *link) bool { return l.server == id })
	return s.change(ctx, func(q *db.Queries) error {
		if err := q.ConnectorDelete(ctx, id); err != nil {
			return err
		}
		return s.recordChange(ctx, q,
			changeEntry(admin, id, "mcp_server_removed", "Removed the connector "+server.Title))
	})
}

func changeEntry(admin, server, change, says string) audit.Entry {
	return audit.Entry{
		Type: audit.ConfigurationChanged, Actor: admin, TargetID: server,
		Payload: audit.Payload{Change: change, Says: says},
	}
}

var (
	private = regexp.MustCompile(`^[^.:]+$|\.(localhost|internal|local|localdomain|lan|svc|test)$`)
	// reserved ids are a page's path, and accounts that are not for MCP servers.
	reserved = []string{"new", accounts.OneDrive("").Key}
)

func (d Draft) row() (db.Connector, error) {
	id := strings.TrimSpace(d.ID)
	entry := EntryFor(id)
	row := db.Connector{
		ID: id, Title: cmp.Or(entry.Title, strings.TrimSpace(d.Title), id),
		URL: cmp.Or(strings.TrimSpace(d.URL), entry.URL), Auth: cmp.Or(d.Auth, entry.Auths[0]),
	}
	if d.Auth == "" && (d.Token != "" || d.CredentialID != "") {
		row.Auth = AuthBearer
	}
	switch {
	case !tenant.IsSlug(id) || slices.Contains(reserved, id):
		return row, fault.New(fault.Invalid, "An id is 2 to 40 lower-case letters, digits and hyphens, "+
			"with no hyphen at either end, and is not %s.", strings.Join(reserved, " or "))
	case utf8.RuneCountInString(row.Title) > 80:
		return row, fault.New(fault.Invalid, "A title has at most 80 characters.")
	case !slices.Contains(entry.Auths, row.Auth):
		return row, fault.New(fault.Invalid,
			"The way in to %s is one of: %s.", row.Title, strings.Join(entry.Auths, ", "))
	}
	return row, fault.In("url", entry.checkAddress(row.URL))
}

// checkAddress leaves to the address guard whether a private host may be reached.
func (e Entry) checkAddress(address string) error {
	parsed, ok := web.Parse(address)
	if !ok || len(address) > 2000 || strings.ContainsAny(parsed.Host, "<>") || parsed.User != nil {
		return fault.New(fault.Invalid, "Give the server's whole address, such as %s, with no name or password in it.",
			cmp.Or(e.URL, "https://mcp.example.com/mcp"))
	}
	host := strings.ToLower(parsed.Hostname())
	if !e.Custom() && address != e.URL && (e.Domain == "" || !strings.HasSuffix("."+host, "."+e.Domain)) {
		return fault.New(fault.Invalid, "The id %s belongs to the catalogue's %s, at %s. "+
			"Choose another id for another server.", e.Key, e.Title, cmp.Or(e.Domain, e.URL))
	}
	ip, _ := netip.ParseAddr(host)
	if parsed.Scheme == "http" && !ip.IsLoopback() && !ip.IsPrivate() && !private.MatchString(host) {
		return fault.New(fault.Invalid, "A server outside your own network needs an https address.")
	}
	return nil
}
