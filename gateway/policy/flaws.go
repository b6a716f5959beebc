package policy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// flaw is a part of a condition that compiles, and does not do what it seems to. The zero flaw is none.
type flaw struct {
	message string
	// certain is set if no action, now or later, could make that part hold.
	certain bool
	// at is the id of the node at fault.
	at int64
}

func certain(format string, args ...any) flaw {
	return flaw{message: fmt.Sprintf(format, args...), certain: true}
}

func doubtful(format string, args ...any) flaw { return flaw{message: fmt.Sprintf(format, args...)} }

// inspection looks through one condition for flaws.
type inspection struct {
	names Names
	// items maps the variable of each loop over a list field, as in seen.hosts.exists(h, …), to that field.
	items map[string]*Field
	found []flaw
}

func (c *condition) flaws(names Names) []flaw {
	in := &inspection{names: names, items: map[string]*Field{}}
	ast.PreOrderVisit(c.tree.Expr(), ast.NewExprVisitor(in.visit))
	return in.found
}

func (in *inspection) note(node ast.Expr, f flaw) {
	if f.message != "" && !slices.ContainsFunc(in.found, func(other flaw) bool { return other.message == f.message }) {
		f.at = node.ID()
		in.found = append(in.found, f)
	}
}

// fieldAt returns the field that a node reads, or one of whose items it does, or nil.
func (in *inspection) fieldAt(node ast.Expr) *Field {
	if field, isItem := in.items[node.AsIdent()]; isItem {
		return field
	}
	return fieldNamed(node.AsIdent())
}

func (in *inspection) visit(node ast.Expr) {
	if node.Kind() == ast.ComprehensionKind {
		loop := node.AsComprehension()
		in.items[loop.IterVar()] = fieldNamed(loop.IterRange().AsIdent())
	}
	call := node.AsCall()
	args := call.Args()
	if call.IsMemberFunction() {
		args = append([]ast.Expr{call.Target()}, args...)
	}
	if len(args) != 2 {
		return
	}
	field := in.fieldAt(args[0])
	text := textOf(args[1])
	switch name := call.FunctionName(); name {
	case operators.Equals, operators.NotEquals, operators.In:
		for _, item := range append([]ast.Expr{args[1]}, args[1].AsList().Elements()...) {
			in.note(item, in.names.neverHolds(field, textOf(item)))
		}
		in.note(args[0], in.names.neverHolds(in.fieldAt(args[1]), textOf(args[0])))
	case containsFunction, matchesFunction, "contains", "startsWith", "endsWith":
		in.note(args[1], neverHasPart(field, name, text))
	case "under":
		in.note(args[1], doubtfulSite(field, text))
	case "count":
		in.note(args[0], in.names.neverCounted(textOf(args[0])))
	}
	in.note(node, in.contradiction(node))
}

func textOf(literal ast.Expr) string {
	text, _ := literal.AsLiteral().(types.String)
	return string(text)
}

// neverHolds says why a field cannot have a value, if it cannot.
func (n Names) neverHolds(field *Field, value string) flaw {
	switch {
	case field == nil || value == "":
	case field.Values != nil && !slices.Contains(field.Values, value):
		return certain("%s is never %q; %s", field.Name, clip(value, 60), suggest(value, field.Values))
	case field.format != nil && !field.format.fits(value):
		return certain("%s is never %q: it is %s.", field.Name, clip(value, 60), field.format.description)
	case field.names != "":
		return n.unknown(field, value)
	}
	return flaw{}
}

// neverHasPart is neverHolds for the functions that look for a part of the text.
func neverHasPart(field *Field, function, part string) flaw {
	if field == nil || part == "" {
		return flaw{}
	}
	if field.Values != nil && field.Type == Text {
		if !slices.ContainsFunc(field.Values, func(value string) bool { return hasPart(function, value, part) }) {
			return certain("No value of %s has %q; %s", field.Name, clip(part, 60), suggest(part, field.Values))
		}
	}
	mindsCase := function != containsFunction && function != matchesFunction
	switch {
	case function == matchesFunction:
	case field.format == hostFormat && (strings.ContainsAny(part, "/* ") || mindsCase && !isLower(part)):
		return certain("%s never has %q: it is %s.", field.Name, clip(part, 60), hostFormat.description)
	case field.format == extensionFormat && strings.Contains(part, "."):
		return certain("%s never has %q: it is %s.", field.Name, clip(part, 60), extensionFormat.description)
	case field.format == addressFormat && function == "startsWith" &&
		!strings.HasPrefix("https:", part) && !hasScheme.MatchString(part):
		return certain("%s never starts with %q: it is %s.", field.Name, clip(part, 60), addressFormat.description)
	case field.format == hostFormat && function == containsFunction && strings.Contains(strings.Trim(part, "."), "."):
		return doubtful("This also matches other hosts, such as not%s.example. "+
			"under(page.host, %q) matches only the site and its subdomains.", part, part)
	}
	return flaw{}
}

func hasPart(function, value, part string) bool {
	switch function {
	case matchesFunction:
		pattern, err := compileRegex(part)
		return err != nil || pattern.MatchString(value)
	case containsFunction:
		return strings.Contains(value, strings.ToLower(part))
	case "startsWith":
		return strings.HasPrefix(value, part)
	case "endsWith":
		return strings.HasSuffix(value, part)
	}
	return strings.Contains(value, part)
}

// doubtfulSite looks at the arguments of under().
func doubtfulSite(field *Field, written string) flaw {
	domain, err := Domain(written)
	switch {
	case field != nil && field.format == addressFormat:
		return certain("under() takes a host, and %s is a whole address. Use page.host.", field.Name)
	case err != nil || isEnding(written):
	case isBareName(domain):
		return doubtful("%q matches only a host of that very name, or one that ends in .%s. "+
			"For a site, write its domain, such as %[2]s.com.", written, domain)
	case !hasKnownEnding(domain):
		return doubtful("No public site has a domain that ends like %q. Check its spelling.", written)
	}
	return flaw{}
}

// neverCounted says why count() would always answer 0 for a name, if it would.
func (n Names) neverCounted(name string) flaw {
	what, site, atSite := strings.Cut(name, "@")
	if atSite && (!hostFormat.fits(canonicalHost(site, "")) || strings.Contains(site, "/")) {
		return certain("count() never counts %q: after @ comes a domain, such as shop.example.", clip(name, 60))
	}
	fixed := slices.Concat([]string{"submit"}, Intents, Tools)
	switch {
	case name == "" || slices.Contains(fixed, what):
		return flaw{}
	case addedTool.MatchString(what):
		return n.unknown(fieldNamed("tool.name"), what)
	}
	hint := "it takes submit, an intent or a tool's name."
	if near := nearest(what, fixed); near != "" {
		hint = "did you mean " + near + "?"
	}
	return certain("count() never counts %q; %s", clip(what, 60), hint)
}

const useOr = "For either, use || (Any of these holds)."

// contradiction finds tests joined by && that cannot hold together, and a comparison that no number passes.
func (in *inspection) contradiction(node ast.Expr) flaw {
	texts := map[string]string{}
	sites := map[string]string{}
	spans := map[string]span{}
	for _, test := range conjuncts(node) {
		function := test.AsCall().FunctionName()
		args := test.AsCall().Args()
		if len(args) != 2 {
			continue
		}
		name := args[0].AsIdent()
		text := textOf(args[1])
		if name != "" && text != "" && function == operators.Equals {
			if other := cmp.Or(texts[name], text); other != text {
				return certain("%s cannot be both %q and %q. "+useOr, name, other, text)
			}
			texts[name] = text
		}
		if domain, err := Domain(text); name != "" && function == "under" && err == nil {
			if other := cmp.Or(sites[name], domain); !under(other, domain) && !under(domain, other) {
				return certain("%s cannot be under both %s and %s. "+useOr, name, other, domain)
			}
			sites[name] = domain
		}
		bound, isNumber := args[1].AsLiteral().(types.Int)
		quantity, whole := quantityOf(args[0])
		if !isNumber || quantity == "" {
			continue
		}
		left, narrowed := spans[quantity]
		if !narrowed {
			left = whole
		}
		spans[quantity] = left.where(function, float64(bound))
		if spans[quantity].least <= spans[quantity].most {
			continue
		}
		if narrowed {
			return certain("No value of %s passes all of these tests. "+useOr, quantity)
		}
		if math.IsInf(whole.most, 1) {
			return certain("%s is never below 0.", quantity)
		}
		return certain("%s is always from %g to %g.", quantity, whole.least, whole.most)
	}
	return flaw{}
}

// conjuncts returns the tests that a node joins with &&, or else the node.
func conjuncts(node ast.Expr) (tests []ast.Expr) {
	if node.AsCall().FunctionName() != operators.LogicalAnd {
		return []ast.Expr{node}
	}
	for _, operand := range node.AsCall().Args() {
		tests = append(tests, conjuncts(operand)...)
	}
	return tests
}

// span is a range of whole numbers, with both its ends.
type span struct{ least, most float64 }

func (s span) where(operator string, bound float64) span {
	switch operator {
	case operators.Equals:
		return span{max(s.least, bound), min(s.most, bound)}
	case operators.Greater:
		s.least = max(s.least, bound+1)
	case operators.GreaterEquals:
		s.least = max(s.least, bound)
	case operators.Less:
		s.most = min(s.most, bound-1)
	case operators.LessEquals:
		s.most = min(s.most, bound)
	}
	return s
}

var timeParts = map[string]span{
	"getMinutes": {0, 59}, "getHours": {0, 23}, "getDayOfWeek": {0, 6}, "getDate": {1, 31}, "getMonth": {0, 11},
}

// quantityOf names a number field or a part of the time, and gives the values that it can have.
func quantityOf(node ast.Expr) (name string, whole span) {
	if field := fieldNamed(node.AsIdent()); field != nil && field.Type == Number {
		return field.Name, span{0, math.Inf(1)}
	}
	call := node.AsCall()
	whole, isPart := timeParts[call.FunctionName()]
	if !isPart || call.Target().AsIdent() != "now" {
		return "", span{}
	}
	zone := ""
	if len(call.Args()) == 1 {
		zone = textOf(call.Args()[0])
		if zone == "" {
			return "", span{}
		}
	}
	return "now." + call.FunctionName() + "(" + zone + ")", whole
}
