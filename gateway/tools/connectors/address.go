package connectors

import (
	"context"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"openbot/db"
	"openbot/gateway/base/fault"
)

// SetAddress moves a server, and keeps the grants of the tools that it still has unchanged. No secret follows it to
// another host: a token must be given again, and people must connect their accounts again.
func (s *Service) SetAddress(ctx context.Context, admin, id, address, token string) (*Server, error) {
	server, err := s.Server(id)
	address, token = strings.TrimSpace(address), strings.TrimSpace(token)
	if err != nil || address == server.URL && token == "" {
		return server, err
	}
	if err := EntryFor(id).checkAddress(address); err != nil {
		return nil, fault.In("url", err)
	}
	otherHost := originOf(address) != originOf(server.URL)
	newToken := server.Auth == AuthBearer && (otherHost || token != "")
	if newToken && (token == "" || !httpguts.ValidHeaderFieldValue(token)) {
		return nil, fault.Field("token", "Enter the token for the new address, on one line. "+
			"The stored one is not sent to another host.")
	}
	moved := db.ConnectorMoveParams{ID: id, URL: address, CredentialID: server.CredentialID}
	if newToken {
		moved.CredentialID = ""
	}
	newClient := server.Auth == AuthOAuth && otherHost
	if newClient {
		if err := s.config.Accounts.Forget(ctx, admin, id); err != nil {
			return nil, err
		}
	}
	err = s.change(ctx, func(q *db.Queries) error {
		if err := q.ConnectorMove(ctx, moved); err != nil {
			return err
		}
		says := "Moved the connector " + server.Title + " to " + originOf(address)
		return s.recordChange(ctx, q, changeEntry(admin, id, "mcp_server_updated", says))
	})
	if err != nil {
		return nil, err
	}
	s.closeLinks(func(l *link) bool { return l.server == id })
	if !newToken && !newClient {
		return s.checked(ctx, id)
	}
	server, err = s.SetAccess(ctx, admin, id, Access{Token: token})
	if newClient && fault.CodeOf(err) != fault.Internal {
		return nil, fault.New(fault.Conflict, "The address is changed. Now give its client under Access. %v", err)
	}
	return server, err
}

func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host)
}
