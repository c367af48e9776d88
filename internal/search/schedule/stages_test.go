package schedule

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// A recipe describes a random row.
type recipe struct {
	act   activation.Func
	gain  float64
	sizes []int // nil for a small convolutional network
	norm  question.Norm
	// boxed puts the row on faces of a domain, as an image is.
	boxed bool
	seed  uint64
}

func (c recipe) draw() (net *graph.Graph, x []float64, space question.Space) {
	rng := rand.New(rand.NewPCG(c.seed, 0))
	if c.sizes == nil {
		net = testnet.Convolutional(rng, c.act, 8, 5, 4, 6, 6)
	} else {
		net = testnet.Random(rng, c.act, c.gain, c.sizes...)
	}
	x, space.Norm = testnet.Normal(rng, net.Inputs, 1), c.norm
	for j := 0; c.boxed && j < len(x); j++ {
		x[j], space.Lo, space.Hi = min(max(2*x[j], 0), 1), append(space.Lo, 0), append(space.Hi, 1)
	}
	return net, x, space
}

// width is the logarithm of the ratio of a bracket's ends.
func width(r Result) float64 { return math.Log(r.Upper / r.Lower) }

// A need is a row that one stage narrows further than all those before it. The rows were
// found by trying seeds.
type need struct {
	name   string
	effort Effort
	recipe
	// spared is an earlier stage that is left out, where a row that outlasts it would take seconds.
	spared string
}

func needs() []need {
	tanh, relu, gaussian := activation.Tanh, activation.ReLU, activation.Gaussian
	ordinary, planar := recipe{act: tanh, gain: 1.6, sizes: []int{12, 10, 8, 4}}, recipe{act: tanh, gain: 3, sizes: []int{2, 8, 8, 3}}
	twoMinima, image := recipe{act: tanh, gain: 2.5, sizes: []int{3000, 8, 3}, seed: 92}, recipe{act: tanh, gain: 2, sizes: []int{2500, 10, 2}, boxed: true}
	kinked := recipe{act: relu, gain: 1, sizes: []int{8, 6, 3}, norm: question.LInf}
	return []need{
		{"first attack", Fast, ordinary, ""},
		{"linear", Fast, ordinary, ""},
		{"local attack", Normal, recipe{act: tanh, gain: 1.6, sizes: []int{12, 10, 8, 4}, seed: 60}, ""},
		{"linear at the witness", Normal, recipe{act: relu, gain: 1, sizes: []int{8, 3, 3}, norm: question.LInf, seed: 13}, ""},
		{"anchored", Normal, recipe{act: tanh}, ""},
		{"cells", Normal, planar, ""},
		{"restarts", Normal, twoMinima, ""},
		{"anchored again", Normal, twoMinima, ""},
		{"tilt", Normal, image, ""},
		{"thorough linear", Normal, recipe{act: tanh, seed: 13}, "anchored"},
		{"brief branching", Normal, kinked, ""},
		{"many restarts", Max, recipe{act: gaussian, gain: 1.5, sizes: []int{3000, 8, 4}, seed: 202}, ""},
		{"more cells", Max, planar, "cells"},
		{"anchored again", Max, twoMinima, "restarts"},
		{"low rank", Max, recipe{act: tanh, gain: 2, sizes: []int{300, 40, 30, 3}, norm: question.LInf}, ""},
		{"free dual", Max, recipe{act: tanh, gain: 2, sizes: []int{2500, 10, 6, 2}, seed: 1}, ""},
		{"tilt again", Max, image, ""},
		{"branching", Max, kinked, "brief branching"},
	}
}

func TestEveryStageNarrowsSomeBracket(t *testing.T) {
	untested := slices.Clone(stages)
	for _, c := range needs() {
		is := func(s stage) bool { return s.name == c.name && s.effort == c.effort }
		at := slices.IndexFunc(stages, is)
		if untested = slices.DeleteFunc(untested, is); at < 0 {
			t.Errorf("the stage %q is gone", c.name)
			continue
		}
		net, x, space := c.draw()
		p := New(net, Options{Space: space, Effort: c.effort})
		upTo := func(end int) Result {
			p.stages = slices.DeleteFunc(slices.Clone(stages[:end]), func(s stage) bool { return s.name == c.spared })
			r, err := p.NewSolver().Solve(t.Context(), x, nil)
			if err != nil {
				t.Fatal(err)
			}
			return r
		}
		with, without := upTo(at+1), upTo(at)
		if !(width(with) < 0.99*width(without) || with.Point != nil && without.Point == nil) {
			t.Errorf("%q takes the bracket from [%v, %v] only to [%v, %v]", c.name, without.Lower, without.Upper, with.Lower, with.Upper)
		}
	}
	for _, s := range untested {
		t.Errorf("no row needs the stage %q", s.name)
	}
}
