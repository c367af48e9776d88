package expr

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
)

// An expander multiplies formulas out. Its leaf gives the polynomial that
// stands for a variable, for π or for a call.
type expander struct {
	ring
	leaf func(*node) poly
	done map[*node]poly
}

func (x *expander) expand(n *node) poly {
	p, ok := x.done[n]
	if ok {
		return p
	}
	switch n.op {
	case opNumber:
		p = constantPoly(n.number)
	case opSum:
		parts := make([]poly, len(n.args))
		for i, a := range n.args {
			parts[i] = x.expand(a)
		}
		p = x.sum(parts...)
	case opNegate:
		p = x.negate(x.expand(n.args[0]))
	case opProduct:
		p = x.mul(x.expand(n.args[0]), x.expand(n.args[1]))
	case opPower:
		p = x.pow(x.expand(n.args[0]), n.k)
	default:
		p = x.leaf(n)
	}
	x.done[n] = p
	return p
}

// A normalizer writes formulas as polynomials in the variables and the
// distinct calls. Equal polynomials mean equal functions; the converse fails,
// since it knows no identity between calls.
type normalizer struct {
	expander
	point   func(variable int) *big.Rat // if set, the values of the variables
	symbols map[string]int
	calls   map[int]*node // one node for each symbol that is not a variable
}

func newNormalizer(point func(variable int) *big.Rat) *normalizer {
	z := &normalizer{point: point, symbols: map[string]int{}, calls: map[int]*node{}}
	z.expander = expander{leaf: z.symbol, done: map[*node]poly{}}
	return z
}

func (z *normalizer) symbol(n *node) poly {
	key := "pi"
	switch {
	case n.op == opVariable && z.point != nil:
		return constantPoly(z.point(n.k))
	case n.op == opVariable:
		return symbolPoly(n.k)
	case n.op == opCall:
		if value := z.exactValue(n.fn, z.expand(n.args[0])); value != nil {
			return constantPoly(value)
		}
		// A call on x − x + 1 is not a constant to the chain, so it cannot share a symbol with one on 1.
		key = fmt.Sprint(n.fn.name, n.constant, z.key(n.args[0]))
	}
	symbol, ok := z.symbols[key]
	if !ok {
		symbol = firstFunction + len(z.symbols)
		if n.constant {
			symbol = -1 - len(z.symbols)
		}
		z.symbols[key], z.calls[symbol] = symbol, n
	}
	return symbolPoly(symbol)
}

// exactValue returns fn(arg) if that is known to be rational, and otherwise nil.
func (z *normalizer) exactValue(fn *function, arg poly) *big.Rat {
	if r, ok := arg.rational(); ok {
		return fn.exact(r)
	}
	pi, known := z.symbols["pi"]
	if fn.atPi != nil && known && len(arg.terms) == 1 && slices.Equal(arg.terms[0].factors, []factor{{pi, 1}}) {
		return fn.atPi(arg.terms[0].coeff)
	}
	return nil
}

// key is equal for two nodes only if they are the same function.
func (z *normalizer) key(n *node) string {
	if p := z.expand(n); !p.opaque && z.afford(p.size()) {
		return p.key()
	}
	return fmt.Sprintf("#%p", n)
}

// variables lists those that remain in n after cancellation.
func (z *normalizer) variables(n *node) []int {
	found, seen := map[int]bool{}, map[*node]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if seen[n] {
			return
		}
		seen[n] = true
		p := z.expand(n)
		if p.opaque {
			for _, a := range n.args {
				visit(a)
			}
		}
		for _, symbol := range p.symbols() {
			if symbol >= firstFunction {
				visit(z.calls[symbol].args[0])
			} else if symbol >= 0 {
				found[symbol] = true
			}
		}
	}
	visit(n)
	return slices.Sorted(maps.Keys(found))
}
