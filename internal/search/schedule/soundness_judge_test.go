package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// Floating point only suggests points here. Every verdict on a class or a distance
// is reached in 320 bits, by code that the product does not use.

// goal states the target afresh, for a centre of that class. A drift's offsets are only close.
func (t *trap) goal(class int) (goal question.Goal) {
	switch target := t.options.Target.(type) {
	case question.Goal:
		return target
	case question.Drift:
		for _, k := range target.Outputs {
			score := t.scores(t.x)[k]
			goal = append(goal,
				question.Clause{{Plus: graph.None, Minus: k, Offset: interval.Point(score + target.Delta)}},
				question.Clause{{Plus: k, Minus: graph.None, Offset: interval.Point(target.Delta - score)}})
		}
		return goal
	}
	for rival := range t.net.Classes() {
		var clause question.Clause
		for home := range t.net.Classes() {
			if t.to == nil && home == class && rival != class || slices.Contains(t.to, rival) && !slices.Contains(t.to, home) {
				clause = append(clause, graph.Margin{Plus: home, Minus: rival})
			}
		}
		if clause != nil {
			goal = append(goal, clause)
		}
	}
	return goal
}

// A judge looks for a fault in one result.
type judge struct {
	*trap
	Result
	goal question.Goal
	pass *graph.Pass
}

// margin returns how far the goal is from holding at p in floating point, and leaves its derivatives
// in j.pass and grad. It is NaN if a unit overflows, and −Inf if one leaves its activation's domain.
func (j *judge) margin(p, grad []float64) float64 {
	scores := j.pass.Forward(j.net, p)
	nearest, least := j.goal[0].Worst(scores)
	for _, clause := range j.goal[1:] {
		if worst, value := clause.Worst(scores); value < least {
			nearest, least = worst, value
		}
	}
	j.pass.Backward(j.net, nearest, grad)
	for l, layer := range j.net.Hidden() {
		switch z := j.pass.Z[l]; {
		case !(graph.MaxAbs(z) < math.MaxFloat64), (layer.Act == activation.Sin || layer.Act == activation.Cos) && graph.MaxAbs(z) > 1e60:
			return math.NaN() // the oracle cannot follow
		case slices.ContainsFunc(j.pass.H[l], math.IsNaN):
			return math.Inf(-1)
		case graph.MaxAbs(j.pass.H[l]) > math.MaxFloat64:
			return math.NaN()
		}
	}
	return least
}

// meets reports whether the goal holds at p, in the true network that helps it most (side −1)
// or least (side +1). A point where that is not defined may lie in no proved ball, and is no witness.
func (j *judge) meets(p []float64, side float64) bool {
	j.margin(p, nil)
	truth := adversary(j.net, j.pass, p, side)
	scores := testnet.PreciseScores(truth, p)
	if scores == nil {
		return side < 0
	}
	if drift, ok := j.options.Target.(question.Drift); ok {
		centre := testnet.PreciseScores(truth, j.x)
		return centre == nil || slices.ContainsFunc(drift.Outputs, func(k int) bool {
			return new(big.Float).Abs(new(big.Float).Sub(scores[k], centre[k])).Cmp(precise.F(drift.Delta)) >= 0
		})
	}
	positive := func(m graph.Margin) bool {
		sum := precise.F(0).SetPrec(scores[0].Prec())
		m.Each(func(k int, sign float64) { sum.Add(sum, new(big.Float).Mul(scores[k], precise.F(sign))) })
		return sum.Add(sum, precise.F(map[float64]float64{-1: m.Offset.Lo, 1: m.Offset.Hi}[side])).Sign() > 0
	}
	return slices.ContainsFunc(j.goal, func(c question.Clause) bool { return !slices.ContainsFunc(c, positive) })
}

// adversary returns a network within net's radii and Dev, with each number at the
// end that moves the margin of the pass at p to the given side. Every layer is
// preceded by a constant one, whose outputs are its deviations.
func adversary(net *graph.Graph, pass *graph.Pass, p []float64, side float64) *graph.Graph {
	push := func(v float64, rad []float64, i int, slope float64) float64 {
		if rad == nil {
			return v
		}
		return math.Nextafter(v+math.Copysign(rad[i], side*slope), v)
	}
	truth := &graph.Graph{Inputs: net.Inputs}
	for l, layer := range net.Layers {
		shift, moved := graph.Layer{Act: activation.LeakyReLU(1)}, graph.Layer{Act: layer.Act, Op: layer.Op}
		for k, b := range layer.Bias {
			moved.Bias = append(moved.Bias, push(b, layer.BiasRad, k, pass.AdjZ[l][k]))
			if layer.Dev > 0 {
				shift.Bias = append(shift.Bias, math.Copysign(layer.Dev, side*pass.AdjH[l][k]))
			}
		}
		for _, term := range layer.Terms {
			w, source := term.W, term.Source(p, pass.H)
			w = w.MapRows(w.Cols, func(k int, row graph.Row) graph.Row {
				val := slices.Clone(row.Val)
				for i, j := range row.Cols {
					val[i] = push(val[i], row.Rad, i, pass.AdjZ[l][k]*source[j])
				}
				return graph.Row{Cols: row.Cols, Val: val}
			})
			moved.Terms = append(moved.Terms, graph.Term{From: 2*term.From + 1, W: w})
			if term.From != graph.Input && net.Layers[term.From].Dev > 0 {
				moved.Terms = append(moved.Terms, graph.Term{From: 2 * term.From, W: w})
			}
		}
		truth.Layers = append(truth.Layers, shift, moved)
	}
	return truth
}

// fault returns what is wrong with the result, if anything can be found.
func (t *trap) fault(r Result) error {
	j := &judge{t, r, t.goal(r.Class), graph.NewPass(t.net)}
	unproved := r.Status == Tie || r.Status == Undefined
	switch {
	case !(0 <= r.Lower && r.Lower <= r.Upper && r.Lower <= math.MaxFloat64):
		return errors.New("the ends are out of order")
	case (r.Point == nil) != math.IsInf(r.Upper, 1):
		return errors.New("the upper end and the witness disagree")
	case r.Status == Exact && r.Upper > r.Lower*(1+1e-6), unproved && r.Lower != 0:
		return errors.New("the status is wrong")
	case unproved && r.Point == nil:
		return nil
	case r.Point != nil && t.distanceTo(r.Point).Cmp(precise.F(r.Upper)) > 0:
		return fmt.Errorf("the witness is %.17g away", t.distanceTo(r.Point))
	case r.Point != nil && !j.forWitness().meets(r.Point, 1):
		return errors.New("the witness does not meet the goal")
	}
	for _, p := range [][]float64{t.planted, j.hunt()} {
		if p != nil && t.distanceTo(p).Cmp(precise.F(r.Lower)) < 0 && j.meets(p, -1) {
			return fmt.Errorf("FALSE PROOF: the goal holds %.17g away", t.distanceTo(p))
		}
	}
	for l, layer := range t.net.Hidden() {
		if slices.Contains(jumps, layer.Act) {
			break
		}
		if hasEdge(layer) {
			if p := j.huntEdge(l); p != nil && t.distanceTo(p).Cmp(precise.F(r.Lower)) < 0 {
				return fmt.Errorf("FALSE PROOF: layer %d leaves its domain within %.17g", l, t.distanceTo(p))
			}
		}
	}
	return nil
}

var jumps = []activation.Func{activation.Floor, activation.Ceil, activation.Round, activation.Sign}

// hasEdge reports whether a layer is undefined at 0, or to one side of it.
func hasEdge(l graph.Layer) bool {
	return l.Act != nil && !activation.Defined(l.Act, interval.Ball(0, 1))
}

// huntEdge returns nil, or a point at which a unit of layer l has another sign than at its site.
// The layers before are continuous, so the graph is undefined on the way, whatever the goal.
func (j *judge) huntEdge(l int) []float64 {
	const steps = 8
	layer := j.net.Layers[l]
	units := &graph.Graph{Inputs: j.net.Inputs, Layers: append(j.net.Layers[:l:l], graph.Layer{Terms: layer.Terms, Bias: layer.Bias})}
	from, grad := pick(j.rng, j.sites(min(j.Lower*(1-1e-12), 1e6))...), make([]float64, len(j.x))
	for _, k := range []int{0, j.rng.IntN(layer.Width())} {
		sign, p := math.Copysign(1, j.pass.Forward(units, from.point)[k]), from.point
		for step := range steps {
			j.pass.Backward(units, graph.Margin{Plus: k, Minus: graph.None}, grad)
			floats.Scale(sign, grad)
			j.scaleGradient(p, grad)
			p = j.descend(from, p, grad, from.left*math.Pow(0.7, float64(step)))
			if z := sign * j.pass.Forward(units, p)[k]; z < 0 && z > -1e60 {
				if a, b := testnet.PreciseScores(units, from.point), testnet.PreciseScores(units, p); a == nil || b == nil || a[k].Sign()*b[k].Sign() < 0 {
					return p
				}
			}
		}
	}
	return nil
}

// forWitness keeps only the clause of the nearest class, if the target is a change of class.
func (j judge) forWitness() *judge {
	if _, ok := j.options.Target.(question.ClassChange); ok || j.options.Target == nil {
		if at := slices.IndexFunc(j.goal, func(c question.Clause) bool { return c[0].Minus == j.Nearest }); at >= 0 {
			j.goal = j.goal[at : at+1]
		} else {
			j.goal = question.Goal{{{Plus: graph.None, Minus: graph.None, Offset: interval.Point(1)}}}
		}
	}
	return &j
}

// hunt returns the point of least margin that it can find within the proved radius. It tries
// every site, and descends from the witness, the planted point and the most promising sites.
func (j *judge) hunt() (worst []float64) {
	const starts, steps, inside = 8, 12, 1 - 1e-12
	least, grad := math.Inf(1), make([]float64, len(j.x))
	try := func(p []float64) float64 {
		margin := j.margin(p, grad)
		if margin < least {
			least, worst = margin, p
		}
		j.scaleGradient(p, grad)
		return margin
	}
	radius := j.Lower * inside
	sites := j.sites(radius)
	if radius > 1e20 {
		sites = append(j.sites(j.decades(-1, 1)), j.sites(pick(j.rng, j.decades(1, 6), min(radius, 1e200)))...)
	}
	for i, s := range sites {
		sites[i].hope = try(s.point) - s.left*graph.Norm(grad)*j.rng.Float64()
	}
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Compare(a.hope, b.hope) })
	for start := range starts {
		from, v := sites[start%len(sites)], testnet.Normal(j.rng, len(j.x), 1)
		reach := from.left * min(1, 1.5*j.rng.Float64())
		if lead := [starts][]float64{starts - 2: j.Point, j.planted}[start]; lead != nil {
			if s := j.siteOf(lead, min(radius, 1e200)); s.left >= 0 {
				from, v, reach = s, j.stepTo(lead), s.left
			}
		}
		p := j.slide(from.point, v, reach)
		for step := range steps {
			try(p)
			p = j.descend(from, p, grad, from.left*math.Pow(0.7, float64(step)))
		}
	}
	return worst
}

// scaleGradient restates it in steps, and clears it where a descent from p cannot go.
func (t *trap) scaleGradient(p, grad []float64) {
	for i, g := range grad {
		lo, hi := t.limits(i)
		if grad[i] *= t.scale(i); !t.slides(i) || g > 0 && p[i] <= lo || g < 0 && p[i] >= hi {
			grad[i] = 0
		}
	}
}

// descend moves p one stride against the gradient, and back within what the site leaves.
func (t *trap) descend(from site, p, grad []float64, stride float64) []float64 {
	v, length, steepest := t.stepTo(p), graph.Norm(grad), graph.MaxAbs(grad)
	for i, g := range grad {
		switch norm := t.options.Norm; {
		case g == 0:
		case norm == question.LInf:
			v[i] = min(max(v[i]-math.Copysign(stride, g), -from.left), from.left)
		case norm == question.L2:
			v[i] -= g / length * stride
		case math.Abs(g) == steepest:
			v[i] -= math.Copysign(4*stride, g)
		}
	}
	return t.slide(from.point, v, min(from.left, t.length(v)))
}
