package subdivide

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/tubular/tubular/internal/expr"
)

func volume(boxes []Box) (sum float64) {
	for _, b := range boxes {
		sum += (b.X[0].Hi - b.X[0].Lo) * (b.X[1].Hi - b.X[1].Lo)
	}
	return sum
}

// walkDisc keeps every cell that is off the unit circle, and so never finishes.
func walkDisc(ctx context.Context, t *testing.T, lim Limits) Outcome[Box] {
	t.Helper()
	circle, err := expr.Parse("x^2+y^2-1")
	if err != nil {
		t.Fatal(err)
	}
	return Walk(ctx, Formulas(2, circle), square(2, 0, 2), lim, func(Encloser) Judge[Box] {
		return func(cell Box, jets []Jet) (Verdict, Box) {
			if jets[0].Value.Sign() == 0 {
				return Split, cell
			}
			return Keep, cell
		}
	})
}

func TestWalkCoversTheBoxOnAnyThreads(t *testing.T) {
	one := walkDisc(t.Context(), t, Limits{Cells: 5000, Threads: 1})
	if !one.OutOfCells || one.Interrupted || one.Cells != 5000 || math.Abs(volume(one.Found)+volume(one.Undecided)-16) > 1e-9 {
		t.Errorf("%d cells, volumes %v and %v", one.Cells, volume(one.Found), volume(one.Undecided))
	}
	if many := walkDisc(t.Context(), t, Limits{Cells: 5000, Threads: 7}); !reflect.DeepEqual(one, many) {
		t.Error("seven threads differ from one")
	}
	if hulls, _ := NewIndex(one.Undecided).Clusters(); len(hulls) != 1 {
		t.Errorf("the circle forms %d clusters", len(hulls))
	}
}

func TestInterruptedWalkLosesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if out := walkDisc(ctx, t, Limits{}); !out.Interrupted || volume(out.Undecided) != 16 {
		t.Errorf("%+v", out)
	}
}

func TestIndexAgreesWithBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var boxes []Box
	for range 300 {
		probe, want, got := randomBox(rng, 3), 0, 0
		for _, b := range boxes {
			if b.Touches(probe) {
				want++
			}
		}
		if NewIndex(boxes).Touching(probe, func(int) { got++ }); got != want {
			t.Fatalf("%d of %d boxes touch, not %d", want, len(boxes), got)
		}
		boxes = append(boxes, probe)
	}
}
