package policy

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
)

// scopeName resolves to the scope itself. No rule can spell it.
const scopeName = "@scope"

// scope binds the fields for one decision. Whatever it works out, all rules share.
type scope struct {
	facts  *Facts
	values [len(fields)]ref.Val // by index in Fields
	counts map[tally]ref.Val
	cost   int // of the rule that is running

	// undecided is set when a rule needed a value that is unknown, as arguments are in a replay.
	undecided bool

	lowered, named memo
}

type tally struct {
	name   string
	window time.Duration
}

func scopeOf(frame *interpreter.ExecutionFrame) *scope {
	s, _ := frame.ResolveName(scopeName)
	return s.(*scope)
}

func (s *scope) Parent() interpreter.Activation { return nil }

func (s *scope) ResolveName(name string) (any, bool) {
	if name == scopeName {
		return s, true
	}
	i, known := fieldIndex[name]
	if !known {
		return nil, false
	}
	if s.values[i] == nil {
		s.values[i] = Fields[i].value(s.facts)
	}
	return s.values[i], true
}

var errNoCounts = errors.New("count() is not available here")

func (s *scope) count(name string, window time.Duration) ref.Val {
	key := tally{name, window}
	if known := s.counts[key]; known != nil {
		return known
	}
	if s.facts.Count == nil {
		return types.WrapErr(errNoCounts)
	}
	if what, host, atHost := strings.Cut(name, "@"); atHost {
		name = what + "@" + canonicalHost(host, "")
	}
	if s.counts == nil {
		s.counts = map[tally]ref.Val{}
	}
	if n, err := s.facts.Count(name, window); err != nil {
		s.counts[key] = types.WrapErr(err)
	} else if slices.Contains(s.facts.Counted, name) {
		s.counts[key] = types.Int(max(n-1, 0))
	} else {
		s.counts[key] = types.Int(n)
	}
	return s.counts[key]
}

func (s *scope) lower(text string) string { return s.lowered.of(text, strings.ToLower) }

func (s *scope) hostname(host string) string { return s.named.of(host, hostname) }

// memo remembers the last few results of a function that maps "" to "".
type memo struct {
	in, out [4]string
	next    int
}

func (m *memo) of(text string, f func(string) string) string {
	for i := range m.in {
		if m.in[i] == text {
			return m.out[i]
		}
	}
	m.next = (m.next + 1) % len(m.in)
	m.in[m.next] = text
	m.out[m.next] = f(text)
	return m.out[m.next]
}
