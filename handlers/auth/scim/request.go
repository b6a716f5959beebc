package scim

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	parser "github.com/scim2/filter-parser/v2"

	"openbot/gateway/base/fault"
)

const maxOperations = 200

// standardize rewrites a request and its body into the form that the library accepts.
func standardize(r *http.Request, body attributes) error {
	query := r.URL.Query()
	switch {
	case r.Method == http.MethodPost && (r.URL.Path == "/.search" || r.URL.Path == "/Users/.search"):
		r.Method = http.MethodGet
		r.URL.Path = "/Users"
		query = searchQuery(body)
	case r.Method == http.MethodPatch:
		operations, err := standardOperations(body.get("Operations"))
		if err != nil {
			return err
		}
		if len(operations) == 0 {
			r.Method = http.MethodGet // Nothing that is stored changes, and the answer is still the user.
		}
		clear(body)
		body["schemas"] = []string{"urn:ietf:params:scim:api:messages:2.0:PatchOp"}
		body["Operations"] = operations
	default:
		body["schemas"] = []string{userSchema.ID}
		if enterprise := object(body[enterpriseSchema.ID]); enterprise != nil {
			enterprise.set("manager", standardManager(enterprise.get("manager")))
		}
	}
	if len(query.Get("filter")) > maxFilter {
		return fault.New(fault.Invalid, "A filter can have at most %d characters.", maxFilter)
	}
	if strings.Contains(strings.ToLower(query.Get("filter")), "meta.lastmodified ") {
		return fault.New(fault.Invalid, "The time of a user's last change is not stored, so no filter can test it.")
	}
	query.Set("filter", standardFilter(query.Get("filter")))
	r.URL.RawQuery = query.Encode()
	return nil
}

// searchQuery returns the query of the GET that a search by POST stands for.
func searchQuery(search attributes) url.Values {
	query := url.Values{}
	for _, name := range []string{"filter", "startIndex", "count", "attributes", "excludedAttributes"} {
		switch value := search.get(name).(type) {
		case string:
			query.Set(name, value)
		case float64:
			query.Set(name, strconv.FormatFloat(value, 'f', -1, 64))
		case []any:
			for _, item := range value {
				query.Add(name, fmt.Sprint(item))
			}
		}
	}
	return query
}

// operation is one change in a PATCH.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// standardOperations returns the operations of a PATCH, each with the path of one attribute.
func standardOperations(sent any) ([]operation, error) {
	items, _ := sent.([]any)
	var all []operation
	for _, item := range items {
		members := object(item)
		o := operation{strings.ToLower(members.text("op")), members.text("path"), members.get("value")}
		if !slices.Contains([]string{"add", "replace", "remove"}, o.Op) {
			return nil, fault.New(fault.Invalid, "An operation is add, replace or remove, not %.20q.", o.Op)
		}
		if o.Path == "" && (o.Op == "remove" || object(o.Value) == nil) {
			return nil, fault.New(fault.Invalid, "An operation needs a path, or an object as its value.")
		}
		all = append(all, o.split()...)
	}
	if len(items) == 0 || len(all) > maxOperations {
		return nil, fault.New(fault.Invalid, "A PATCH has from 1 to %d Operations.", maxOperations)
	}
	var known []operation
	for _, o := range all {
		o.Path = standardFilter(o.Path)
		if len(o.Path) > maxFilter {
			return nil, fault.New(fault.Invalid, "A path can have at most %d characters.", maxFilter)
		}
		path, err := parser.ParsePath([]byte(o.Path))
		if err != nil {
			return nil, fault.New(fault.Invalid, "The path %.100q cannot be read.", o.Path)
		}
		// An attribute outside the schemas is skipped, as in a POST, so that it holds up no deactivation beside it.
		if _, ok := definitionOf(path.AttributePath); !ok {
			continue
		}
		if o.Op == "remove" || o.Value == nil {
			o = operation{Op: "remove", Path: o.Path}
		}
		if strings.EqualFold(o.Path, enterpriseSchema.ID+":manager") {
			o.Value = standardManager(o.Value)
		}
		known = append(known, o)
	}
	return known, nil
}

// split turns an operation on the whole user or the whole extension into one for each attribute.
// Okta leaves out the path, and Entra then puts paths among the value's keys.
func (o operation) split() (each []operation) {
	isExtension := strings.EqualFold(o.Path, enterpriseSchema.ID)
	if o.Path != "" && !isExtension {
		return []operation{o}
	}
	prefix := ""
	if isExtension {
		prefix = enterpriseSchema.ID + ":"
	}
	if o.Op == "remove" {
		for _, attribute := range enterpriseSchema.Attributes {
			each = append(each, operation{Op: o.Op, Path: prefix + attribute.Name()})
		}
		return each
	}
	values := object(o.Value)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		each = append(each, operation{o.Op, prefix + name, values[name]}.split()...)
	}
	return each
}

// standardManager wraps the bare id that Entra sends as a manager.
func standardManager(manager any) any {
	if id, isText := manager.(string); isText {
		return map[string]any{"value": id}
	}
	return manager
}
