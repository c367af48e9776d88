package graph_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/testnet"
)

// The operands' ends are whole numbers, so a grid of them holds every corner and bend.
func TestFloorsOfJoinsAreTheLeastValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 1))
	for trial := range 600 {
		op := []graph.Op{graph.Product{}, graph.Maximum(2), graph.Maximum(3)}[trial%3]
		sign, slopes := float64(1-trial/3%2*2), testnet.Normal(rng, op.Arity(), 1)
		z := make([]interval.I, op.Arity())
		for i := range z {
			z[i].Lo = float64(rng.IntN(7) - 4)
			z[i].Hi = z[i].Lo + float64(rng.IntN(5))
		}
		least, at, h, d := math.Inf(1), make([]float64, len(z)), []float64{0}, make([]float64, len(z))
		var visit func(i int)
		visit = func(i int) {
			if i < len(z) {
				for at[i] = z[i].Lo; at[i] <= z[i].Hi; at[i]++ {
					visit(i + 1)
				}
				return
			}
			op.Eval(h, d, at)
			value := sign * h[0]
			for i, s := range slopes {
				value -= s * at[i]
				if slope := op.Slope(i, z); d[i] < slope.Lo || d[i] > slope.Hi {
					t.Fatalf("%T at %v: the slope %v is outside %v", op, at, d[i], slope)
				}
			}
			if least = min(least, value); h[0] < op.Enclose(z).Lo || h[0] > op.Enclose(z).Hi {
				t.Fatalf("%T at %v is outside %v", op, at, op.Enclose(z))
			}
		}
		visit(0)
		if floor := op.Floor(sign, slopes, z); !(floor <= least && floor > least-1e-12) {
			t.Fatalf("%v·%T over %v with slopes %v: floor %v, least value %v", sign, op, z, slopes, floor, least)
		}
	}
}

func TestUnrolledConvolutionsShareTheirKernel(t *testing.T) {
	const channels, length = 20, 100
	rng := rand.New(rand.NewPCG(5, 2))
	kernel := testnet.Normal(rng, channels*3, 1)
	var rows []graph.Row
	for c := range channels {
		for at := range length - 2 {
			rows = append(rows, graph.Row{Cols: graph.Count(at, at+3), Val: kernel[3*c:][:3]})
		}
	}
	m := graph.FromRows(length, rows)
	for _, b := range m.Blocks {
		if len(b.Rows) != channels || &b.W.Data[0] != &m.Blocks[0].W.Data[0] {
			t.Fatalf("a block has %d rows, or storage of its own", len(b.Rows))
		}
	}
	dense := graph.Dense(m.Rows, m.Cols, m.Mat().Data, nil)
	x, y := testnet.Normal(rng, m.Cols, 1), testnet.Normal(rng, m.Rows, 1)
	got, want := make([]float64, m.Rows+m.Cols), make([]float64, m.Rows+m.Cols)
	for w, out := range map[*graph.Matrix][]float64{m: got, dense: want} {
		w.AddMul(out, x)
		w.AddMulT(out[m.Rows:], y)
	}
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Error("its products differ from the dense matrix's")
	}
}
