package expr

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/numeric/interval"
)

func around(x []float64, radius float64) []interval.I {
	box := make([]interval.I, len(x))
	for i := range x {
		box[i] = interval.I{Lo: x[i] - radius, Hi: x[i] + radius}
	}
	return box
}

// differences returns the gradient, and the Hessian by rows, from central differences.
func differences(ev *Evaluator, x []float64) (g, h []float64) {
	const step = 1e-5
	for i := range x {
		up, down, gUp, gDown := slices.Clone(x), slices.Clone(x), make([]float64, 3), make([]float64, 3)
		up[i] += step
		down[i] -= step
		g = append(g, (ev.Gradient(gUp, up)-ev.Gradient(gDown, down))/(2*step))
		for j := range x {
			h = append(h, (gUp[j]-gDown[j])/(2*step))
		}
	}
	return g, h
}

func TestEnclosuresHoldAndAreTight(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	for range 400 {
		checkEvaluator(t, mustParse(t, randomFormula(rng, 3)).NewEvaluator(), randomPoint(rng))
	}
}

func checkEvaluator(t *testing.T, ev *Evaluator, x []float64) {
	e := ev.expr
	g, h := differences(ev, x)
	want := slices.Concat([]float64{ev.Value(x)}, g, g, h)
	for _, radius := range []float64{0, 0.01, 1} {
		box, got := around(x, radius), make([]interval.I, 16)
		ev.EncloseGradient(got[1:4], box)
		got[0] = ev.EncloseHessian(got[4:7], got[7:], box)
		for i, w := range want {
			slack := 1e-6 * (1 + math.Abs(w))
			if !(got[i].Lo <= w+slack && w-slack <= got[i].Hi) || radius == 0 && got[i].Width() > slack/1000 {
				t.Fatalf("%v at %v ± %v: entry %d is %v, enclosed by %v", e, x, radius, i, w, got[i])
			}
		}
		for row := range slices.Chunk(h, 3) {
			if sum := math.Abs(row[0]) + math.Abs(row[1]) + math.Abs(row[2]); !(ev.Curvature(box) >= sum-1e-6*(1+sum)) {
				t.Fatalf("%v at %v ± %v: curvature %v, row sum %v", e, x, radius, ev.Curvature(box), sum)
			}
		}
	}
}

func TestSpansHoldEveryValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	for range 500 {
		e := mustParse(t, randomFormula(rng, 3))
		for _, scale := range []float64{0, 1, 10} {
			x := randomPoint(rng)
			v := e.NewEvaluator().Enclose(around([]float64{scale * x[0], scale * x[1], scale * x[2]}, 0))
			if v.Meet(e.root.span.interval()).Empty() {
				t.Fatalf("%v takes the value %v outside its span %v", e, v, e.root.span)
			}
		}
	}
}

func TestSign(t *testing.T) {
	for _, c := range []struct {
		source string
		x      []float64
		sign   int
		ok     bool
	}{
		{"x^2+y^2-25", []float64{3, 4}, 0, true},
		{"x-0.1", []float64{0.1}, 1, true}, // the float is above one tenth
		{"x-0.3", []float64{0.3}, -1, true},
		{"tanh(x)-tanh(y)", []float64{0.7, 0.7}, 0, true},
		{"x*exp(y)+sig(x)-1/2", []float64{0, 5}, 0, true},
		{"sqrt(x^2+9)-5", []float64{4}, 0, true},
		{"exp(x)*exp(-x)-1", []float64{1}, 0, false},
		{"x", []float64{math.NaN()}, 0, false},
	} {
		if sign, ok := mustParse(t, c.source).NewEvaluator().Sign(c.x); sign != c.sign || ok != c.ok {
			t.Errorf("%s at %v: sign %d, %v; want %d, %v", c.source, c.x, sign, ok, c.sign, c.ok)
		}
	}
	if e := mustParse(t, "(x+y)^2-x^2-2*x*y-y^2"); !e.IsZero() {
		t.Errorf("%v is 0", e)
	}
	if e := mustParse(t, "x*y"); e.IsZero() {
		t.Errorf("%v is not 0", e)
	}
}

func TestValuesAtZero(t *testing.T) {
	for name, facts := range known {
		if facts.atZero != nil {
			want, _ := facts.atZero.Float64()
			if got := functions()[name].enclose(0, zero); !got.Contains(want) {
				t.Errorf("%s(0) lies in %v, not at %v", name, got, want)
			}
		}
	}
}

func TestManyVariablesWithoutAllocation(t *testing.T) {
	const n = 1000
	ev := mustParse(t, sphere(n)+"+0.001*tanh(x1)").NewEvaluator()
	x, g := make([]float64, n), make([]float64, n)
	box, slopes := around(x, 1), make([]interval.I, n)
	if c := ev.Curvature(box); c < 2 || c > 2.001 {
		t.Errorf("curvature %v, want just above 2", c)
	}
	if allocations := testing.AllocsPerRun(3, func() { ev.Gradient(g, x); ev.EncloseGradient(slopes, box); ev.Curvature(box) }); allocations > 0 {
		t.Errorf("%v allocations a call", allocations)
	}
}

func BenchmarkEncloseHessian(b *testing.B) {
	ev := mustParse(b, "(x^2+y^2)^2-2*(x^2-y^2)-0.5").NewEvaluator()
	box, out := around([]float64{1, 0.5}, 0.01), make([]interval.I, 6)
	for b.Loop() {
		ev.EncloseHessian(out[:2], out[2:], box)
	}
}
