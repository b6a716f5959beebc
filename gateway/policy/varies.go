package policy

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
