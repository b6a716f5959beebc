// Package api serves the JSON API, with a file for each resource. An operation is a function from one Go type to
// another, registered under an access rule. huma binds its parameters and describes its types, from which
// docs/openapi.yaml is generated. Bodies, answers and errors go through Echo and package handlers, and values
// are judged by the services, so that the API refuses what the pages refuse, in the same words.
package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/handlers"
	"openbot/views"
)

// Resource is a set of operations, with the services that they call.
type Resource interface{ operations(*registry) }

// Resources serves its members as a group of routes.
type Resources []Resource

// Routes registers the group.
func (list Resources) Routes(router *handlers.Router) { list.register(router) }

func (list Resources) register(router *handlers.Router) *huma.OpenAPI {
	r := &registry{Router: router}
	// This Echo serves nothing. Each handler that huma adds to it goes to the router, under the operation's rule.
	catcher := echo.New()
	catcher.OnAddRouteHandler = func(_ string, route echo.Route, serve echo.HandlerFunc, _ []echo.MiddlewareFunc) {
		r.rule.Add(route.Method, route.Path, func(c echo.Context) error {
			_ = serve(c) // huma's adapter returns no error
			err, _ := c.Get(errorKey).(error)
			return err
		})
	}
	document := newDocument()
	document.OnAddOperation = []huma.AddOpFunc{func(_ *huma.OpenAPI, op *huma.Operation) { r.added = op }}
	r.huma = humaecho.New(catcher, huma.Config{OpenAPI: document})
	r.huma.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) {
		next(silent{huma.WithValue(ctx, echoKey{}, humaecho.Unwrap(ctx))})
	})
	for _, resource := range list {
		resource.operations(r)
	}
	return document
}

const errorKey = "operation's error"

type (
	echoKey     struct{}
	humaContext = huma.Context
	// silent keeps huma from answering.
	silent struct{ humaContext }
)

func (silent) SetStatus(int) {}

// registry takes the operations.
type registry struct {
	*handlers.Router
	// tag is the section of the description for the operations that are added next.
	tag  string
	huma huma.API
	// rule and added are those of the operation that is being added.
	rule  handlers.Rule
	added *huma.Operation
}

// operation is what the types of a handler do not say.
type operation struct {
	ID string
	// Route is a method and a path, whose {parameters} are among pathParameters.
	Route                string
	Summary, Description string
	// Status is that of success: by default 200, or 204 for a handler that returns none.
	Status int
	// Statuses describes further ones. Their body is an error, unless Otherwise has another type.
	Statuses  map[int]string
	Otherwise any
	// Example is a body, with which the tests call the operation.
	Example string
	// Exact refuses unknown fields. It is for a body in which leaving a field out lifts a limit.
	Exact bool

	// Body and Takes are the JSON type and the other media types of a body that the handler reads itself.
	Body  any
	Takes []string
	// Answer and Gives are the same for an answer that the handler writes itself, and Headers describes its headers.
	Answer  any
	Gives   []string
	Headers map[string]string
}

// request is a call of an operation, and its context.
type request struct {
	context.Context
	echo echo.Context
	// person is who calls; nobody, for a rule that takes another credential.
	person db.Person
}

func (r request) param(name string) string { return r.echo.Param(name) }

// read decodes the body over a value, so that what the body leaves out stays as it was.
func (r request) read(into any) error { return handlers.ReadJSON(r.echo, into) }

type (
	// none is the input of a handler that takes none, and the answer of one that gives no content.
	none struct{}
	// written is the answer of a handler that has written the response.
	written struct{}
)

// add registers an operation. In is its parameters if its fields are tagged query or header, and else its JSON body.
func add[In, Out any](r *registry, rule handlers.Rule, handle func(request, In) (Out, error), op operation) {
	takesJSON := isBody(reflect.TypeFor[In]())
	read := handlers.ReadJSON
	if takesJSON {
		op.Body = *new(In)
	}
	if op.Exact {
		read = handlers.ReadExactJSON
	}
	switch answer := any(*new(Out)); answer.(type) {
	case none:
		op.Status = http.StatusNoContent
	case written:
	default:
		op.Answer = answer
	}
	op.Status = cmp.Or(op.Status, http.StatusOK)

	serve := func(c echo.Context, in *In) error {
		if takesJSON {
			if err := read(c, in); err != nil {
				return err
			}
		}
		ctx := c.Request().Context()
		out, err := handle(request{Context: ctx, echo: c, person: views.Viewer(ctx)}, *in)
		switch {
		case err != nil || c.Response().Committed:
			return err
		case op.Status == http.StatusNoContent:
			return c.NoContent(op.Status)
		}
		return c.JSON(op.Status, out)
	}
	method, path, _ := strings.Cut(op.Route, " ")
	r.rule = rule
	described := huma.Operation{OperationID: op.ID, Method: method, Path: path, SkipValidateParams: true}
	huma.Register(r.huma, described, func(ctx context.Context, in *In) (*none, error) {
		c := ctx.Value(echoKey{}).(echo.Context)
		c.Set(errorKey, serve(c, in))
		return nil, nil
	})
	r.describe(r.added, op)
}

func isBody(input reflect.Type) bool {
	for _, field := range reflect.VisibleFields(input) {
		if field.Tag.Get("query") != "" || field.Tag.Get("header") != "" {
			return false
		}
	}
	return input.NumField() > 0
}
