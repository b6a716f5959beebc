package api

import (
	"cmp"
	"encoding/json"
	"net/http"
	"path"
	"reflect"
	"regexp"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"openbot/gateway/audit"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/callbacks"
	"openbot/gateway/coworkers/skills"
	"openbot/gateway/policy"
	"openbot/gateway/tools/components"
	"openbot/gateway/tools/playbooks"
	"openbot/handlers"
	"openbot/handlers/auth"
)

// OpenAPI returns the description of the whole API, as YAML.
func OpenAPI() ([]byte, error) {
	all := Resources{
		Health{}, Channels{}, Turns{}, Tools{}, Workspace{}, Logins{}, Keys{}, Memories{}, Callbacks{},
		Approvals{}, Rewind{}, GivenFiles{}, Standing{},
		Coworkers{}, Skills{}, Routines{}, Handoffs{}, Playbooks{}, Account{}, Policy{}, Pauses{}, Audit{}, People{},
		Providers{}, Computers{}, Credentials{}, Model{}, Usage{}, Connectors{}, Sources{}, Components{},
	}
	document := all.register(handlers.New(handlers.Config{Sessions: auth.New(auth.Config{})}))
	schemas := document.Components.Schemas.Map()
	// huma closes every object, whereas answers may gain fields and most bodies may have unknown ones.
	for _, schema := range schemas {
		if schema.AdditionalProperties == false {
			schema.AdditionalProperties = nil
		}
	}
	schemas["Reversal"].Properties["id"] = &huma.Schema{Type: huma.TypeString} // a number, sent as text
	do := schemas["Step"].Properties["do"]
	do.Enum = handlers.Map(playbooks.Verbs, func(v playbooks.Verb) any { return v.Key })
	delete(schemas, "ErrorModel") // huma's own errors are never sent
	delete(schemas, "ErrorDetail")
	text, err := document.YAML()
	return append([]byte("# Generated from handlers/api by `make generate`. Do not edit.\n"), text...), err
}

func init() { huma.DefaultArrayNullable = false }

const introduction = `The JSON API of OpenBot. api.md says how to start, and what holds for every operation.

x-access says who may call an operation:

| Value | Caller |
|---|---|
| public | Anybody |
| signed in | Users and administrators, each for what is theirs to see |
| any role | Auditors too |
| auditor | Auditors and administrators |
| admin | Administrators |
| agent token | A remote agent, with a call-back token |
| signed delivery | Whoever has a routine's webhook secret |
`

var tags = []*huma.Tag{
	{Name: "Health", Description: "For a supervisor."},
	{Name: "Conversations", Description: "Channels, messages and turns. See channels.md and turns.md."},
	{Name: "Tools", Description: "A coworker's tools and computer, in a standing thread of yours with it. " +
		"See browser.md and computers.md."},
	{Name: "Approvals", Description: "What waits for a person. See using.md."},
	{Name: "Coworkers", Description: "Coworkers and skills. See coworkers.md."},
	{Name: "Routines", Description: "Work on a schedule or on a webhook, and handoff. See routines.md."},
	{Name: "Playbooks", Description: "Steps that are replayed with no model. See playbooks.md."},
	{Name: "Account", Description: "Your own settings and tokens. See sign-in.md."},
	{Name: "Rules", Description: "The policy and the pauses. See rules.md."},
	{Name: "Audit", Description: "The audit log. See audit.md."},
	{Name: "People", Description: "Who may come in. See sign-in.md."},
	{Name: "Computers and credentials", Description: "See computers.md and credentials.md."},
	{Name: "Models", Description: "The model of built-in coworkers, and what is used. See models.md."},
	{Name: "Connectors", Description: "MCP servers, their tools and grants. See mcp.md."},
	{Name: "Knowledge", Description: "The sources that coworkers search. See knowledge.md."},
	{Name: "Components", Description: "What coworkers can show. See components.md."},
}

var pathParameters = map[string]string{
	"batch":     "A batch's id.",
	"bot":       "A coworker's id.",
	"channel":   "A channel's id.",
	"component": "A component's name.",
	"document":  "A file's id.",
	"given":     "A given file's id.",
	"id":        "",
	"item":      "A queued message's id.",
	"key":       "A connector's id.",
	"name":      "The tool's name at its server.",
	"person":    "A person's id.",
	"playbook":  "A playbook's id or slug.",
	"provider":  "A provider's id.",
	"routine":   "A routine's id.",
	"run":       "A turn's id.",
	"skill":     "A skill's slug.",
	"source":    "A source's id.",
	"token":     "A token's id.",
	"tool":      "A tool's name.",
}

var securitySchemes = map[string]*huma.SecurityScheme{
	"bearer": {
		Type: "http", Scheme: "bearer", Description: "A token from Settings, or from `openbot login --token`.",
	},
	"agentToken": {Type: "apiKey", In: "header", Name: agentTokenHeader},
	"standardWebhook": {Type: "apiKey", In: "header", Name: "Webhook-Signature",
		Description: "Standard Webhooks, with `Webhook-Id` and `Webhook-Timestamp`."},
	"githubSignature": {Type: "apiKey", In: "header", Name: "X-Hub-Signature-256",
		Description: "`sha256=` and the body's HMAC in hexadecimal."},
}

// security has the rules that take no bearer token.
var security = map[handlers.Access][]map[string][]string{
	handlers.Public: {},
	ByAgentToken:    {{"agentToken": {}}},
	Signed:          {{"standardWebhook": {}}, {"githubSignature": {}}},
}

// schemaNames has the schemas that are not named as their Go types are.
var schemaNames = map[reflect.Type]string{
	reflect.TypeFor[handlers.Failure]():      "Error",
	reflect.TypeFor[components.Definition](): "ComponentDefinition",
	reflect.TypeFor[callbacks.Reply]():       "CallbackReply",
	reflect.TypeFor[skills.Draft]():          "Skill",
	reflect.TypeFor[policy.Document]():       "Policy",
	reflect.TypeFor[turn]():                  "Run",
	reflect.TypeFor[connector]():             "Plugin",
	reflect.TypeFor[modelInUse]():            "Model",
	reflect.TypeFor[pauseList]():             "Pauses",
	reflect.TypeFor[usageSum]():              "Usage",
}

// wireTypes has the shapes of the types that encode themselves.
var wireTypes = map[reflect.Type]reflect.Type{
	reflect.TypeFor[agui.Message](): reflect.TypeFor[message](),
	reflect.TypeFor[audit.Event]():  reflect.TypeFor[auditEvent](),
	reflect.TypeFor[policy.Rule]():  reflect.TypeFor[rule](),
}

// newSchemaNamer adds its package to a name that another type has taken, since huma would panic.
func newSchemaNamer() func(reflect.Type, string) string {
	owners := map[string]reflect.Type{}
	return func(t reflect.Type, hint string) string {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		name := cmp.Or(schemaNames[t], huma.DefaultSchemaNamer(t, hint))
		if t.Kind() != reflect.Struct {
			return name
		}
		if owner, taken := owners[name]; taken && owner != t {
			return path.Base(t.PkgPath()) + name
		}
		owners[name] = t
		return name
	}
}

func newDocument() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", newSchemaNamer())
	for own, wire := range wireTypes {
		schemas.RegisterTypeAlias(own, wire)
	}
	parameters := map[string]*huma.Param{"idempotencyKey": {
		Name: handlers.IdempotencyHeader, In: "header",
		Description: "A retry with the same key gets the first answer, and does not act again. See api.md.",
		Schema:      &huma.Schema{Type: huma.TypeString, MinLength: new(1), MaxLength: new(handlers.MaxIdempotencyKey)},
	}}
	for name, description := range pathParameters {
		text := &huma.Schema{Type: huma.TypeString}
		parameters[name] = &huma.Param{Name: name, In: "path", Required: true, Description: description, Schema: text}
	}
	failure := &huma.Response{
		Description: "A failure. api.md lists the statuses.",
		Content:     content(schemas, handlers.Failure{}, nil),
	}
	return &huma.OpenAPI{
		Info: &huma.Info{
			Title: "OpenBot", Version: "1", Description: introduction,
			License: &huma.License{Name: "MIT", Identifier: "MIT"},
		},
		Servers:  []*huma.Server{{URL: "http://127.0.0.1:3001"}},
		Security: []map[string][]string{{"bearer": {}}},
		Tags:     tags,
		Components: &huma.Components{
			Schemas: schemas, Parameters: parameters, SecuritySchemes: securitySchemes,
			Responses: map[string]*huma.Response{"Error": failure},
		},
	}
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// describe completes huma's description of an operation. The body comes only now, or huma would read it too.
func (r *registry) describe(described *huma.Operation, op operation) {
	schemas := r.huma.OpenAPI().Components.Schemas
	access := r.rule.Access()
	described.Summary = op.Summary
	described.Description = op.Description
	described.Tags = []string{r.tag}
	described.Security = security[access]
	described.Extensions = map[string]any{"x-access": access}

	var shared []*huma.Param
	for _, match := range pathParameter.FindAllStringSubmatch(described.Path, -1) {
		shared = append(shared, &huma.Param{Ref: "#/components/parameters/" + match[1]})
	}
	if described.Method != http.MethodGet && access != Signed {
		shared = append(shared, &huma.Param{Ref: "#/components/parameters/idempotencyKey"})
	}
	for _, parameter := range described.Parameters {
		parameter.Explode = nil
		parameter.Schema.Description = ""
	}
	described.Parameters = append(shared, described.Parameters...)
	described.RequestBody = requestBody(schemas, op)

	success := &huma.Response{Description: http.StatusText(op.Status), Content: content(schemas, op.Answer, op.Gives)}
	success.Headers = map[string]*huma.Param{}
	for name, description := range op.Headers {
		success.Headers[name] = &huma.Param{Description: description, Schema: &huma.Schema{Type: huma.TypeString}}
	}
	described.Responses = map[string]*huma.Response{
		strconv.Itoa(op.Status): success,
		"default":               {Ref: "#/components/responses/Error"},
	}
	for status, description := range op.Statuses {
		response := &huma.Response{Description: description}
		if status != http.StatusNoContent {
			response.Content = content(schemas, cmp.Or[any](op.Otherwise, handlers.Failure{}), nil)
		}
		described.Responses[strconv.Itoa(status)] = response
	}
}

func requestBody(schemas huma.Registry, op operation) *huma.RequestBody {
	body := &huma.RequestBody{Content: content(schemas, op.Body, op.Takes), Required: true}
	if op.Body == nil {
		if op.Takes == nil {
			return nil
		}
		if op.Example != "" {
			body.Content[op.Takes[0]].Example = op.Example
		}
		return body
	}
	// An empty body is an empty object.
	schema := schemas.Schema(reflect.TypeOf(op.Body), false, "")
	body.Required = len(schema.Required) > 0
	if op.Exact {
		schema.AdditionalProperties = closed{}
	}
	if op.Example != "" {
		body.Content["application/json"].Example = json.RawMessage(op.Example)
	}
	return body
}

// closed is the additionalProperties of an object that may have no others.
type closed struct{}

func (closed) MarshalJSON() ([]byte, error) { return []byte("false"), nil }

// content describes a body that is JSON of the value's type, unless that is nil, or of one of the media types.
func content(schemas huma.Registry, value any, mediaTypes []string) map[string]*huma.MediaType {
	described := map[string]*huma.MediaType{}
	if value != nil {
		described["application/json"] = &huma.MediaType{Schema: schemas.Schema(reflect.TypeOf(value), true, "")}
	}
	for _, mediaType := range mediaTypes {
		described[mediaType] = &huma.MediaType{}
	}
	return described
}

// asRequest turns the schema of a type that is also an answer into that of a request, which needs fewer fields.
func asRequest(schema *huma.Schema, required ...string) *huma.Schema {
	schema.Required = required
	for name, field := range schema.Properties {
		if field.ReadOnly {
			delete(schema.Properties, name)
		}
	}
	return schema
}
