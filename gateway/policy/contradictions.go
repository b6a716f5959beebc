package policy

import (
	"cmp"
	"math"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

const useOr = "For either, use || (Any of these holds)."

// contradiction finds tests joined by && that cannot hold together, and a comparison that no number passes.
func (in *inspection) contradiction(node ast.Expr) flaw {
	texts, sites, spans := map[string]string{}, map[string]string{}, map[string]span{}
	for _, test := range conjuncts(node) {
		function, args := test.AsCall().FunctionName(), test.AsCall().Args()
		if len(args) != 2 {
			continue
		}
		name, text := args[0].AsIdent(), textOf(args[1])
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
		if zone = textOf(call.Args()[0]); zone == "" {
			return "", span{}
		}
	}
	return "now." + call.FunctionName() + "(" + zone + ")", whole
}
