package scim

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/elimity-com/scim/filter"
	parser "github.com/scim2/filter-parser/v2"

	"openbot/db"
)

const maxFilter = 2000

// comparison matches `name op value` and Entra's `name[filter].part op value`. The value may lack its quotes.
var comparison = regexp.MustCompile(`(?i)([\w:.$-]+)(?:\[([^\]]*)\]\.(\w+))?` +
	`\s+(eq|ne|co|sw|ew|gt|ge|lt|le)\s+("(?:[^"\\]|\\.)*"|[^\s()\]"]+)`)

// standardFilter rewrites the comparisons in a filter or a path into the form that the library evaluates.
func standardFilter(text string) string {
	return comparison.ReplaceAllStringFunc(text, func(found string) string {
		parts := comparison.FindStringSubmatch(found)
		name, itemFilter, part := parts[1], parts[2], parts[3]
		operator, value := strings.ToLower(parts[4]), parts[5]
		if itemFilter != "" {
			return name + "[" + standardFilter(itemFilter+" and "+part+" "+operator+" "+value) + "]"
		}
		path, _ := parser.ParseAttrPath([]byte(name)) // The library reports a name that cannot be read.
		if attribute, ok := definitionOf(path); ok && attribute.MultiValued() {
			part = "value"
			if path.SubAttribute != nil {
				part = *path.SubAttribute
			}
			return attribute.Name() + "[" + part + " " + operator + " " + standardValue(part, value) + "]"
		}
		return name + " " + operator + " " + standardValue(path.AttributeName, value)
	})
}

var escape = regexp.MustCompile(`\\u[[:xdigit:]]{4}|\\.`)

// standardValue quotes a value, unless its attribute is one of a user's two booleans.
func standardValue(attribute, value string) string {
	if strings.EqualFold(attribute, "active") || strings.EqualFold(attribute, "primary") {
		return strings.ToLower(strings.Trim(value, `"`))
	}
	if !strings.HasPrefix(value, `"`) {
		quoted, _ := json.Marshal(value) // A string always encodes.
		value = string(quoted)
	}
	// The parser reads hexadecimal digits in upper case only.
	return escape.ReplaceAllStringFunc(value, func(found string) string {
		return found[:2] + strings.ToUpper(found[2:])
	})
}

// unescape decodes the strings in a parsed filter, which the parser leaves with their JSON escapes.
func unescape(expression parser.Expression) {
	switch e := expression.(type) {
	case *parser.LogicalExpression:
		unescape(e.Left)
		unescape(e.Right)
	case *parser.NotExpression:
		unescape(e.Expression)
	case *parser.ValuePath:
		unescape(e.ValueFilter)
	case *parser.AttributeExpression:
		if text, isText := e.CompareValue.(string); isText {
			_ = json.Unmarshal([]byte(`"`+text+`"`), &e.CompareValue) // What is not valid stays as it was written.
		}
	}
}

// passes reports whether the attributes pass a filter. The library panics if it must compare a value of the wrong
// type, as in `name eq "x"`; that is no match.
func passes(validator filter.Validator, resource attributes) (passed bool) {
	defer func() { _ = recover() }()
	return validator.PassesFilter(resource) == nil
}

// narrow adds to a query the filter's tests that the database can do, so that a lookup reads only its user.
func narrow(query *db.ScimUserListParams, expression parser.Expression) {
	switch e := expression.(type) {
	case *parser.LogicalExpression:
		if e.Operator == parser.AND {
			narrow(query, e.Left)
			narrow(query, e.Right)
		}
	case *parser.AttributeExpression:
		value, isText := e.CompareValue.(string)
		if !isText || e.Operator != parser.EQ {
			return
		}
		switch strings.ToLower(e.AttributePath.AttributeName) {
		case "id":
			query.ID = value
		case "externalid":
			query.ExternalID = value
		case "username":
			query.UserName = strings.ToLower(value)
		}
	}
}
