package policy

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"

	"openbot/gateway/base/fault"
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := append(functionDeclarations(),
		ext.Strings(), cel.CrossTypeNumericComparisons(true), cel.EagerlyValidateDeclarations(true),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()))
	for _, field := range Fields {
		options = append(options, cel.Variable(field.Name, celTypes[field.Type]))
	}
	return cel.NewEnv(options...)
})

// RuleError is why a rule cannot be saved. Line and Column count from 1, and are 0 when no one place is at fault.
type RuleError struct {
	Line, Column int
	Message      string
}

func (m *RuleError) Error() string {
	switch {
	case m.Line > 1:
		return fmt.Sprintf("line %d, column %d: %s", m.Line, m.Column, m.Message)
	case m.Line == 1:
		return fmt.Sprintf("column %d: %s", m.Column, m.Message)
	}
	return m.Message
}

// condition is a compiled expression.
type condition struct {
	program cel.Program
	tree    *ast.AST
	reads   []string // the fields that it names, and "count"
}

// compiled is a rule that is ready to judge.
type compiled struct {
	Rule
	*condition
}

// Compile checks a document and prepares it to decide. The error names the first rule at fault.
func Compile(doc Document) (*Policy, error) { return new(Policy).Recompile(doc) }

// Recompile is Compile, but reuses the expressions that p has compiled.
func (p *Policy) Recompile(doc Document) (*Policy, error) {
	if doc.Mode != Enforce && doc.Mode != DryRun {
		return nil, fault.New(fault.Invalid, "The policy's mode must be %q or %q, not %q.", Enforce, DryRun, doc.Mode)
	}
	if n := len(doc.Deny) + len(doc.Allow) + len(doc.Ask); n > MaxRules {
		return nil, fault.New(fault.Invalid, "The policy has %d rules; the limit is %d.", n, MaxRules)
	}
	next := &Policy{doc: doc, conditions: map[string]*condition{}}
	for i, list := range []*[]compiled{&next.deny, &next.allow, &next.ask} {
		for n, rule := range *doc.List(Lists[i]) {
			cond, mistake := p.check(Lists[i], rule)
			if mistake != nil {
				return nil, invalidRule(Lists[i], n, rule, mistake)
			}
			*list = append(*list, compiled{rule, cond})
			next.conditions[rule.When] = cond
			next.usesCount = next.usesCount || slices.Contains(cond.reads, "count")
		}
	}
	return next, nil
}

func invalidRule(list string, index int, rule Rule, mistake *RuleError) error {
	const format = "The policy's %s rule %d (%s) cannot be used: %v"
	return fault.New(fault.Invalid, format, list, index+1, clip(rule.Label(), 60), mistake)
}

func (p *Policy) check(list string, rule Rule) (*condition, *RuleError) {
	var problem string
	switch all := rule.Name + rule.When + rule.Message; {
	case strings.TrimSpace(rule.When) == "":
		problem = `The rule has no condition ("when").`
	case len(rule.When) > MaxRuleBytes:
		problem = fmt.Sprintf("The condition is longer than %d KB.", MaxRuleBytes>>10)
	case utf8.RuneCountInString(rule.Name) > maxName:
		problem = fmt.Sprintf("The name is longer than %d characters.", maxName)
	case utf8.RuneCountInString(rule.Message) > maxMessage:
		problem = fmt.Sprintf("The message is longer than %d characters.", maxMessage)
	case strings.ContainsRune(all, 0) || !utf8.ValidString(all):
		problem = "The rule holds a character that is not text."
	case rule.Approver != "" && list != Ask:
		problem = "Only an ask rule has an approver."
	case rule.EveryTime && list != Ask:
		problem = "Only an ask rule can ask every time."
	case rule.Approver != "" && rule.Approver != "admin":
		problem = `The approver must be "admin", or left out for the person whom the coworker works for.`
	}
	if problem != "" {
		return nil, &RuleError{Message: problem}
	}
	cond := p.conditions[rule.When]
	if cond == nil {
		var mistake *RuleError
		if cond, mistake = compile(rule.When); mistake != nil {
			return nil, mistake
		}
	}
	if list != Ask && slices.Contains(cond.reads, reviewerDoubts) {
		return nil, &RuleError{
			Message: "Only an ask rule can read reviewer.doubts: a model neither permits nor refuses.",
		}
	}
	return cond, nil
}

func compile(source string) (*condition, *RuleError) {
	env, err := environment()
	if err != nil {
		return nil, &RuleError{Message: err.Error()}
	}
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		return nil, explain(source, issues.Errors()[0])
	}
	if kind := checked.OutputType(); !kind.IsExactType(types.BoolType) {
		const message = `A rule must be true or false, but this gives %s. ` +
			`Compare it with something, as in page.host == "shop.example".`
		return nil, &RuleError{Message: fmt.Sprintf(message, typeName(kind.String()))}
	}
	cond := &condition{tree: checked.NativeRep()}
	plan := plan{calls: map[int64]binary{}, tests: map[int64]types.Bool{}, metered: map[int64]bool{}}
	for _, node := range ast.MatchDescendants(ast.NavigateAST(cond.tree), ast.AllMatcher()) {
		switch node.Kind() {
		case ast.IdentKind:
			if _, known := fieldIndex[node.AsIdent()]; known {
				cond.reads = append(cond.reads, node.AsIdent())
			}
		case ast.ComprehensionKind:
			plan.meter(node.AsComprehension().LoopStep())
		case ast.CallKind:
			if node.AsCall().FunctionName() == "count" {
				cond.reads = append(cond.reads, "count")
			}
			if at, err := plan.bind(node); err != nil {
				where := cond.tree.SourceInfo().GetStartLocation(at.ID())
				return nil, &RuleError{Line: where.Line(), Column: where.Column() + 1, Message: err.Error()}
			}
		}
	}
	if slices.Contains(cond.reads, "args") {
		plan.allowMissingArguments(cond.tree)
	}
	cond.program, err = env.Program(checked, cel.EvalOptions(cel.OptOptimize), cel.CustomDecoratorV2(plan.decorate))
	if err != nil {
		return nil, &RuleError{Message: err.Error()}
	}
	return cond, nil
}

// clip shortens text to a number of characters.
func clip(text string, most int) string {
	for i := range text {
		most--
		if most < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
