package schedule

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

func ordinaryNet(seed uint64) (*graph.Graph, [][]float64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	net := testnet.Random(rng, activation.Tanh, 1.6, 12, 10, 8, 4)
	rows := make([][]float64, 6)
	for i := range rows {
		rows[i] = testnet.Normal(rng, net.Inputs, 1)
	}
	return net, rows
}

func TestLinearModelsAreExact(t *testing.T) {
	net := &graph.Graph{Inputs: 2, Layers: []graph.Layer{
		testnet.Layer(graph.Input, nil, [][]float64{{0, 0}, {3, 4}}, 0, -10),
	}}
	for _, c := range []struct {
		name string
		o    Options
		want float64
	}{
		{"Euclidean", Options{}, 2},
		{"maximum norm", Options{Space: question.Space{Norm: question.LInf}}, 10.0 / 7},
		{"frozen", Options{Space: question.Space{Scale: []float64{0, 1}}}, 2.5},
		{"scaled", Options{Space: question.Space{Scale: []float64{4, 1.25}}}, 10.0 / 13},
		{"domain", Options{Space: question.Space{Lo: []float64{-9, -9}, Hi: []float64{9, 1}}}, math.Sqrt(5)},
	} {
		if r := solve(t, net, c.o, 0, 0); r.Status != Exact || r.Lower > c.want || r.Upper < c.want {
			t.Errorf("%s: %+v, want %v", c.name, r, c.want)
		}
	}
	for _, o := range []Options{{Space: question.Space{Scale: []float64{0, 0}}}, {Space: question.Space{Lo: []float64{-1, -1}, Hi: []float64{1, 1}}}} {
		if r := solve(t, net, o, 0, 0); r.Status != NoBoundary {
			t.Errorf("%+v: %+v, want no boundary", o, r)
		}
	}
}

func TestMoreEffortNeverWidens(t *testing.T) {
	net, rows := ordinaryNet(1)
	for _, x := range rows {
		last := Result{Upper: math.Inf(1)}
		for effort := Fast; effort <= Max; effort++ {
			r := solve(t, net, Options{Effort: effort}, x...)
			if r.Lower < last.Lower || r.Upper > last.Upper {
				t.Errorf("effort %d gave %v to %v after %v to %v", effort, r.Lower, r.Upper, last.Lower, last.Upper)
			}
			last = r
		}
	}
}

func TestRowsDoNotDependOnEachOther(t *testing.T) {
	net, rows := ordinaryNet(2)
	for _, o := range []Options{{}, {Effort: Max}, {Space: question.Space{Norm: question.LInf}}} {
		shared := New(net, o).NewSolver()
		for _, x := range rows {
			got, _ := shared.Solve(t.Context(), x, nil)
			if want := solve(t, net, o, x...); !reflect.DeepEqual(got, want) {
				t.Errorf("%+v: a used solver gave %+v, and a new one %+v", o, got, want)
			}
		}
	}
}

func TestDecideSettlesWhatAFullRunDoes(t *testing.T) {
	net, rows := ordinaryNet(3)
	for _, x := range rows {
		full := solve(t, net, Options{}, x...)
		below, above := 0.95*full.Lower, 1.05*full.Upper
		if r := solve(t, net, Options{Decide: []float64{below, above}}, x...); r.Lower <= below || r.Upper > above {
			t.Errorf("%v to %v settles less than %v to %v", r.Lower, r.Upper, full.Lower, full.Upper)
		}
	}
}

func TestDomainNeverLowersTheProof(t *testing.T) {
	net, rows := ordinaryNet(4)
	for _, x := range rows {
		lo, hi := slices.Clone(x), slices.Repeat([]float64{10}, len(x))
		for i := 2; i < len(lo); i++ {
			lo[i] = -10
		}
		for effort := Fast; effort <= Normal; effort++ {
			free, boxed := solve(t, net, Options{Effort: effort}, x...), solve(t, net, Options{Effort: effort, Space: question.Space{Lo: lo, Hi: hi}}, x...)
			if boxed.Lower < free.Lower {
				t.Errorf("effort %d: the domain lowered %v to %v", effort, free.Lower, boxed.Lower)
			}
		}
	}
}

func TestToCountsOnlyTheClassesGiven(t *testing.T) {
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, nil, [][]float64{{0}, {1}, {2}}, 0, -1, -4),
	}}
	// Class 2 passes class 0 at 2, but wins only from 3.
	if r := solve(t, net, Options{Target: question.ClassChange{To: []int{2}}}, 0); r.Nearest != 2 || r.Status != Exact || r.Lower > 3 || r.Upper < 3 {
		t.Errorf("got %+v, want 3", r)
	}
	if r := solve(t, net, Options{Target: question.ClassChange{To: []int{0}}}, 0); r.Upper != 0 || r.Lower != 0 {
		t.Errorf("a row already in the class gave %+v", r)
	}
}

func TestEndedContextGivesNoResult(t *testing.T) {
	net, rows := ordinaryNet(5)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(net, Options{}).NewSolver().Solve(ctx, rows[0], nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSmallKinkedGraphsNearlyCloseInTheMaximumNorm(t *testing.T) {
	for seed := range uint64(6) {
		net, x, space := recipe{act: activation.ReLU, gain: 1, sizes: []int{8, 6, 3}, norm: question.LInf, seed: seed}.draw()
		if got, err := New(net, Options{Space: space, Effort: Max}).NewSolver().Solve(t.Context(), x, nil); err != nil || got.Lower < 0.999*got.Upper {
			t.Errorf("seed %d: from %v to %v, %v", seed, got.Lower, got.Upper, err)
		}
	}
}
