package expr

import "slices"

// factors lists the distinct factors of n as it is written, and reports whether
// one is written twice or as a power.
func (n *node) factors() (factors []*node, repeated bool) {
	seen := map[*node]bool{}
	for stack := []*node{n}; len(stack) > 0; {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case n.op == opPower || seen[n]:
			repeated = true
		case n.op != opProduct && n.op != opNegate:
			factors = append(factors, n)
		}
		if !seen[n] && (n.op == opPower || n.op == opProduct || n.op == opNegate) {
			stack = append(stack, n.args...)
		}
		seen[n] = true
	}
	slices.Reverse(factors)
	return factors, repeated
}

// Radical returns a formula with the same zeros, in which no factor is written
// twice or as a power. Where e only touches zero as a square, it crosses.
func (e *Expr) Radical() *Expr {
	factors, repeated := e.root.factors()
	if !repeated {
		return e
	}
	g := newGraph()
	root := g.integer(1)
	for _, factor := range factors {
		root = g.product(root, factor)
	}
	return e.withRoot(root)
}

// Factors returns formulas whose zero sets together make up that of e: its distinct
// factors as it is written, without the constants, and with differences of squares split.
func (e *Expr) Factors() (all []*Expr) {
	if e.zero {
		return []*Expr{e}
	}
	factors, _ := e.root.factors()
	for _, factor := range factors {
		if factor.constant && factor.span.signed() {
			continue
		}
		for _, part := range splitSquare(factor) {
			all = append(all, e.withRoot(part))
		}
	}
	return all
}

// withRoot returns a formula that keeps what is known of the zeros and variables of e.
func (e *Expr) withRoot(root *node) *Expr {
	r := *e
	r.root = root
	r.compile()
	return &r
}
