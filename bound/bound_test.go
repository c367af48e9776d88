package bound

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// typed splits "id a=1 b=2".
func typed(line string) (id string, inputs map[string]string) {
	words := strings.Fields(strings.ReplaceAll(line, "'", ""))
	inputs = map[string]string{}
	for _, word := range words[1:] {
		name, value, _ := strings.Cut(word, "=")
		inputs[name] = value
	}
	return words[0], inputs
}

func value(t testing.TB, format string, args ...any) Applied {
	t.Helper()
	a, err := Evaluate(typed(fmt.Sprintf(format, args...)))
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func logValue(t testing.TB, format string, args ...any) float64 {
	t.Helper()
	if a := value(t, format, args...); a.Log10 != nil {
		return *a.Log10
	}
	return math.Inf(-1)
}

// slack allows for the rounding of two equal logarithms.
const slack = 1e-10

func TestExamplesSurviveJSON(t *testing.T) {
	for _, s := range Statements() {
		want := value(t, "%s %s", s.ID, s.Example)
		text, err := json.Marshal(want)
		var got Applied
		if err != nil || json.Unmarshal(text, &got) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %s reads back as %+v (%v)", s.ID, text, got, err)
		}
	}
}

func TestMonotone(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, line := range []string{
		"tube n=3 rho=1 eps=%[4]de-3", "tube-simple n=3 rho=1 eps=%[4]de-3", "tube-free n=4 rank=3 rho=2 eps=%[4]de-3",
		"tube-free-gaussian rank=3 sigma=2 eps=%[4]de-3", "tube-free-box rank=2 sides=[1,2,3] eps=%[4]de-3",
		"tail-uniform n=2 m=3 t=9/%[4]d", "tail-free n=2 rank=2 m=3 t=9/%[4]d", "components n=%[4]d", "degree-format j=%[4]d",
	} {
		for range 60 {
			low := []any{1 + rng.IntN(5), rng.IntN(5), rng.IntN(5), 1 + rng.IntN(50)}
			high := slices.Clone(low)
			i := rng.IntN(4)
			if strings.HasPrefix(line, "degree-format") {
				i = rng.IntN(3) // a hyperplane has no isolated solutions in higher sections
			}
			high[i] = high[i].(int) + 1
			if line := line + " alpha=%[1]d beta=%[2]d s=%[3]d"; logValue(t, line, low...) > logValue(t, line, high...)+slack {
				t.Errorf("%s falls from %v to %v", line, low, high)
			}
		}
	}
}

func TestTubeFreeIsASixthOfTube(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for range 300 {
		n := 1 + rng.IntN(12)
		inputs := fmt.Sprintf("n=%d alpha=%d beta=%d s=%d eps=1e%d rho=1", n, 1+rng.IntN(6), 1+rng.IntN(6), rng.IntN(8), 2-rng.IntN(12))
		if logValue(t, "tube-free rank=%d %s", n, inputs) > logValue(t, "tube %s", inputs)-math.Log10(6)+slack {
			t.Errorf("tube-free is over a sixth of tube at %s", inputs)
		}
	}
}

func randomMatrix(rng *rand.Rand, rows, cols, largest int) string {
	p := make([][]int, rows)
	for i := range p {
		for range cols {
			p[i] = append(p[i], rng.IntN(2*largest+1)-largest)
		}
	}
	text, _ := json.Marshal(p)
	return string(text)
}

func TestZonotopeIsHalfOfBKK(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for range 200 {
		n, width, largest := 1+rng.IntN(4), 1+rng.IntN(8), 1+rng.IntN(4)
		p := randomMatrix(rng, width, n, largest)
		if logValue(t, "bkk-zonotope P=%s", p) > logValue(t, "bkk n=%d L=%d width=%d", n, largest, width)-math.Log10(2)+slack {
			t.Errorf("bkk-zonotope is over half of bkk at %s", p)
		}
	}
}

func TestKhovanskiiIsBezoutWithoutAChain(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	for range 100 {
		want, betas := big.NewInt(1), ""
		for range 1 + rng.IntN(30) {
			beta := rng.Int64N(100)
			want.Mul(want, big.NewInt(beta))
			betas += fmt.Sprint(beta, ",")
		}
		if got := value(t, "khovanskii alpha=%d s=0 betas=[%s]", 1+rng.IntN(9), betas); got.Value.Number != want.String() {
			t.Errorf("degrees %s give %s, want %s", betas, got.Value, want)
		}
	}
}

func TestExtremeInputs(t *testing.T) {
	for line, want := range map[string]float64{
		"tube n=2 alpha=1 beta=2 s=0 eps=1e-300 rho=1":    math.Log10(72) - 300,
		"shallow-tube n=1 L=1 width=2 eps=1e-900 rho=1":   math.Log10(384) - 900,
		"khovanskii alpha=1 betas=[1] s=1000000000":       math.Log10(2) * (1e9*(1e9-1)/2 + 1e9),
		"line-zeros n=1 L=1e5000 width=5":                 5001,
		"chi-weight-bound n=2 z=1e-9000":                  -36000 - math.Log10(8),
		"tube-lattice P=[[1e40],[-3]] eps=1e-400 rho=1/3": math.Log10(9) - 400,
	} {
		if got := logValue(t, "%s", line); math.Abs(got-want) > 1e-13*math.Abs(want) {
			t.Errorf("%s has log10 %v, want %v", line, got, want)
		}
	}
	if a := value(t, "break-even n=2 L=1 width=1000000000 t=10"); a.Log10 == nil || *a.Log10 > -1e16 {
		t.Errorf("break-even of a huge layer is %v", a.Value)
	}
}

func TestLatticeDoesWithoutACostlyZonotope(t *testing.T) {
	p := randomMatrix(rand.New(rand.NewPCG(5, 0)), 100, 10, 3)
	if _, err := Evaluate(typed("bkk-zonotope P=" + p)); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("bkk-zonotope of a 100×10 matrix: %v", err)
	}
	if logValue(t, "tube-lattice eps=0.1 rho=1 P=%s", p) > logValue(t, "tube-free n=10 rank=10 alpha=2 beta=1 s=100 eps=0.1 rho=1") {
		t.Error("tube-lattice is above tube-free")
	}
}

func TestRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"khovansky":                   "did you mean khovanskii?",
		"bkk n=2 L=1":                 "missing width",
		"bkk n=2 L=1 widht=3":         "did you mean width?",
		"bkk n=2 N=2 L=1 width=3":     "n is given twice",
		"bkk n=0 L=1 width=3":         "n=0: expected a whole number from 1",
		"bkk n=2 L=1.5 width=3":       "L=1.5: expected a whole number",
		"bkk n=2 L=1e999999 width=3":  "at most 10000 digits",
		"chi-weight n=2 z=-1":         "z=-1: expected a number ≥ 0",
		"chi-weight n=2 z=1/0":        "division by zero",
		"chi-weight n=2 z=NaN":        "expected a number",
		"grid n=2 m=3":                "even",
		"activation name=relu":        "not analytic",
		"activation name=sigmod":      "did you mean sigmoid?",
		"format-derivative g=[0,1,1]": "alpha ≥ 1",
		"bkk-zonotope P=[[1,2],[3]]":  "row 2 has length 1",
		"bkk-zonotope P=[[1,0.5]]":    "row 1, entry 2",

		"khovanskii alpha=1 s=1 betas=[[1],[2]]":                     "item 1",
		"network-format layers=[{tanh:1,tanh:2}]":                    "twice",
		"network-format layers=[{tanh:1},{tanh:0}]":                  "layer 2",
		"tube-free n=2 rank=3 alpha=1 beta=1 s=0 eps=1 rho=1":        "rank is 3, but may be at most n = 2",
		"tube-degrees n=3 c=1 degrees=[2,2] eps=1 rho=1":             "needs n − c + 1 = 3",
		"tube-free-box rank=1 alpha=1 beta=1 s=0 eps=1 sides=[1,0]":  "item 2",
		"network-format-autonomous alpha=2 beta=1 s=1 depth=3 h=2":   "depth is 3",
		"tube-constant n=2 alpha=1 beta=1 s=99999999999999999999999": "s=99999999999999999999999",
	} {
		if _, err := Evaluate(typed(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestSweep(t *testing.T) {
	for line, want := range map[string]string{
		"bkk width=2..5":          "2 3 4 5",
		"bkk width=2..9:3":        "2 5 8 9",
		"bkk Width=2..16:x2":      "2 4 8 16",
		"bkk width=[2,64]":        "2 64",
		"bkk width=3..3":          "3",
		"grid m=2..6":             "2 4 6",
		"tube eps=1e-6..0.001":    "1e-6 1e-5 0.0001 0.001",
		"tube eps=0..1":           "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1",
		"tube eps=1/3..1:1/3":     "1/3 2/3 1",
		"tube eps=0.1,0.2":        "0.1 0.2",
		"tail-free t=1e5..1e7":    "100000 1e6 1e7",
		"khovanskii betas=[1,2]":  "",
		"tube eps=0,5":            "error: one number or two",
		"bkk width=5..2":          "error: LOW..HIGH",
		"bkk width=2..9:0":        "error: step above 0",
		"bkk width=1..1e9":        "error: at most 10000 values",
		"bkk n=1..2 width=2..3":   "error: only one input",
		"tube eps=0..1:x2":        "error: start above 0",
		"tube eps=1..9:x1.000001": "error: too long",
	} {
		_, values, err := Sweep(typed(line))
		reason, refused := strings.CutPrefix(want, "error: ")
		if refused != (err != nil) || refused && !strings.Contains(err.Error(), reason) || !refused && strings.Join(values, " ") != want {
			t.Errorf("%s: got %v, %v; want %s", line, values, err, want)
		}
	}
}

// BenchmarkLarge runs each statement that takes n, P or sides at the size of a
// network with 784 inputs and 1,200 units.
func BenchmarkLarge(b *testing.B) {
	large := map[string]string{
		"n": "784", "rank": "784", "j": "784", "i": "783", "s": "1200", "width": "1200", "L": "16777216", "A": "1e13",
		"z": "28", "m": "10", "layers": `[{"tanh":1200}]`, "P": randomMatrix(rand.New(rand.NewPCG(6, 0)), 1200, 784, 1<<24),
		"sides": strings.Repeat("1,", 784), "degrees": strings.Repeat("2,", 784),
	}
	for _, s := range Statements() {
		id, inputs := typed(s.ID + " " + s.Example)
		if inputs["n"]+inputs["P"]+inputs["rank"] == "" {
			continue
		}
		for name := range inputs {
			if text, ok := large[name]; ok {
				inputs[name] = text
			}
		}
		b.Run(id, func(b *testing.B) {
			for b.Loop() {
				if _, err := Evaluate(id, inputs); err != nil && id != "bkk-zonotope" {
					b.Fatal(err)
				}
			}
		})
	}
}
