package settings

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"openbot/db"
	"openbot/gateway/coworkers/roster"
	"openbot/handlers"
	"openbot/handlers/auth"
	"openbot/views"
	pages "openbot/views/settings"
)

const (
	registerPath    = "/oauth/register"
	tokenPath       = "/oauth/token"
	revokePath      = "/oauth/revoke"
	maxOAuthRequest = 64_000
)

// OAuth is the authorization server of the MCP endpoints, for clients that take no bearer token.
type OAuth struct {
	Sessions *auth.Sessions
	Tokens   auth.Tokens
	Roster   *roster.Roster
}

// Routes registers the group.
func (h OAuth) Routes(r *handlers.Router) {
	r.Public.GET(auth.ResourceMetadataPath+auth.MCPPath+":bot", h.describeResource)
	r.Public.GET("/.well-known/oauth-authorization-server", h.describeServer)
	clients := r.Public.Limit(maxOAuthRequest)
	clients.POST(registerPath, withOAuthErrors(h.register))
	clients.POST(tokenPath, withOAuthErrors(h.token))
	clients.POST(revokePath, withOAuthErrors(h.revoke))
	people := r.SignedIn.Requiring(handlers.NotByAPIToken)
	people.GET(auth.AuthorizePath, h.withConsent(h.ask))
	people.POST(auth.AuthorizePath, h.withConsent(h.decide))
}

// describeResource answers for any id, so that a stranger learns of no coworker.
func (h OAuth) describeResource(c echo.Context) error {
	return c.JSON(http.StatusOK, oauthex.ProtectedResourceMetadata{
		Resource:               h.Sessions.Origin(c.Request()) + auth.MCPPath + c.Param("bot"),
		AuthorizationServers:   []string{h.Sessions.PublicURL},
		BearerMethodsSupported: []string{"header"},
	})
}

// serverMetadata leaves out the SDK's jwks_uri, which would be sent empty.
type serverMetadata struct {
	oauthex.AuthServerMeta
	JWKSURI string `json:"jwks_uri,omitempty"`
}

func (h OAuth) describeServer(c echo.Context) error {
	issuer := h.Sessions.PublicURL
	return c.JSON(http.StatusOK, serverMetadata{AuthServerMeta: oauthex.AuthServerMeta{
		Issuer:                                     issuer,
		AuthorizationEndpoint:                      issuer + auth.AuthorizePath,
		TokenEndpoint:                              issuer + tokenPath,
		RegistrationEndpoint:                       issuer + registerPath,
		RevocationEndpoint:                         issuer + revokePath,
		ResponseTypesSupported:                     []string{"code"},
		GrantTypesSupported:                        auth.GrantTypes,
		CodeChallengeMethodsSupported:              []string{"S256"},
		TokenEndpointAuthMethodsSupported:          auth.ClientAuthMethods,
		RevocationEndpointAuthMethodsSupported:     auth.ClientAuthMethods,
		AuthorizationResponseIssParameterSupported: true,
	}})
}

func withOAuthErrors(handle echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := handle(c)
		if err == nil {
			return nil
		}
		if errors.Is(err, auth.ErrUnknownClient) {
			c.Response().Header().Set("WWW-Authenticate", `Basic realm="clients"`)
			return c.JSON(http.StatusUnauthorized, auth.ErrUnknownClient)
		}
		if refusal, ok := errors.AsType[*auth.OAuthError](err); ok {
			return c.JSON(http.StatusBadRequest, refusal)
		}
		status, message := handlers.Explain(c, err)
		return c.JSON(status, auth.OAuthError{Code: "temporarily_unavailable", Description: message})
	}
}

func (h OAuth) register(c echo.Context) error {
	if err := h.Sessions.Throttle(c.Request()); err != nil {
		return err
	}
	var client auth.ClientMetadata
	if err := json.NewDecoder(c.Request().Body).Decode(&client); err != nil {
		return &auth.OAuthError{Code: "invalid_client_metadata", Description: "Send the client's metadata as JSON."}
	}
	made, err := h.Tokens.RegisterClient(ctx(c), client)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, made)
}

// client returns the id of the client that sent the request, once its secret has been checked.
func (h OAuth) client(c echo.Context) (string, error) {
	id, secret, basic := c.Request().BasicAuth()
	if basic {
		id, _ = url.QueryUnescape(id) // What is garbled is no client's.
		secret, _ = url.QueryUnescape(secret)
	} else {
		id = c.Request().PostFormValue("client_id")
		secret = c.Request().PostFormValue("client_secret")
	}
	return id, h.Tokens.CheckClient(ctx(c), id, secret)
}

func (h OAuth) token(c echo.Context) error {
	client, err := h.client(c)
	if err != nil {
		return err
	}
	form := c.Request().PostForm
	grant := auth.Grant{ClientID: client, CoworkerID: h.Sessions.CoworkerOf(form.Get("resource"))}
	if grant.CoworkerID == "" && form.Get("resource") != "" {
		return &auth.OAuthError{Code: "invalid_target", Description: "The resource is no MCP endpoint of this server."}
	}
	switch form.Get("grant_type") {
	case "authorization_code":
		grant.IsCode = true
		grant.Secret = form.Get("code")
		grant.Verifier = form.Get("code_verifier")
		grant.RedirectURI = form.Get("redirect_uri")
	case "refresh_token":
		grant.Secret = form.Get("refresh_token")
	default:
		return &auth.OAuthError{Code: "unsupported_grant_type", Description: "Use authorization_code or refresh_token."}
	}
	issued, err := h.Tokens.Exchange(ctx(c), grant)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, issued)
}

func (h OAuth) revoke(c echo.Context) error {
	client, err := h.client(c)
	if err != nil {
		return err
	}
	if err := h.Tokens.RevokeForClient(ctx(c), client, c.Request().PostFormValue("token")); err != nil {
		return err
	}
	return c.NoContent(http.StatusOK)
}

func (h OAuth) withConsent(handle func(echo.Context, auth.Consent, db.Coworker) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		consent, err := h.Sessions.ReadConsent(ctx(c), c.QueryParams())
		if err != nil {
			return err
		}
		coworker, err := h.Roster.Get(ctx(c), person(c).ID, consent.CoworkerID)
		if err != nil {
			return err
		}
		handlers.LetFormLeave(c)
		return handle(c, consent, coworker)
	}
}

func (h OAuth) ask(c echo.Context, consent auth.Consent, coworker db.Coworker) error {
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "Allow a client", Narrow: true},
		pages.Consent(pages.ConsentPage{
			Client: consent.Client.Name, Destination: consent.Destination(), Coworker: coworker.Name,
			Email: person(c).Email, Action: auth.AuthorizePath + "?" + c.QueryParams().Encode(),
		}))
}

func (h OAuth) decide(c echo.Context, consent auth.Consent, coworker db.Coworker) error {
	if c.Request().PostFormValue("decision") != "allow" {
		return c.Redirect(http.StatusSeeOther, consent.Declined())
	}
	back, err := h.Tokens.Allow(ctx(c), person(c), consent, coworker)
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, back)
}
