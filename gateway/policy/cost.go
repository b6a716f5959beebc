package policy

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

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
			if kind := operand.Kind(); kind != ast.UnspecifiedExprKind && kind != ast.LiteralKind && kind != ast.ListKind {
				p.metered[operand.ID()] = name != operators.Add && name != operators.Conditional && name != operators.Index && name != "size"
			}
		}
	}))
}

func withCost(operand step, whole bool) step {
	return func(frame *interpreter.ExecutionFrame) ref.Val {
		value, s := operand(frame), scopeOf(frame)
		s.cost++
		if text, isText := value.(types.String); isText {
			s.cost += len(text) / 100
		} else if list, isList := value.(traits.Lister); isList && whole {
			s.cost += int(list.Size().(types.Int))
		}
		if s.cost > costLimit {
			// This is how CEL ends an evaluation: Eval returns it as its error.
			panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded, Message: "the rule exceeded its cost limit"})
		}
		return value
	}
}
