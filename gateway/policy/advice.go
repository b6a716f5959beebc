package policy

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"openbot/gateway/base/toolname"
)

// Checker finds what is wrong with rules, wherever they were typed.
type Checker struct {
	// Compiled, if set, spares the work for the expressions that it has.
	Compiled *Policy
	// Accepted, if set, has rules that may stay although they can never match, such as those in force.
	Accepted *Policy
	Names    Names
}

// Checker returns the checker for changes to the policy in force.
func (s *Service) Checker(ctx context.Context) (Checker, error) {
	names, err := s.Names(ctx)
	return Checker{Compiled: s.Current(), Accepted: s.Current(), Names: names}, err
}

// Check returns what keeps a rule from being saved in the list: it does not compile, or a part of it can never match.
// Otherwise it returns any advice on a rule that is unlikely to do what was meant.
func (c Checker) Check(list string, rule Rule) (mistake *RuleError, advice []string) {
	cond, mistake := cmp.Or(c.Compiled, new(Policy)).check(list, rule)
	if mistake != nil {
		return mistake, nil
	}
	accepted := c.Accepted != nil && c.Accepted.conditions[rule.When] != nil
	for _, flaw := range cond.flaws(c.Names) {
		if flaw.certain && !accepted {
			where := cond.tree.SourceInfo().GetStartLocation(flaw.at)
			return &RuleError{Line: max(where.Line(), 0), Column: where.Column() + 1, Message: flaw.message}, nil
		}
		advice = append(advice, flaw.message)
	}
	return nil, advice
}

// Review checks every rule of a policy. It returns the warnings and the advice, and the first mistake as an error.
func (c Checker) Review(p *Policy) (notes []string, err error) {
	c.Compiled = p
	notes = p.Warnings()
	for _, list := range Lists {
		for n, rule := range *p.doc.List(list) {
			mistake, advice := c.Check(list, rule)
			if mistake != nil && err == nil {
				err = invalidRule(list, n, rule, mistake)
			}
			for _, note := range advice {
				notes = append(notes, fmt.Sprintf("In “%s”: %s", clip(rule.Label(), 60), note))
			}
		}
	}
	return notes, err
}

// Advice returns the warnings and the advice on the policy in force.
func (s *Service) Advice(ctx context.Context) ([]string, error) {
	checker, err := s.Checker(ctx)
	if err != nil || checker.Accepted.broken != nil {
		return nil, err
	}
	return checker.Review(checker.Accepted)
}

// Warnings says where the rules as a whole do less, or more, than they seem to.
func (p *Policy) Warnings() (warnings []string) {
	if len(p.allow) == 0 {
		return []string{"There is no allow rule, so every action is refused."}
	}
	aboutFiles := p.nameRules(func(rule compiled) bool {
		return rule.readsAny("file.") || fileIntent.MatchString(rule.When)
	})
	if aboutFiles != "" && p.mayRunCommands() {
		warnings = append(warnings,
			"A command can sidestep "+aboutFiles+": rules about files do not see what the shell reads or writes. "+
				"To close that way, add the preset “No shell” or ask before commands.")
	}
	return warnings
}

var fileIntent = regexp.MustCompile(`(read|write)_file|list_files`)

// nameRules names the first few rules that pass the test, or returns "" if none does.
func (p *Policy) nameRules(test func(compiled) bool) string {
	var names []string
	for _, rule := range slices.Concat(p.deny, p.allow, p.ask) {
		if test(rule) {
			names = append(names, "“"+clip(rule.Label(), 60)+"”")
		}
	}
	if more := len(names) - 3; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:3], ", "), more)
	}
	return strings.Join(names, ", ")
}

// readsAny reports whether the condition names a field with one of the prefixes.
func (c *condition) readsAny(prefixes ...string) bool {
	return slices.ContainsFunc(c.reads, func(field string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(field, prefix) })
	})
}

// mayRunCommands reports whether the rules may allow a command. It tries an ordinary one at each hour of the day,
// and assumes that an allow rule about particular commands or callers admits some.
func (p *Policy) mayRunCommands() bool {
	selective := slices.ContainsFunc(p.allow, func(rule compiled) bool {
		onlyAboutCaller := rule.readsAny("bot.", "actor.") &&
			!rule.readsAny("intent", "tool.", "page.", "file.", "mcp.")
		return onlyAboutCaller || rule.readsAny("command", "shell.")
	})
	for hour := range 24 {
		d := p.byRules(&scope{facts: &Facts{
			Tool: string(toolname.RunCommand), Intent: "run_command",
			Command: "cat notes.txt", Actor: Actor{Role: "user"},
			Initiator: Initiator{Kind: "person"},
			Now:       time.Date(2025, 1, 1, hour, 0, 0, 0, time.UTC), Count: fixedCounts(nil),
		}})
		if d.Verdict == Allow || d.Source == ByDefault && selective {
			return true
		}
	}
	return false
}

// ReadsConsequences reports whether any rule goes by what an action would do.
func (p *Policy) ReadsConsequences() bool {
	return p.nameRules(func(rule compiled) bool { return rule.readsAny("consequences") }) != ""
}
