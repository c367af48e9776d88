package schedule

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// Floating point only suggests points here. Every verdict on a class or a distance
// is reached in 320 bits, by code that the product does not use.

func (t *trap) scale(i int) float64 {
	if t.options.Scale == nil {
		return 1
	}
	return t.options.Scale[i]
}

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

// stepTo returns the scaled step to p, or 0 if p is nil.
func (t *trap) stepTo(p []float64) []float64 {
	v := make([]float64, len(t.x))
	for i := range p {
		if t.scale(i) != 0 {
			v[i] = (p[i] - t.x[i]) / t.scale(i)
		}
	}
	return v
}

// length ignores the frozen features of v.
func (t *trap) length(v []float64) float64 {
	free := slices.Clone(v)
	for i := range free {
		if t.scale(i) == 0 {
			free[i] = 0
		}
	}
	return t.options.Norm.Length(free)
}

// pointAt returns the point that far along v, moved into the domain and never
// rounded away from x.
func (t *trap) pointAt(v []float64, radius float64) []float64 {
	p, length := slices.Clone(t.x), t.length(v)
	for i, x := range t.x {
		move := v[i] / length * radius * t.scale(i)
		if !(math.Abs(move) < 1e300) {
			continue
		}
		if p[i] += move; math.Abs(p[i]-x) > math.Abs(move) {
			p[i] = math.Nextafter(p[i], x)
		}
		if t.options.Lo != nil {
			p[i] = min(max(p[i], t.options.Lo[i]), t.options.Hi[i])
		}
	}
	return p
}

// distanceTo is +Inf if p moves a frozen feature or leaves the domain.
func (t *trap) distanceTo(p []float64) *big.Float {
	total := precise.F(0)
	for i, x := range t.x {
		switch o := &t.options; {
		case p[i] == x:
			continue
		case t.scale(i) == 0 || o.Lo != nil && (p[i] < o.Lo[i] || p[i] > o.Hi[i]):
			return precise.F(math.Inf(1))
		}
		v := precise.Quo(precise.Sub(precise.F(p[i]), precise.F(x)), precise.F(t.scale(i)))
		if square := precise.Mul(v, v); t.options.Norm == question.L2 {
			total.Add(total, square)
		} else if square.Cmp(total) > 0 {
			total = square
		}
	}
	return precise.Sqrt(total)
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
	switch {
	case !(0 <= r.Lower && r.Lower <= r.Upper && r.Lower <= math.MaxFloat64):
		return errors.New("the ends are out of order")
	case (r.Point == nil) != math.IsInf(r.Upper, 1):
		return errors.New("the upper end and the witness disagree")
	case r.Status == Exact && r.Upper > r.Lower*(1+1e-6), r.Status == Tie && r.Lower != 0:
		return errors.New("the status is wrong")
	case r.Status == Tie && r.Point == nil:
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

// hunt returns the point of least margin that it can find within the proved radius.
func (j *judge) hunt() (worst []float64) {
	const starts, steps, inside = 8, 12, 1 - 1e-12
	least, grad := math.Inf(1), make([]float64, len(j.x))
	for start := range starts {
		v, radius := testnet.Normal(j.rng, len(j.x), 1), j.Lower*inside
		if radius > 1e20 && start%2 == 1 || radius > 1e200 {
			radius = j.decades(-1, 6)
		}
		reach := radius * min(1, 1.5*j.rng.Float64())
		if lead := [starts][]float64{j.Point, j.planted}[start]; lead != nil {
			v, reach = j.stepTo(lead), radius
		}
		p := j.pointAt(v, reach)
		for step := range steps {
			if margin := j.margin(p, grad); margin < least {
				least, worst = margin, p
			}
			p = j.descend(p, grad, radius*math.Pow(0.7, float64(step)), radius)
		}
	}
	return worst
}

// descend moves p one stride against the gradient, and back within the radius.
func (j *judge) descend(p, grad []float64, stride, radius float64) []float64 {
	v := j.stepTo(p)
	for i := range grad {
		grad[i] *= j.scale(i)
	}
	length := graph.Norm(grad)
	for i, g := range grad {
		if j.options.Norm == question.LInf {
			v[i] = min(max(v[i]-math.Copysign(stride, g), -radius), radius)
		} else {
			v[i] -= g / length * stride
		}
	}
	return j.pointAt(v, min(radius, j.length(v)))
}
