package cells

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/subdivide"
	"github.com/tubular/tubular/internal/testnet"
)

// Whatever the axes, the cuts and the multipliers, each bad step stays in a cell whose bound it respects.
func TestCoverKeepsEveryBadStep(t *testing.T) {
	const radius = 1.5
	rng, bad := rand.New(rand.NewPCG(1, 2)), 0
	for trial := range 60 {
		n := 1 + trial%MaxDirections
		net := testnet.Random(rng, []activation.Func{activation.Tanh, activation.GELU, activation.Gaussian}[trial%3], float64(1+trial%2), n, 5, 3)
		frame := graph.NewFrame(net, nil)
		q := question.Question{Net: net, Goal: question.Goal{{{Plus: 0, Minus: 1}}, {{Plus: 0, Minus: 2}}}}
		q.Region.Norm = testnet.Norm(trial%7 == 6)
		var axes [][]float64
		for range n * (trial / MaxDirections % 2) {
			axes = append(axes, testnet.Normal(rng, n, 0.9))
		}
		c := NewBasis(frame).Along(frame, axes).NewCover(q, radius, trial%5 > 0)
		for range 150 {
			c.Halve(rng.IntN(len(c.cells)), rng.IntN(n), func(Query) Multipliers {
				return Multipliers{S: math.Copysign(math.Exp(2*rng.NormFloat64()), rng.Float64()-0.1)}
			})
		}
		pass := graph.NewPass(net)
		for range 500 {
			v := testnet.Normal(rng, n, 0.7)
			if s := pass.Forward(net, v); q.Region.Length(v) > radius || s[0] > max(s[1], s[2]) {
				continue
			}
			var u subdivide.Point
			copy(u[:], v)
			for k, axis := range c.Basis {
				u[k] = kernel.Dot(axis, v)
			}
			holds := func(c cell) bool { return c.box.Holds(subdivide.PointBox(n, u)) && c.bound <= q.Region.Length(v) }
			if bad++; !slices.ContainsFunc(c.cells, holds) {
				t.Fatalf("trial %d: the bad step %v is lost", trial, v)
			}
		}
	}
	if bad < 5000 {
		t.Errorf("only %d steps were bad", bad)
	}
}

// On a quadratic the jet is exact, so nothing but the Lagrangian's own bounds keeps it sound.
func TestLagrangianOfQuadratics(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 2000 {
		n := 1 + trial%MaxDirections
		box, jet := subdivide.Box{N: n}, subdivide.Jet{At: interval.Point(rng.NormFloat64() / 2), Smooth: true}
		for a := range n {
			box.X[a], jet.Slope[a] = interval.Ball(rng.NormFloat64(), rng.Float64()), interval.Point(rng.NormFloat64())
			for b := range a + 1 {
				jet.Hess[a][b] = interval.Point(rng.NormFloat64())
				jet.Hess[b][a] = jet.Hess[a][b]
			}
		}
		// A mixed derivative may be known no better than to lie between 0 and its value.
		given := jet
		if trial%3 == 0 && n > 1 {
			given.Hess[0][1] = jet.Hess[0][1].Hull(interval.I{})
			given.Hess[1][0] = given.Hess[0][1]
		}
		var l lagrangian
		l.set(&box, &given, math.Exp(rng.NormFloat64()))
		for range 50 {
			var v, d subdivide.Point
			g := jet.At.Lo
			for a, x := range box.X[:n] {
				v[a] = min(max(x.Mid()+x.Rad()*rng.NormFloat64(), x.Lo), x.Hi)
				d[a] = v[a] - x.Mid()
				g += (jet.Slope[a].Lo + jet.Hess[a][a].Lo*d[a]/2) * d[a]
				for b := range a {
					g += jet.Hess[a][b].Lo * d[a] * d[b]
				}
			}
			kept, length := box, graph.Norm(v[:])
			if g < 0 && !(l.distance() <= length && l.confine(&kept, length) && kept.Holds(subdivide.PointBox(n, v))) {
				t.Fatalf("trial %d: %v is lost from %v, with the distance %v", trial, v, kept, l.distance())
			}
		}
	}
}

func TestLagrangianKnowsNothingOfAnUnboundedSlope(t *testing.T) {
	box := subdivide.NewBox(interval.I{Lo: 0, Hi: 2})
	jet := subdivide.Jet{At: interval.Point(5), Smooth: true}
	jet.Slope[0], jet.Hess[0][0] = interval.Whole(), interval.Point(-3)
	var l lagrangian
	if l.set(&box, &jet, 1); l.distance() != 0 || !l.confine(&box, 1) || !box.X[0].Contains(0.5) {
		t.Errorf("the distance is %v in %v", l.distance(), box)
	}
}
