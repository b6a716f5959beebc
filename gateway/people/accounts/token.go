package accounts

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/vault"
)

// renewedTopic is published when a renewal ends, however it went.
const renewedTopic = "accounts"

// Token returns the person's access token, renewed if need be, or ErrNotConnected.
// It reads the database each time, so that a disconnection holds at once on every replica.
func (s *Service) Token(ctx context.Context, person, key string) (string, error) {
	for {
		account, tokens, err := s.tokens(ctx, person, key)
		if err != nil || !account.Due {
			return tokens["access"], err
		}
		if token, err := s.renewOrWait(ctx, person, key); token != "" || err != nil {
			return token, err
		}
	}
}

// Expire says that the service turned the person's access token away, so that Token renews it.
func (s *Service) Expire(ctx context.Context, person, key string) error {
	return s.config.Store.AccountExpire(ctx, db.AccountExpireParams{PersonID: person, Key: key})
}

func (s *Service) tokens(
	ctx context.Context, person, key string,
) (account db.AccountGetRow, tokens vault.Values, err error) {
	if account, err = s.config.Store.AccountGet(ctx, db.AccountGetParams{PersonID: person, Key: key}); err == nil {
		tokens, err = s.config.Vault.Reveal(ctx, account.CredentialID)
	}
	if db.Missing(err) || fault.CodeOf(err) == fault.NotFound {
		err = ErrNotConnected
	}
	return account, tokens, err
}

// renewOrWait returns a new token, or none once somebody else has had time to get one.
func (s *Service) renewOrWait(ctx context.Context, person, key string) (string, error) {
	store := s.config.Store
	wake, unsubscribe := store.Subscribe(renewedTopic)
	defer unsubscribe()
	claimed, err := store.AccountClaimRenewal(ctx, db.AccountClaimRenewalParams{PersonID: person, Key: key})
	if err != nil {
		return "", err
	}
	if claimed == 0 {
		select {
		case <-wake:
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
		return "", ctx.Err()
	}
	defer store.Publish(renewedTopic)
	ctx = context.WithoutCancel(ctx)
	token, err := s.renew(ctx, person, key)
	if err != nil {
		token = &oauth2.Token{Expiry: time.Now()}
	}
	ended := store.AccountEndRenewal(ctx, db.AccountEndRenewalParams{
		PersonID: person, Key: key, RenewAt: renewAt(token),
	})
	return token.AccessToken, cmp.Or(err, ended)
}

func (s *Service) renew(ctx context.Context, person, key string) (*oauth2.Token, error) {
	account, tokens, err := s.tokens(ctx, person, key)
	if err != nil {
		return nil, err
	}
	service, err := s.load(ctx, key)
	if err != nil {
		return nil, err
	}
	exchange, cancel := s.tokenContext(ctx)
	defer cancel()
	token, err := service.refresh(exchange, tokens["refresh"])
	refused, _ := errors.AsType[*oauth2.RetrieveError](err)
	if tokens["refresh"] == "" || refused != nil && slices.Contains(finalErrors, refused.ErrorCode) {
		err := s.disconnect(ctx, person, person, key, "the service no longer accepts it", false)
		return nil, cmp.Or(err, ErrNotConnected)
	} else if err != nil {
		return nil, s.serviceError(service.Title+" did not renew the account's token", err)
	}
	_, err = s.config.Vault.Rotate(ctx, person, person, account.CredentialID, valuesOf(token))
	if fault.CodeOf(err) == fault.NotFound {
		err = ErrNotConnected
	}
	return token, err
}

// finalErrors say that only a new consent will do: the standard's, Slack's, and Microsoft's for a further sign-in.
var finalErrors = []string{"invalid_grant", "invalid_refresh_token", "interaction_required", "consent_required"}

// refresh names the resource again, as MCP requires. Of the library's grants only this one takes further parameters.
func (r registered) refresh(ctx context.Context, token string) (*oauth2.Token, error) {
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token}}
	if r.Resource != "" {
		form.Set("resource", r.Resource)
	}
	grant := clientcredentials.Config{
		ClientID: r.oauth.ClientID, ClientSecret: r.oauth.ClientSecret,
		TokenURL: r.TokenURL, AuthStyle: r.Style, EndpointParams: form,
	}
	return grant.Token(ctx)
}

func valuesOf(token *oauth2.Token) vault.Values {
	return vault.Values{"access": token.AccessToken, "refresh": token.RefreshToken}
}

// renewAt is two minutes before a token expires, or halfway through a short life.
func renewAt(token *oauth2.Token) *time.Time {
	if token.Expiry.IsZero() {
		return nil
	}
	return new(token.Expiry.Add(-min(2*time.Minute, max(0, time.Until(token.Expiry)/2))))
}

// revokeAtVendor reports whether the service confirmed that it has revoked the tokens (RFC 7009).
func (s *Service) revokeAtVendor(ctx context.Context, key string, tokens vault.Values) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	service, err := s.load(ctx, key)
	if err != nil || service.RevokeURL == "" {
		return false
	}
	client := service.oauth
	basic := service.Style != oauth2.AuthStyleInParams
	form := url.Values{"token": {cmp.Or(tokens["refresh"], tokens["access"])}, "client_id": {client.ClientID}}
	if !basic && client.ClientSecret != "" {
		form.Set("client_secret", client.ClientSecret)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost,
		service.RevokeURL, strings.NewReader(form.Encode()))
	if err != nil {
		return false
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if basic {
		request.SetBasicAuth(url.QueryEscape(client.ClientID), url.QueryEscape(client.ClientSecret))
	}
	response, err := s.config.Client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
