package expr

import "slices"

// Radical returns a formula with the same zeros, in which no factor is written
// twice or as a power. Where e only touches zero as a square, it crosses.
func (e *Expr) Radical() *Expr {
	var factors []*node
	seen, repeated := map[*node]bool{}, false
	for stack := []*node{e.root}; len(stack) > 0; {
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
	if !repeated {
		return e
	}
	g := newGraph()
	root := g.integer(1)
	for _, factor := range slices.Backward(factors) {
		root = g.product(root, factor)
	}
	r := *e
	r.root = root
	r.compile()
	return &r
}
