// Package scim keeps people in step with a company's directory, by the User resource of SCIM 2.0. The protocol,
// schemas and filters come from github.com/elimity-com/scim. This package stores the users, applies patches, and
// rewrites what Okta and Microsoft Entra send outside the standard. A user's address, name and active flag take
// effect; the other attributes are only stored, so that a directory reads back what it wrote.
package scim

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/elimity-com/scim"
	scimerrors "github.com/elimity-com/scim/errors"
	"github.com/elimity-com/scim/optional"
	"github.com/elimity-com/scim/schema"
	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/gateway/people/directory"
	"openbot/handlers"
	"openbot/handlers/auth"
)

// Path is where the service lives.
const Path = "/scim/v2"

const maxPage = 200

var (
	userSchema       = schema.CoreUserSchema()
	enterpriseSchema = schema.ExtensionEnterpriseUser()
)

// The library sends an address that is not set as "", which strict clients refuse.
var providerConfig = scim.ServiceProviderConfig{
	MaxResults: maxPage, SupportFiltering: true, SupportPatch: true,
	DocumentationURI: optional.NewString("https://www.rfc-editor.org/info/rfc7644"),
	AuthenticationSchemes: []scim.AuthenticationScheme{{
		Type:             scim.AuthenticationTypeOauthBearerToken,
		Name:             "Bearer token",
		Description:      "The token that an administrator has made.",
		SpecURI:          optional.NewString("https://www.rfc-editor.org/info/rfc6750"),
		DocumentationURI: optional.NewString("https://www.rfc-editor.org/info/rfc6750"),
	}},
}

// Entra sends booleans as text. The library has only a global setting for that.
func init() { schema.SetAllowStringValues(true) }

// Server answers the requests under Path, which come from a company's directory with a token of its own.
type Server struct {
	Directory *directory.Directory
	Tokens    auth.Tokens
	PublicURL string
}

func (s Server) serve(c echo.Context) error {
	body := attributes{}
	err := handlers.ReadJSON(c, &body)
	if fault.CodeOf(err) == fault.Invalid {
		return badRequest(scimerrors.ScimTypeInvalidSyntax, err.Error())
	}
	if err != nil {
		return err
	}
	r := c.Request().Clone(c.Request().Context())
	r.URL.Path = strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, Path), "/")
	endpoint, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	readOnly := []string{"ServiceProviderConfig", "ResourceTypes", "Schemas", "Groups"}
	if r.Method != http.MethodGet && slices.Contains(readOnly, endpoint) {
		return echo.ErrMethodNotAllowed
	}
	if err := standardize(r, body); err != nil {
		return err
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	r.Body = io.NopCloser(bytes.NewReader(encoded))

	handler := &users{directory: s.Directory}
	resourceType := scim.ResourceType{
		ID: optional.NewString("User"), Name: "User", Endpoint: "/Users", Handler: handler,
		Schema: userSchema, SchemaExtensions: []scim.SchemaExtension{{Schema: enterpriseSchema}},
	}
	// Okta and Entra ask for groups when they test a connection. There are none, and discovery lists none.
	if r.URL.Path == "/Groups" {
		resourceType = scim.ResourceType{Endpoint: "/Groups", Schema: schema.CoreGroupSchema(), Handler: noGroups{}}
	}
	args := scim.ServerArgs{ServiceProviderConfig: &providerConfig, ResourceTypes: []scim.ResourceType{resourceType}}
	server, err := scim.NewServer(&args, scim.WithBaseURL(s.PublicURL+Path))
	if err != nil {
		return err
	}
	held := heldResponse{ResponseWriter: c.Response(), status: http.StatusOK}
	server.ServeHTTP(&held, r)
	if handler.err != nil {
		return handler.err
	}
	return held.send()
}

type noGroups struct{ scim.ResourceHandler }

func (noGroups) GetAll(*http.Request, scim.ListRequestParams) (scim.Page, error) {
	return scim.Page{Resources: []scim.Resource{}}, nil
}

// heldResponse keeps the library's answer until it is known not to be the text of an internal error.
type heldResponse struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (h *heldResponse) WriteHeader(status int)         { h.status = status }
func (h *heldResponse) Write(data []byte) (int, error) { return h.body.Write(data) }

// send writes the answer. In a list it corrects itemsPerPage, which the library sets to the count that was asked for.
func (h *heldResponse) send() error {
	h.ResponseWriter.WriteHeader(h.status)
	if h.body.Len() == 0 {
		return nil
	}
	var answer map[string]any
	if err := json.Unmarshal(h.body.Bytes(), &answer); err != nil {
		return err
	}
	if page, isList := answer["Resources"].([]any); isList {
		answer["itemsPerPage"] = len(page)
	}
	return json.NewEncoder(h.ResponseWriter).Encode(answer)
}
