package tubular

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/parallel"
	"github.com/tubular/tubular/internal/testmodel"
)

func TestSolverGivesTheRowsOfDistance(t *testing.T) {
	m, data := testmodel.Zoo(t, "iris-tanh-8", "iris")
	o := DistanceOptions{Metric: Metric{ScaleBy: "std", Freeze: []string{"sepal l*"}}, Witnesses: true, Rows: RowRange{End: 12}}
	want, solver := must(Distance(t.Context(), m, data, o)).Rows, must(NewSolver(m, data, o))
	parallel.Each(3, len(want), func() func(int) {
		return func(i int) {
			got, err := solver.Solve(t.Context(), data.Rows[i])
			if got.Row, got.Truth, got.Correct = i, want[i].Truth, want[i].Correct; err != nil || !reflect.DeepEqual(got, want[i]) {
				t.Errorf("%+v and %v, want %+v", got, err, want[i])
			}
		}
	})
}

func TestSolverWithoutDataInAnEndlessDomain(t *testing.T) {
	inf := math.Inf(1)
	solver := must(NewSolver(testmodel.Plane(t, ModelOptions{}), nil, DistanceOptions{Domain: Box{{Lo: -inf, Hi: inf}, {Lo: 3, Hi: inf}}}))
	if r, want := must(solver.Solve(t.Context(), []float64{3, 4})), math.Sqrt(50); r.Status != StatusExact || r.Lower > want || float64(r.Upper) < want {
		t.Errorf("row %+v, want %v", r, want)
	}
	for _, x := range [][]float64{nil, {3}, {3, 2}, {inf, 4}} {
		if _, err := solver.Solve(t.Context(), x); err == nil {
			t.Errorf("%v was solved", x)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, err := solver.Solve(ctx, []float64{3, 4}); !errors.Is(err, context.Canceled) || r.Status != StatusNotRun || r.Class != 1 {
		t.Errorf("row %+v, error %v", r, err)
	}
}

func TestSolverWithoutDataForManyFeatures(t *testing.T) {
	const n = 64
	ones := slices.Repeat([]float64{1}, n)
	solver := must(NewSolver(testmodel.Linear(t, ModelOptions{}, [][]float64{make([]float64, n), ones}, 0, 0), nil, DistanceOptions{}))
	if r := must(solver.Solve(t.Context(), ones)); r.Lower > 8 || r.Upper < 8 || r.Status != StatusExact {
		t.Errorf("row %+v", r)
	}
}

func TestInfiniteDomainIsStored(t *testing.T) {
	o := DistanceOptions{Domain: Box{{Lo: math.Inf(-1), Hi: 9}}}
	r := must(Distance(t.Context(), testmodel.Plane(t, ModelOptions{}), planeRows(1), o))
	stored := must(ReadResult(strings.NewReader(testmodel.Timeless(t, r)))).(*DistanceResult)
	if stored.Options.Domain[0].Lo != -math.MaxFloat64 || !math.IsInf(o.Domain[0].Lo, -1) {
		t.Errorf("stored %v, and the caller's is %v", stored.Options.Domain, o.Domain)
	}
}
