package onnx

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testnet"
)

func rat(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

func (a ball) holds(r *big.Rat) bool {
	gap := new(big.Rat).Sub(r, rat(a.mid))
	return gap.Abs(gap).Cmp(rat(a.rad)) <= 0
}

func TestBallsHoldTheExactResult(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func() (ball, *big.Rat) {
		b := ball{mid: math.Ldexp(rng.NormFloat64(), []int{0, 0, 60, -520, -1060}[rng.IntN(5)])}
		if rng.IntN(2) == 0 {
			b.rad = math.Abs(b.mid) * rng.Float64() / 2
		}
		end := rat(b.rad * float64(2*rng.IntN(2)-1))
		return b, end.Add(end, rat(b.mid))
	}
	for range 2000 {
		a, x := draw()
		b, y := draw()
		if !a.add(b).holds(new(big.Rat).Add(x, y)) || !a.mul(b).holds(new(big.Rat).Mul(x, y)) {
			t.Fatalf("the sum or product of %v and %v is missed", a, b)
		}
		if q := new(big.Rat).Quo(x, y); math.Abs(b.mid) > 1e-200 && !(a.div(b).holds(q) && ballOfRat(q).holds(q)) {
			t.Fatalf("the quotient of %v and %v is missed", a, b)
		}
	}
}

func weightAt(w *graph.Matrix, p int) ball {
	row := w.Row(p / w.Cols)
	if row.Rad == nil {
		return ball{mid: row.Val[p%w.Cols]}
	}
	return ball{row.Val[p%w.Cols], row.Rad[p%w.Cols]}
}

func TestFoldedWeightsHoldTheExactOnes(t *testing.T) {
	const n = 5
	rng := rand.New(rand.NewPCG(2, 2))
	first, second, spread := testnet.Normal(rng, n*n, 1), testnet.Normal(rng, n*n, 1), testnet.Normal(rng, n, 1)
	d := newDraft(-1, n)
	m := d.load(t, d.dense(d.dense(d.node("Div", "x", d.tensor(Float64, spread, n)), n, first...), n, second...))
	for p := range n * n {
		out, in, exact := p/n, p%n, new(big.Rat)
		for k := range n {
			exact.Add(exact, new(big.Rat).Mul(rat(first[in*n+k]), rat(second[k*n+out])))
		}
		if w := weightAt(m.Net.Output().Terms[0].W, p); !w.holds(exact.Quo(exact, rat(spread[in]))) || w.rad > 1e-13 {
			t.Errorf("weight %d is %v, want %s", p, w, exact.FloatString(20))
		}
	}
}

func TestScalerFoldsExactlyAndKeepsTheLattice(t *testing.T) {
	d := newDraft(-1, 2)
	d.typ = Float32
	scaled := d.ml("Scaler", []string{"x"}, floatsAttr("offset", 1, 2), floatsAttr("scale", 0.1, 0.3))
	m := d.raw(t, d.node("Tanh", d.node("Add", d.dense(scaled, 2, 1, 2, 3, 5), d.tensor(Float32, []float64{7, 8}, 2))))
	if w := m.Net.Layers[0].Terms[0].W; !w.Exact() || w.Row(0).Val[1] != 3*float64(float32(0.3)) {
		t.Errorf("weights %v", w.Row(0))
	}
	if !slices.EqualFunc(m.Lattice, [][]float64{{1, 3}, {2, 5}}, slices.Equal) {
		t.Errorf("lattice %v", m.Lattice)
	}
	// Scaling the rows, or mixing the columns, leaves no stored matrix.
	rows := d.node("Mul", d.dense("x", 2, 1, 2, 3, 5), d.tensor(Float64, []float64{0.1, 0.3}, 2))
	for _, z := range []string{rows, d.dense(d.dense("x", 2, 1, 2, 3, 5), 2, 1, 2, 3, 5)} {
		if m := d.raw(t, d.node("Tanh", z)); m.Lattice != nil {
			t.Errorf("lattice %v, want none", m.Lattice)
		}
	}
}

func TestGELUWithARoundedRootIsRescaled(t *testing.T) {
	root := float64(float32(math.Sqrt2))
	d := newDraft(-1, 1)
	gate := d.node("Add", d.node("Erf", d.node("Div", "x", d.number(root))), d.number(1))
	m := d.load(t, d.node("Mul", d.node("Mul", "x", gate), d.number(0.5)))
	hidden := m.Net.Layers[0]
	if hidden.Act != activation.GELU || hidden.Dev != 0 || len(m.Net.Output().Terms) != 1 {
		t.Fatalf("lowered to %+v", m.Layers)
	}
	// The first weight is √2/root, so its square is rational.
	w := weightAt(hidden.Terms[0].W, 0)
	square := new(big.Rat).Quo(rat(2), new(big.Rat).Mul(rat(root), rat(root)))
	if !w.mul(w).holds(square) || w.rad > 1e-14 {
		t.Errorf("the weight is %v", w)
	}
}

func TestDeviationsCoverTheTrueFunction(t *testing.T) {
	d := newDraft(-1, 1)
	switched := d.node("Where", d.node("Greater", "x", d.number(15)), "x", d.node("Softplus", "x"))
	net := d.raw(t, switched).Net
	x := []float64{15.000001}
	if score := graph.NewEncloser(net).Scores(net, x)[0]; !score.Contains(x[0]) || score.Width() > 1e-6 {
		t.Errorf("the switched softplus at %v is enclosed by %v", x, score)
	}
	// Two that differ only at the threshold must not cancel.
	other := d.node("Where", d.node("Less", "x", d.number(15)), d.node("Softplus", "x"), "x")
	net = d.raw(t, d.node("Sub", switched, other)).Net
	if score := graph.NewEncloser(net).Scores(net, []float64{15})[0]; !score.Contains(softplus(15) - 15) {
		t.Errorf("their difference is enclosed by %v", score)
	}
}

func TestLabelBesideAnUnreadableOutput(t *testing.T) {
	d := newDraft(-1, 3)
	p := d.node("Softmax", "x")
	label := d.nodeWith("ArgMax", []string{p}, intAttr("axis", 1))
	d.graph = d.graph.bytes(12, encodePort(label, typeInt64))
	if m := d.load(t, d.node("ReduceMax", p, d.ints(1))); m.Head != LabelOnly || m.Net.Classes() != 3 || len(m.Warnings) != 1 {
		t.Errorf("head %q with %d classes and warnings %q", m.Head, m.Net.Classes(), m.Warnings)
	}
}

func TestBatchAxis(t *testing.T) {
	d := newDraft(3, 2)
	if m := d.raw(t, d.node("Tanh", "x")); m.Net.Inputs != 2 || m.Warnings != nil {
		t.Errorf("a fixed batch has %d inputs and warnings %q", m.Net.Inputs, m.Warnings)
	}
	if m := d.load(t, d.dense(d.node("Reshape", "x", d.ints(1, 6)), 1, 1, 2, 3, 4, 5, 6)); m.Net.Inputs != 6 || m.Warnings == nil {
		t.Errorf("no batch axis gives %d inputs and warnings %q", m.Net.Inputs, m.Warnings)
	}
	// Each line of the input has its own weights, so the lines are not rows.
	if m := d.load(t, d.node("ReduceSum", d.node("Mul", "x", d.tensor(Float64, []float64{1, 2, 3}, 3, 1)), d.ints(1))); m.Net.Classes() != 3 {
		t.Errorf("a score for each line gives %d classes", m.Net.Classes())
	}
	d = newDraft(-1, 2)
	if m := d.load(t, d.node("Reshape", "x", d.ints(1, 2))); m.Net.Inputs != 2 {
		t.Errorf("a graph for one row has %d inputs", m.Net.Inputs)
	}
}

func TestCheckNoticesAWrongNetwork(t *testing.T) {
	for _, head := range []string{"Identity", "Softmax", "Sigmoid", "ArgMin"} {
		d := newDraft(-1, 2)
		z, attrs := d.dense(d.node("Tanh", "x"), 2, 1, 2, 3, -4), []encoded(nil)
		if head == "ArgMin" {
			attrs = append(attrs, intAttr("axis", 1))
		}
		b := newBatch(new(source).decode("", d.bytes(d.nodeWith(head, []string{z}, attrs...))), new(source), 2, true)
		m, r := b.lower()
		factor := 1.001
		if head == "ArgMin" {
			factor = -1
		}
		for i := range m.Net.Output().Terms[0].W.Mat().Data {
			m.Net.Output().Terms[0].W.Mat().Data[i] *= factor
		}
		wantRefusal(t, catch(func() { b.check(m, r) }), "a plain evaluation of the graph gives")
	}
}

func TestNarrowTypes(t *testing.T) {
	for _, c := range []struct {
		typ     Type
		x, want float64
	}{
		{Float32, 0.1, float64(float32(0.1))}, {Float32, 1e-45, 0x1p-149}, {Float32, -1e300, -math.MaxFloat32},
		{Float16, 2049, 2048}, {Float16, 2051, 2052}, {Float16, 1e6, 65504}, {Float16, 0x1.8p-24, 0x1p-23},
		{BFloat16, 259, 260}, {Float64, 0.1, 0.1}, {typeUint8, 300, 255},
	} {
		if got := c.typ.Round(c.x); got != c.want {
			t.Errorf("%v rounds %v to %v, want %v", c.typ, c.x, got, c.want)
		}
	}
	d := newDraft(-1, 2)
	d.graph = d.graph.bytes(5, encoded{}.int(1, 2).int(2, int(BFloat16)).texts(8, "w").int(5, 0x3fc0).int(5, 0xc020))
	m := d.load(t, d.node("Mul", d.node("CastLike", "x", "w"), "w"))
	if got := m.Net.Output().Terms[0].W.Mat().Data; m.Precision != BFloat16 || m.InputType != Float64 || !slices.Equal(got, []float64{1.5, 0, 0, -2.5}) {
		t.Errorf("weights %v in %v, input in %v", got, m.Precision, m.InputType)
	}
}

func TestWrittenNetworksLoadAgain(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	acts := []activation.Func{activation.GELUTanh(0.8, 0.04), activation.LeakyReLU(0.1), activation.ELU(0.5), activation.Clip(-1, 2)}
	for _, name := range activation.Names() {
		act, _ := activation.ByName(name)
		acts = append(acts, act)
	}
	for _, act := range acts {
		net := testnet.Random(rng, act, 0.5, 3, 4, 5, 3)
		testnet.AddSkips(rng, net, 0.5)
		for typ, tolerance := range map[Type]float64{Float64: 1e-12, Float32: 1e-5} {
			var file bytes.Buffer
			if err := Write(&file, net, typ); err != nil {
				t.Fatal(err)
			}
			m, err := Parse(act.Name(), file.Bytes())
			if err != nil {
				t.Fatal(err)
			}
			x := testnet.Normal(rng, 3, 1)
			got, want := graph.NewPass(m.Net).Forward(m.Net, x), graph.NewPass(net).Forward(net, x)
			if !near(got, want, tolerance) || m.Layers[0].Activation != act.Name() || m.InputType != typ {
				t.Errorf("%s in %v: scores %v by %s, want %v", act.Name(), typ, got, m.Layers[0].Activation, want)
			}
		}
	}
}

// convNet has 3×32×32 inputs and 20,580 units, with batch normalisation.
func convNet() []byte {
	rng := rand.New(rand.NewPCG(4, 4))
	d := newDraft(-1, 3, 32, 32)
	random := func(sigma float64, shape ...int) string {
		return d.tensor(Float32, testnet.Normal(rng, size(shape), sigma), shape...)
	}
	block := func(x string, ins, outs, stride int) string {
		z := d.nodeWith("Conv", []string{x, random(0.1, outs, ins, 3, 3)}, intsAttr("pads", 1, 1, 1, 1), intsAttr("strides", stride, stride))
		variance := d.node("Exp", random(0.1, outs))
		return d.node("Tanh", d.node("BatchNormalization", z, random(1, outs), random(1, outs), random(1, outs), variance))
	}
	h := d.node("Flatten", block(block("x", 3, 16, 1), 16, 16, 2))
	return d.bytes(d.node("MatMul", d.node("Tanh", d.node("MatMul", h, random(0.02, 4096, 100))), random(0.1, 100, 10)))
}

func TestConvolutionsKeepTheirKernels(t *testing.T) {
	m, err := Parse("conv", convNet())
	if err != nil {
		t.Fatal(err)
	}
	if m.Net.Units() != 20580 {
		t.Errorf("%d units", m.Net.Units())
	}
	for i, fan := range []int{27, 144} {
		if w := m.Net.Layers[i].Terms[0].W; w.IsDense() || w.Fan != fan || distinctWeights(w) > 9*16*fan {
			t.Errorf("layer %d stores %d weights a row, want %d", i, w.Fan, fan)
		}
	}
}

func BenchmarkLoadConvNet(b *testing.B) {
	file := convNet()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse("conv", file); err != nil {
			b.Fatal(err)
		}
	}
}
