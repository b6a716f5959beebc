package policy

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	"github.com/google/cel-go/parser"

	"openbot/db"
	"openbot/gateway/base/fault"
)

// Truth is how a condition came out.
type Truth string

// The truths. A condition is Unknown if it needs what an audit row does not keep.
const (
	True    Truth = "true"
	False   Truth = "false"
	Unknown Truth = "not recorded"
	Failed  Truth = "failed"
)

// maxExplained bounds the rules whose conditions are shown one by one.
const maxExplained = 50

// Part is a condition with its value. One that joins or negates others has those as its Parts.
type Part struct {
	// Text is the condition, or "all of", "any of" or "not".
	Text  string
	Truth Truth
	// Values are those of the fields that it reads, such as `page.host is "shop.example"`.
	Values []string
	Parts  []Part
}

// Reason is how one rule came out.
type Reason struct {
	List string
	Rule
	Part
}

// Why is how a policy's rules came out on one effect, those that did not plainly miss first.
type Why struct {
	Facts   Facts
	Reasons []Reason
	// LeftOut is the number of further rules.
	LeftOut int
}

// Why evaluates each rule and each of its conditions. The rule with the label first, if there is one, comes first.
func (p *Policy) Why(facts *Facts, first string) Why { return p.why(&scope{facts: facts}, first) }

func (p *Policy) why(s *scope, first string) Why {
	var all []Reason
	for _, list := range []string{Deny, Ask, Allow} {
		for _, rule := range *p.doc.List(list) {
			all = append(all, Reason{List: list, Rule: rule, Part: Part{Truth: p.conditions[rule.When].truth(s)}})
		}
	}
	rank := func(r Reason) int {
		if r.Label() == first {
			return -1
		}
		return slices.Index([]Truth{Failed, True, Unknown, False}, r.Truth)
	}
	slices.SortStableFunc(all, func(a, b Reason) int { return rank(a) - rank(b) })
	why := Why{Facts: *s.facts, Reasons: all[:min(len(all), maxExplained)]}
	why.LeftOut = len(all) - len(why.Reasons)
	for i, reason := range why.Reasons {
		if tree := parse(reason.When); tree != nil {
			why.Reasons[i].Part = partOf(tree, tree.Expr(), s)
			why.Reasons[i].Truth = reason.Truth
		}
	}
	return why
}

func (c *condition) truth(s *scope) Truth {
	s.cost = 0
	value, _, err := c.program.Eval(&interpreter.ExecutionFrame{Activation: s})
	switch {
	case types.IsUnknown(value), err != nil && s.facts.Count == nil && slices.Contains(c.reads, "count"):
		return Unknown
	case err != nil:
		return Failed
	case value == types.True:
		return True
	}
	return False
}

// parse returns a tree that can be written out again, macros included.
func parse(source string) *ast.AST {
	env, err := environment()
	if err == nil {
		env, err = env.Extend(cel.EnableMacroCallTracking())
	}
	if err != nil {
		return nil
	}
	tree, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil
	}
	return tree.NativeRep()
}

var joinWords = map[string]string{
	operators.LogicalAnd: "all of", operators.LogicalOr: "any of", operators.LogicalNot: "not",
}

func partOf(tree *ast.AST, node ast.Expr, s *scope) Part {
	text, _ := parser.Unparse(node, tree.SourceInfo(), parser.WrapOnOperators())
	part := Part{Text: text, Truth: Failed}
	cond, mistake := compile(text)
	if mistake != nil {
		return part
	}
	part.Truth = cond.truth(s)
	if isLogical(node) {
		part.Text = joinWords[node.AsCall().FunctionName()]
		for _, operand := range operandsOf(node) {
			part.Parts = append(part.Parts, partOf(tree, operand, s))
		}
		return part
	}
	for _, name := range Union(nil, cond.reads) {
		if value, isField := s.ResolveName(name); isField && !types.IsUnknown(value.(ref.Val)) {
			part.Values = append(part.Values, name+" is "+clip(types.Format(value.(ref.Val)), 300))
		}
	}
	return part
}

// operandsOf takes a && b && c as three operands.
func operandsOf(node ast.Expr) (operands []ast.Expr) {
	operator := node.AsCall().FunctionName()
	for _, operand := range node.AsCall().Args() {
		if operator != operators.LogicalNot && operand.AsCall().FunctionName() == operator {
			operands = append(operands, operandsOf(operand)...)
		} else {
			operands = append(operands, operand)
		}
	}
	return operands
}

// WhyRow explains each effect of a decision in the audit log, by the rules that were in force then.
// Given the label of a rule, it goes by the present rules, and puts that one first.
func (s *Service) WhyRow(ctx context.Context, id int64, rule string) ([]Why, error) {
	row, err := s.audit.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	var was recorded
	if json.Unmarshal(row.Payload, &was) != nil || row.Verdict == "" {
		return nil, fault.New(fault.NotFound, "That row is not a decision, or its content has been erased.")
	}
	rules := s.Current()
	if rule == "" {
		if rules, err = s.inForceAt(ctx, id); err != nil {
			return nil, err
		}
		rule = row.Rule
	}
	if rules.broken != nil {
		return nil, fault.New(fault.Conflict, "The policy cannot be read, so nothing is permitted.")
	}
	var all []Why
	for _, facts := range slices.Concat(was.Facts, was.Judged) {
		all = append(all, rules.why(replayScope(&facts), rule))
	}
	return all, nil
}

func (s *Service) inForceAt(ctx context.Context, id int64) (*Policy, error) {
	history, err := s.store.PolicyHistory(ctx, db.PolicyHistoryParams{Before: id, Most: 1})
	if err != nil {
		return nil, fmt.Errorf("finding the rules of the time: %w", err)
	}
	if len(history) == 0 || history[0].Rules == "" {
		return nil, fault.New(fault.NotFound, "The rules of that time are no longer recorded.")
	}
	doc := recordedRules([]byte(history[0].Rules))
	doc.Mode = Enforce
	return s.Current().Recompile(doc)
}
