package requests

import (
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
)

const (
	maxOperations    = 50
	maxGraphQLTokens = 20_000
)

// OverrideHeaders are the headers by which a request asks to be taken for one with another method.
var OverrideHeaders = []string{"X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"}

var (
	operationName = regexp.MustCompile(`^[A-Za-z_][\w./:-]{0,99}$`)
	// rpcPath matches the paths of gRPC, Connect and Twirp, such as /shop.v1.Orders/Delete, and of tRPC.
	rpcPath = regexp.MustCompile(`/\w+(?:\.\w+)*\.[A-Z]\w*/([A-Z]\w*)$|/trpc/([\w.,]+)$`)
	// readingName matches an operation such as getUser, orders.list or InboxQuery.
	readingName = regexp.MustCompile(
		`(^|[./:])(?i:get|list|search|find|query|read|fetch|count|describe|lookup)($|[A-Z_][^./:]*$)|[a-z]Query$`)
	// twoVerbs matches one such as findAndModify or get_or_create.
	twoVerbs = regexp.MustCompile(`[a-z](And|Or)[A-Z]|_(and|or)_`)
	// changingSQL matches a statement that a "query" can carry.
	changingSQL = regexp.MustCompile(`(?i)\b(insert\s+into|update\s+\S+\s+set|delete\s+from|truncate\s|` +
		`(drop|alter|create)\s+(table|database|schema|index|view|user))`)
)

// A POST whose path ends in one of these searches, or reports on the page itself.
var (
	searchPaths = []string{
		"search", "_search", "_msearch", "multi_search", "multi-search", "query", "queries", "suggest", "autocomplete",
		"typeahead", "lookup",
	}
	beaconPaths = []string{
		"collect", "beacon", "analytics", "telemetry", "track", "metrics", "rum", "heartbeat", "ping", "keepalive",
		"pageview", "envelope", "csp-report",
	}
)

// nameOperation finds what the request calls itself, beyond its method and path.
func (r *Request) nameOperation(header http.Header) {
	names := r.operations // of a SOAP envelope
	var roots []string
	fields := slices.Concat(r.query, r.Fields)
	values := map[string]string{}
	for _, field := range fields {
		values[field.Name] = field.Value
	}
	for _, field := range fields {
		name := lastName(field.Name)
		sibling := strings.TrimSuffix(field.Name, name)
		_, hasQuery := values[sibling+"query"]
		_, hasParams := values[sibling+"params[0]"]
		isRPC := values[sibling+"jsonrpc"] != "" || hasParams
		switch {
		case name == "query" && isTopLevel(sibling) && len(names) < maxOperations:
			named, selected := r.readGraphQL(field.Value, values[sibling+"operationName"])
			names = append(names, named...)
			roots = append(roots, selected...)
		case name == "operationName" && !hasQuery, name == "method" && isRPC, field.Name == "methodName":
			names = append(names, field.Value)
		case field.Name == "_method":
			names = append(names, strings.ToUpper(field.Value))
		}
	}
	for _, name := range OverrideHeaders {
		names = append(names, strings.ToUpper(header.Get(name)))
	}
	names = append(names, header.Get("X-Amz-Target"), r.packageOperation(header))
	if match := rpcPath.FindStringSubmatch(r.Facts.Path); match != nil {
		names = append(names, strings.Split(match[1]+match[2], ",")...)
	}
	names = onlyNames(names)
	r.Facts.Operation = strings.Join(names, ",")
	r.operations = policy.Union(names, onlyNames(roots))
}

// onlyNames leaves out repeats, and whatever could be free text: an operation is kept in the audit log.
func onlyNames(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool { return !operationName.MatchString(name) })
	return policy.Union(nil, names[:min(len(names), maxOperations)])
}

var batchPrefix = regexp.MustCompile(`^(operations)?(\[\d+\])?\.?$`)

// isTopLevel reports whether a field with this prefix belongs to the request, or to one request of a batch.
func isTopLevel(prefix string) bool { return batchPrefix.MatchString(prefix) }

// readGraphQL notes whether a document reads or writes, if it is GraphQL.
// It returns the names of its operations, and their root fields, which also name an operation that has none.
func (r *Request) readGraphQL(text, chosen string) (names, roots []string) {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxGraphQLTokens)
	if err != nil {
		r.mutates = r.mutates || strings.Contains(text, "mutation") && strings.Contains(text, "{")
		return nil, nil
	}
	operations := document.Operations
	if one := operations.ForName(chosen); one != nil {
		operations = ast.OperationList{one}
	}
	for _, operation := range operations {
		r.mutates = r.mutates || operation.Operation == ast.Mutation
		r.queries = r.queries || operation.Operation != ast.Mutation
		selected := rootFields(document, operation.SelectionSet, map[string]bool{})
		roots = append(roots, selected...)
		if operation.Name != "" {
			selected = []string{operation.Name}
		}
		names = append(names, selected...)
	}
	return names, roots
}

func rootFields(document *ast.QueryDocument, selections ast.SelectionSet, spread map[string]bool) (names []string) {
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			names = append(names, selection.Name)
		case *ast.InlineFragment:
			names = append(names, rootFields(document, selection.SelectionSet, spread)...)
		case *ast.FragmentSpread:
			if fragment := document.Fragments.ForName(selection.Name); fragment != nil && !spread[selection.Name] {
				spread[selection.Name] = true
				names = append(names, rootFields(document, fragment.SelectionSet, spread)...)
			}
		}
	}
	return names
}

// writes is true unless the request is known to change nothing.
func (r *Request) writes(beacon bool) bool {
	overrides := func(methods ...string) bool {
		return slices.ContainsFunc(r.operations, func(name string) bool { return slices.Contains(methods, name) })
	}
	switch {
	case r.mutates || overrides(http.MethodPut, http.MethodPatch, http.MethodDelete):
		return true
	case IsRead(r.Facts.Method):
		return overrides(http.MethodPost)
	case slices.Contains([]string{"PROPFIND", "REPORT", "SEARCH", "QUERY"}, r.Facts.Method):
		return false
	case r.Facts.Method != http.MethodPost:
		return true
	case r.queries && !r.unread && !r.hasPersistedOperation():
		return false
	}
	last := strings.ToLower(path.Base(r.Facts.Path))
	last = strings.TrimSuffix(last, path.Ext(last))
	namedAsRead := len(r.operations) > 0 && !slices.ContainsFunc(r.operations, changingName)
	searches := slices.Contains(searchPaths, last) && len(r.operations) == 0 && !r.unread
	if !namedAsRead && !searches && !beacon && !slices.Contains(beaconPaths, last) {
		return true
	}
	carriesSQL := slices.ContainsFunc(r.Fields, func(field Field) bool { return changingSQL.MatchString(field.Value) })
	return carriesSQL || len(consequence.Of(r.Evidence())) > 0
}

// hasPersistedOperation reports whether a batch has a GraphQL operation that is given by its hash alone.
func (r *Request) hasPersistedOperation() bool {
	withText := map[string]bool{}
	for _, field := range r.Fields {
		if entry, rest, _ := strings.Cut(field.Name, "."); strings.HasPrefix(entry, "[") {
			withText[entry] = withText[entry] || rest == "query"
		}
	}
	for _, has := range withText {
		if !has {
			return true
		}
	}
	return false
}

func changingName(name string) bool {
	return !readingName.MatchString(name) || twoVerbs.MatchString(name)
}

// IsRead reports whether HTTP defines a method as one that changes nothing.
func IsRead(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}
