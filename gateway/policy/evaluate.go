package policy

import (
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// plan says which nodes of an expression run as code of ours, by their ids.
type plan struct {
	calls   map[int64]binary
	tests   map[int64]types.Bool // what each test gives when it reads a missing argument
	metered map[int64]bool       // true for an operand that is read whole even if it is a list
}

// bind prepares the node if it calls one of our functions. An error comes with the argument at fault.
func (p plan) bind(node ast.Expr) (ast.Expr, error) {
	prepare := functionNamed(node.AsCall())
	if prepare == nil {
		return nil, nil
	}
	args := node.AsCall().Args()
	last := args[len(args)-1]
	if last.Kind() == ast.LiteralKind {
		body, err := prepare(last.AsLiteral())
		p.calls[node.ID()] = body
		return last, err
	}
	p.calls[node.ID()] = func(s *scope, a, b ref.Val) ref.Val {
		body, err := prepare(b)
		if err != nil {
			return types.WrapErr(err)
		}
		return body(s, a, b)
	}
	return nil, nil
}

// allowMissingArguments makes a test of an argument that the call lacks false, and true
// for !=, as with any empty field. Otherwise a rule about one tool would fail for all others.
func (p plan) allowMissingArguments(tree *ast.AST) {
	forgive := func(test ast.Expr) {
		if !isLogical(test) && test.Kind() != ast.LiteralKind && test.Kind() != ast.IdentKind {
			p.tests[test.ID()] = test.AsCall().FunctionName() == operators.NotEquals
		}
	}
	forgive(tree.Expr())
	ast.PreOrderVisit(tree.Expr(), ast.NewExprVisitor(func(node ast.Expr) {
		if isLogical(node) {
			for _, operand := range node.AsCall().Args() {
				forgive(operand)
			}
		} else if node.AsCall().FunctionName() == operators.Conditional {
			forgive(node.AsCall().Args()[0])
		}
	}))
}

func isLogical(node ast.Expr) bool {
	name := node.AsCall().FunctionName()
	return name == operators.LogicalAnd || name == operators.LogicalOr || name == operators.LogicalNot
}

// step evaluates a node.
type step func(*interpreter.ExecutionFrame) ref.Val

func (p plan) decorate(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	run, changed := step(node.Exec), false
	if call, isCall := node.(interpreter.InterpretableCall); isCall && p.calls[node.ID()] != nil {
		run = callStep(p.calls[node.ID()], call.Args()[0], call.Args()[1])
		changed = true
	}
	if missing, isTest := p.tests[node.ID()]; isTest {
		run = withDefault(run, missing)
		changed = true
	}
	if whole, isMetered := p.metered[node.ID()]; isMetered {
		run = withCost(run, whole)
		changed = true
	}
	if !changed {
		return node, nil
	}
	// The planner insists that an attribute stays one.
	if attribute, ok := node.(interpreter.InterpretableAttribute); ok {
		return &attributeNode{run, attributeParts{attribute}}, nil
	}
	return &plainNode{run, node.ID()}, nil
}

func callStep(body binary, first, second interpreter.InterpretableV2) step {
	return func(frame *interpreter.ExecutionFrame) ref.Val {
		a := first.Exec(frame)
		b := second.Exec(frame)
		if types.IsUnknownOrError(a) {
			return a
		}
		if types.IsUnknownOrError(b) {
			return b
		}
		return body(scopeOf(frame), a, b)
	}
}

func withDefault(test step, missing types.Bool) step {
	return func(frame *interpreter.ExecutionFrame) ref.Val {
		value := test(frame)
		if err, failed := value.(*types.Err); failed && strings.HasPrefix(err.Error(), "no such key") {
			return missing
		}
		return value
	}
}

func (s step) Exec(frame *interpreter.ExecutionFrame) ref.Val { return s(frame) }
func (s step) Eval(vars interpreter.Activation) ref.Val       { return s(interpreter.AsFrame(vars)) }

type plainNode struct {
	step
	id int64
}

func (n *plainNode) ID() int64 { return n.id }

// attributeNode takes Exec and Eval from its step, which is embedded less deeply than the attribute.
type attributeNode struct {
	step
	attributeParts
}

type attributeParts struct {
	interpreter.InterpretableAttribute
}

// costLimit bounds what a rule's loops may read: an operand costs 1, and 1 more for each 100 bytes
// of text or each item of a list that is searched. Outside loops a rule is bounded by its length.
// CEL's own cost tracker is not used because its time grows with the square of a loop's length.
const costLimit = 1_000_000

// meter charges for the operands of every call in a loop's body.
func (p plan) meter(body ast.Expr) {
	ast.PreOrderVisit(body, ast.NewExprVisitor(func(node ast.Expr) {
		call := node.AsCall()
		name := call.FunctionName()
		for _, operand := range append([]ast.Expr{call.Target()}, call.Args()...) {
			// Literals stay as they are, for CEL to fold.
			kind := operand.Kind()
			if kind != ast.UnspecifiedExprKind && kind != ast.LiteralKind && kind != ast.ListKind {
				p.metered[operand.ID()] = name != operators.Add &&
					name != operators.Conditional && name != operators.Index && name != "size"
			}
		}
	}))
}

func withCost(operand step, whole bool) step {
	return func(frame *interpreter.ExecutionFrame) ref.Val {
		value := operand(frame)
		s := scopeOf(frame)
		s.cost++
		if text, isText := value.(types.String); isText {
			s.cost += len(text) / 100
		} else if list, isList := value.(traits.Lister); isList && whole {
			s.cost += int(list.Size().(types.Int))
		}
		if s.cost > costLimit {
			// This is how CEL ends an evaluation: Eval returns it as its error.
			panic(interpreter.EvalCancelledError{
				Cause: interpreter.CostLimitExceeded, Message: "the rule exceeded its cost limit",
			})
		}
		return value
	}
}
