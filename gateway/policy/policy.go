// Package policy decides whether an action may happen. A Document holds rules in CEL. Compiled, it is a Policy,
// which judges the Facts of one effect. Service holds the policy in force and its versions. The rest is for people
// who write rules: presets, the builder, advice, example cases and a replay over the audit log.
package policy

import (
	"context"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/interpreter"
)

// The verdicts, which also name the lists of a document.
const (
	Allow = "allow"
	Deny  = "deny"
	Ask   = "ask"
)

// The sources of a decision besides the three lists.
const (
	ByDefault = "default" // no allow rule matched
	ByDecider = "decider"
)

// Decision is a policy's answer about one effect.
type Decision struct {
	Verdict string
	Mode    string
	// Source is the list whose rule decided, ByDefault or ByDecider.
	Source string
	// Rule is the deciding rule's expression; Name, Message and Approver are that rule's too.
	Rule     string
	Name     string
	Message  string
	Approver string
	// Asks are all the ask rules that match, so that an approval under one cannot stand for another.
	Asks []Rule
	// CarriedOut says that the action goes ahead now: it is allowed, or a dry run lifts the verdict.
	CarriedOut bool
	// Err is set when the refusal is because a rule or the decider failed.
	Err error
}

// Label is how the audit log refers to the deciding rule. It is empty if no rule decided.
func (d Decision) Label() string { return Rule{Name: d.Name, When: d.Rule}.Label() }

// Policy is a compiled document. It never changes, and the zero Policy permits nothing.
type Policy struct {
	doc              Document
	deny, allow, ask []compiled
	conditions       map[string]*condition
	usesCount        bool

	version int64
	origin  string
	broken  error
	decider *Decider
}

// Document returns the rules as they were written. The caller must not change its lists in place.
func (p *Policy) Document() Document { return p.doc }

// Version numbers the saved policies from 1. It is 0 until one is saved.
func (p *Policy) Version() int64 { return p.version }

// Origin is Saved, FromEnvironment or Shipped.
func (p *Policy) Origin() string { return p.origin }

// Broken says why the saved policy could not be read, in which case nothing is permitted.
func (p *Policy) Broken() error { return p.broken }

// DryRun reports whether refusals by rules are only recorded.
func (p *Policy) DryRun() bool { return p.doc.Mode == DryRun && p.broken == nil }

// WithoutDecider returns the policy without its outside decider, for judging again what that has agreed to.
func (p *Policy) WithoutDecider() *Policy {
	alone := *p
	alone.decider = nil
	return &alone
}

// Decide judges one effect by the rules and then, if it could go ahead, by the outside decider.
func (p *Policy) Decide(ctx context.Context, facts *Facts) Decision {
	d := p.byRules(&scope{facts: facts})
	d.Mode = Enforce
	d.CarriedOut = d.Verdict == Allow
	if p.DryRun() {
		d.Mode = DryRun
		d.CarriedOut = true
	}
	if p.decider != nil && (d.CarriedOut || d.Verdict == Ask) {
		if agrees, message, err := p.decider.ask(ctx, facts); !agrees {
			return Decision{Verdict: Deny, Mode: d.Mode, Source: ByDecider, Message: message, Err: err}
		}
	}
	return d
}

// requestFields begin the names of the fields in which a request differs from the gesture or page behind it.
var requestFields = []string{"request.", "form.", "consequences", "data."}

// Reads reports whether one of the policy's rules reads a field whose name begins with prefix.
func (p *Policy) Reads(rule Rule, prefix string) bool {
	condition := p.conditions[rule.When]
	return condition != nil && condition.readsAny(prefix)
}

func (p *Policy) byRules(s *scope) Decision {
	frame := &interpreter.ExecutionFrame{Activation: s}
	for i := range p.deny {
		if matched, err := p.deny[i].holds(frame); matched || err != nil {
			return p.deny[i].decides(Deny, Deny, err)
		}
	}
	var permit *compiled
	for i := 0; i < len(p.allow) && permit == nil; i++ {
		if matched, _ := p.allow[i].holds(frame); matched {
			permit = &p.allow[i]
		}
	}
	if permit == nil {
		return Decision{Verdict: Deny, Source: ByDefault, Err: p.broken}
	}
	// Every ask rule is evaluated, so that their order decides nothing: a failure
	// refuses, and one that wants an administrator outranks one that does not.
	var foremost *compiled
	var asks []Rule
	for i := range p.ask {
		rule := &p.ask[i]
		// A rule that reads nothing of a request has had its say, at the gesture or when the page was opened.
		if s.facts.Request.Method != "" && !rule.readsAny(requestFields...) {
			continue
		}
		matched, err := rule.holds(frame)
		if err != nil {
			return rule.decides(Deny, Ask, err)
		}
		if !matched {
			continue
		}
		asks = append(asks, rule.Rule)
		if foremost == nil || foremost.Approver == "" && rule.Approver != "" {
			foremost = rule
		}
	}
	if foremost == nil {
		return permit.decides(Allow, Allow, nil)
	}
	d := foremost.decides(Ask, Ask, nil)
	d.Asks = asks
	return d
}

func (c *condition) holds(frame *interpreter.ExecutionFrame) (bool, error) {
	s := frame.Activation.(*scope)
	s.cost = 0
	value, _, err := c.program.Eval(frame)
	s.undecided = s.undecided || types.IsUnknown(value)
	return value == types.True, err
}

func (c *compiled) decides(verdict, source string, err error) Decision {
	d := Decision{
		Verdict: verdict, Source: source, Rule: c.When, Name: c.Name, Message: c.Message, Approver: c.Approver,
	}
	if err != nil {
		d.Message = "The rule could not be evaluated for this action, which counts as a refusal."
		d.Approver = ""
		d.Err = err
	}
	return d
}

// IsVolatile reports whether a rule reads a fact that changes by itself: the time, a count, or what a
// thread has seen. What such a policy has permitted may be refused a moment later.
func (p *Policy) IsVolatile() bool {
	for _, condition := range p.conditions {
		if condition.readsAny("now", "count", "seen") {
			return true
		}
	}
	return false
}
