package schedule

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// A trap is a network and a point, built to draw a false proof.
type trap struct {
	rng     *rand.Rand
	net     *graph.Graph
	x       []float64
	options Options
	// to is nil, or the classes of a target that is a change of class.
	to []int
	// missing lists the features that the solver is not told, and that stand for their value in x.
	missing []int
	// image says that the network has convolutions.
	image bool
	// planted is nil, or a point that was meant to meet the goal.
	planted []float64
	// folded says that the solver proved something by a folded certificate, and confined that one was to narrow ranges.
	folded, confined bool
}

// A family turns an ordinary random network into a trap.
type family struct {
	name  string
	twist func(*trap)
}

var families = []family{
	{"random", func(*trap) {}},
	{"pocket", (*trap).plantPocket},
	{"twins", (*trap).addTwins},
	{"scaled", (*trap).rescale},
	{"low-rank", (*trap).lowerRank},
	{"pocket", (*trap).plantPocket},
	{"boundary", (*trap).moveBoundary},
	{"radii", (*trap).addRadii},
	{"odd", (*trap).mangle},
	{"joins", (*trap).addJoins},
	{"irregular", (*trap).makeIrregular},
	{"far", (*trap).moveFar},
	{"quotients", (*trap).addQuotient},
	{"pocket", (*trap).plantPocket},
}

func everyActivation() []activation.Func {
	all := []activation.Func{
		activation.GELUTanh(0.7978845608028654, 0.044715), activation.ELU(1), activation.ELU(2.5), activation.Clip(-0.5, 1),
		activation.LeakyReLU(0.1), activation.LeakyReLU(-0.7), activation.ReLU, activation.Tanh,
	}
	for _, name := range activation.Names() {
		act, _ := activation.ByName(name)
		all = append(all, act)
	}
	return all
}

var trapActivations = everyActivation()

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

func (t *trap) oneIn(n int) bool { return t.rng.IntN(n) == 0 }

// decades returns 10 to a power between lo and hi.
func (t *trap) decades(lo, hi float64) float64 { return math.Pow(10, lo+(hi-lo)*t.rng.Float64()) }

// drawNetwork draws one of depth 1 to 4, with weights from tiny to saturating.
func (t *trap) drawNetwork() {
	rng := t.rng
	sizes, widest := []int{pick(rng, 1, 2, 2, 2, 3, 4, 5, 5, 6, 6, 8, 8, 12, 20)}, pick(rng, 2, 4, 6)
	if t.oneIn(25) {
		sizes[0], widest = pick(rng, 50, 300, 784), pick(rng, 6, 16)
	}
	// Wide and sparse layers, like convolutions, have proofs of their own.
	sparse := t.oneIn(15)
	if sparse || t.oneIn(150) {
		sizes[0], widest = pick(rng, 10, 30, 120), pick(rng, 16, 24, 24, 70)
	}
	for range pick(rng, 1, 1, 1, 2, 2, 3, 4) {
		sizes = append(sizes, 1+rng.IntN(widest))
	}
	gain := pick(rng, t.decades(-6, 0), 1, 1.5, 2, t.decades(0, 0.7), t.decades(0.5, 2))
	t.net = testnet.Random(rng, pick(rng, trapActivations...), gain, append(sizes, pick(rng, 2, 2, 3, 4))...)
	if t.oneIn(3) {
		testnet.AddSkips(rng, t.net, gain)
	}
	for l := range t.net.Hidden() {
		if sparse {
			t.thin(&t.net.Layers[l], 0.25)
		}
		if t.oneIn(4) {
			t.net.Layers[l].Act = pick(rng, trapActivations...)
		}
	}
}

// newTrap draws a network, a point and options, and twists them. One trap in four
// gets the twist of a second family too. A property's region is a plain box.
func newTrap(rng *rand.Rand, f family, property bool) *trap {
	t := &trap{rng: rng}
	if t.image = t.oneIn(10); t.image {
		t.drawConvolutions()
	} else {
		t.drawNetwork()
	}
	t.x = testnet.Normal(rng, t.net.Inputs, 1)
	t.drawOptions(!property && t.oneIn(3))
	if !t.oneIn(4) {
		t.balance()
	}
	if t.oneIn(4) {
		pick(rng, (*trap).addTwins, (*trap).rescale, (*trap).lowerRank, (*trap).mangle, (*trap).addJoins, (*trap).makeIrregular, (*trap).addQuotient)(t)
	}
	_, general := t.options.Target.(question.Goal)
	if general && f.name == "pocket" {
		t.options.Target = t.drawGoal()
	}
	if f.twist(t); general && f.name != "pocket" {
		t.options.Target = t.drawGoal()
	}
	return t
}

func (t *trap) drawOptions(constrained bool) {
	o, n := &t.options, t.net.Inputs
	o.Norm = pick(t.rng, question.L2, question.L2, question.L2, question.LInf, question.LInf, question.L1)
	if t.oneIn(3) {
		spread, frozen := pick(t.rng, 0, 0.5, 3), pick(t.rng, 0, 0, 0.3, 0.8)
		for range n {
			s := t.decades(-spread, spread)
			if t.rng.Float64() < frozen {
				s = 0
			}
			o.Scale = append(o.Scale, s)
		}
	}
	if constrained {
		t.drawConstraints()
	}
	if t.oneIn(4) {
		for _, x := range t.x {
			o.Lo = append(o.Lo, x-pick(t.rng, 0, t.decades(-2, 1), 3, math.Inf(1)))
			o.Hi = append(o.Hi, x+pick(t.rng, 0, t.decades(-2, 1), 3, math.Inf(1)))
		}
	}
	switch t.rng.IntN(12) {
	case 0, 1:
		t.to = t.rng.Perm(t.net.Classes())[:1+t.rng.IntN(t.net.Classes()-1)]
		o.Target = question.ClassChange{To: t.to}
	case 2:
		o.Target = question.Drift{Outputs: t.rng.Perm(t.net.Classes())[:1+t.rng.IntN(2)], Delta: t.decades(-2, 0)}
	case 3:
		o.Target = question.Goal{} // newTrap draws one, once the scores are settled
	}
}

// drawGoal returns clauses of one to three margins, with uncertain offsets. Each holds,
// or nearly does, at some point near x.
func (t *trap) drawGoal() (goal question.Goal) {
	for range 1 + t.rng.IntN(3) {
		var clause question.Clause
		scores := t.scores(t.pointAt(testnet.Normal(t.rng, len(t.x), 1), t.decades(-1, 0.5)))
		for range 1 + t.rng.IntN(3) {
			pair := t.rng.Perm(len(scores) + 1)
			m := graph.Margin{Plus: pair[0] - 1, Minus: pair[1] - 1}
			if value := m.At(scores); math.Abs(value) < 1e300 {
				m.Offset = interval.Ball(-value, pick(t.rng, 0, 0, t.decades(-9, -3)*math.Abs(value)))
			}
			if m.At(t.scores(t.x)) < 0 && len(clause) == 0 {
				m = graph.Margin{Plus: m.Minus, Minus: m.Plus, Offset: m.Offset.Neg()}
			}
			clause = append(clause, m)
		}
		goal = append(goal, clause)
	}
	return goal
}

// addJoins turns some layers into products and maxima.
func (t *trap) addJoins() {
	if t.net.Elementwise() && !t.image {
		testnet.AddJoins(t.rng, t.net)
		t.balance()
	}
}

// irregular activations have a jump, or are not defined everywhere, or grow or turn without end.
var irregular = []activation.Func{
	activation.Reciprocal, activation.Sqrt, activation.Rsqrt, activation.Log, activation.Power(1.5), activation.Power(-2),
	activation.Floor, activation.Ceil, activation.Round, activation.Sign, activation.Square, activation.Power(3), activation.Sin, activation.Cos,
}

// makeIrregular gives a layer such an activation, and moves its units to the positive side at x.
func (t *trap) makeIrregular() {
	l := t.rng.IntN(max(len(t.net.Hidden()), 1))
	layer, pass := &t.net.Layers[l], graph.NewPass(t.net)
	if pass.Forward(t.net, t.x); layer.Act == nil || !(graph.MaxAbs(pass.Z[l]) < 1e6) {
		return
	}
	layer.Act = pick(t.rng, irregular...)
	for k, z := range pass.Z[l] {
		layer.Bias[k] += math.Abs(z) - z + t.decades(-2, 0.5)
	}
	if t.oneIn(2) {
		t.addCliff()
	}
	t.balance()
}

// addCliff adds a unit whose domain ends nearby. It reaches the scores through a bounded
// activation, with little weight or none, so that they give no sign of the edge.
func (t *trap) addCliff() {
	at, normal := len(t.net.Hidden()), testnet.Normal(t.rng, len(t.x), 1)
	cliff := pick(t.rng, activation.Log, activation.Sqrt, activation.Reciprocal, activation.Rsqrt, activation.Power(1.5))
	t.net.Layers = slices.Insert(t.net.Layers, at,
		testnet.Layer(graph.Input, cliff, [][]float64{normal}, t.decades(-2, 0)-floats.Dot(normal, t.x)),
		testnet.Layer(at, pick(t.rng, activation.Tanh, activation.Sigmoid, activation.Clip(-1, 1)), [][]float64{{1}}, 0))
	out := t.net.Output()
	weights := testnet.Normal(t.rng, out.Width(), pick(t.rng, 0, t.decades(-6, -1)))
	out.Terms = append(out.Terms, graph.Term{From: at + 1, W: graph.Dense(out.Width(), 1, weights, nil)})
}

// addQuotient divides what the scores read by a value of the input, as a softmax, a layer norm
// or a ratio of features does. The divisor of the last may reach 0 nearby.
func (t *trap) addQuotient() {
	out, at := *t.net.Output(), len(t.net.Hidden())
	if len(out.Terms) == 0 {
		return
	}
	from, width := out.Terms[0].From, out.Terms[0].W.Cols
	n := min(width, 2+t.rng.IntN(3))
	dense := func(from, rows, cols int) graph.Term {
		return graph.Term{From: from, W: graph.Dense(rows, cols, testnet.Normal(t.rng, rows*cols, 1/math.Sqrt(float64(cols))), nil)}
	}
	parts := graph.Layer{Terms: []graph.Term{dense(from, n, width)}, Bias: testnet.Normal(t.rng, n, 0.3)}
	divisor := testnet.Layer(at, activation.Reciprocal, [][]float64{slices.Repeat([]float64{1}, n)}, 0)
	numerator := graph.Term{From: at, W: graph.Dense(n, n, identity(n), nil)}
	switch t.rng.IntN(3) {
	case 0:
		parts.Act = activation.Exp
	case 1:
		parts.Act, divisor.Act, divisor.Bias[0] = activation.Square, activation.Rsqrt, pick(t.rng, 0, 1e-5, 1)
		numerator = parts.Terms[0]
		clear(parts.Bias)
	default:
		parts.Act, divisor.Bias[0] = pick(t.rng, trapActivations...), t.rng.NormFloat64()
	}
	numerator.W = graph.Dense(2*n, numerator.W.Cols, append(slices.Clone(numerator.W.Mat().Data), make([]float64, n*numerator.W.Cols)...), nil)
	inverse := graph.Term{From: at + 1, W: graph.Dense(2*n, 1, append(make([]float64, n), slices.Repeat([]float64{1}, n)...), nil)}
	product := graph.Layer{Terms: []graph.Term{numerator, inverse}, Bias: make([]float64, 2*n), Op: graph.Product{}}
	out.Terms = append(out.Terms[t.rng.IntN(2):], dense(at+2, out.Width(), n))
	t.net.Layers = append(t.net.Layers[:at], parts, divisor, product, out)
	t.balance()
}

func identity(n int) []float64 {
	val := make([]float64, n*n)
	for i := range n {
		val[i*n+i] = 1
	}
	return val
}

func (t *trap) scores(x []float64) []float64 { return graph.NewPass(t.net).Forward(t.net, x) }

// shiftScore adds to a class's bias, unless the network overflows.
func (t *trap) shiftScore(class int, by float64) {
	if bias := &t.net.Output().Bias[class]; math.Abs(*bias+by) < math.MaxFloat64 {
		*bias += by
	}
}

// balance brings all classes close at some point near x, so that there is a boundary.
func (t *trap) balance() {
	meet := testnet.Normal(t.rng, len(t.x), t.decades(-0.7, 0.3))
	for i, x := range t.x {
		meet[i] += x
	}
	here := t.scores(t.x)
	for c, s := range t.scores(meet) {
		t.shiftScore(c, (s-here[c])*t.rng.Float64()/4-s)
	}
}

// edit rewrites the terms for which which is true. One in blocks stays so.
func (t *trap) edit(which func(layer, from int) bool, change func(rows [][]float64)) {
	for l, layer := range t.net.Layers {
		for i, term := range layer.Terms {
			if !which(l, term.From) {
				continue
			}
			val := slices.Clone(term.W.Mat().Data)
			change(slices.Collect(slices.Chunk(val, term.W.Cols)))
			if layer.Terms[i].W = graph.Dense(term.W.Rows, term.W.Cols, val, nil); !term.W.IsDense() {
				layer.Terms[i].W = withoutZeros(layer.Terms[i].W)
			}
		}
	}
}

func withoutZeros(w *graph.Matrix) *graph.Matrix {
	rows := make([]graph.Row, w.Rows)
	for i := range rows {
		for j, v := range w.Row(i).Val {
			if v != 0 {
				rows[i].Cols, rows[i].Val = append(rows[i].Cols, int32(j)), append(rows[i].Val, v)
			}
		}
	}
	return graph.FromRows(w.Cols, rows)
}

func into(l int) func(int, int) bool  { return func(layer, _ int) bool { return layer == l } }
func outOf(l int) func(int, int) bool { return func(_, from int) bool { return from == l } }

// addTwins makes a layer's second unit a near copy of its first, and has the
// layers above read their difference with a huge weight.
func (t *trap) addTwins() {
	l := t.rng.IntN(len(t.net.Layers))
	layer, huge := &t.net.Layers[l], t.decades(2, 13)
	if layer.Outputs() < 2 {
		return
	}
	apart := pick(t.rng, 0.0, 1, 1, 1) / huge
	layer.Bias[1] = layer.Bias[0] + apart*layer.Bias[1]
	t.edit(into(l), func(w [][]float64) {
		for j := range w[0] {
			w[1][j] = w[0][j] + apart*w[1][j]
		}
	})
	t.edit(outOf(l), func(w [][]float64) {
		for _, row := range w {
			row[0], row[1] = row[0]-huge*row[1], huge*row[1]
		}
	})
	t.balance()
}

// rescale multiplies inputs, units or scores by 2^±40, or now and then by enough
// to overflow or underflow the squares.
func (t *trap) rescale() {
	power := pick(t.rng, 40, 40, 40, 40, 20, 10, 140, 480) * pick(t.rng, -1, 1)
	l, alike := t.rng.IntN(len(t.net.Layers)+1)-1, t.oneIn(2)
	width := t.net.Inputs
	if l != graph.Input {
		width = t.net.Layers[l].Width()
	}
	by := slices.Repeat([]float64{math.Ldexp(1, power)}, width)
	for k := range by {
		if !alike && l < len(t.net.Hidden()) {
			by[k] = math.Ldexp(1, int(float64(power)*(2*t.rng.Float64()-1)))
		}
		if l == graph.Input && t.discrete(k) {
			by[k] = 1
		}
	}
	scaled := [][]float64{t.x, t.options.Lo, t.options.Hi}
	if l != graph.Input {
		scaled = [][]float64{t.net.Layers[l].Bias}
	}
	for _, v := range scaled {
		for k := range v {
			v[k] *= by[k]
		}
	}
	t.edit(into(l), func(w [][]float64) {
		for k, row := range w {
			for j := range row {
				row[j] *= by[k]
			}
		}
	})
	t.edit(outOf(l), func(w [][]float64) {
		for _, row := range w {
			for j := range row {
				row[j] /= by[j]
			}
		}
	})
}

// moveFar adds a large number to the inputs that slide, or to all the scores. The biases take it
// off again, and so does each margin, with a rounding error that dwarfs the tolerance.
func (t *trap) moveFar() {
	by, out := t.decades(6, 14.5), t.net.Output()
	if t.oneIn(3) {
		by *= graph.MaxAbs(t.scores(t.x))
		for class := range out.Bias {
			t.shiftScore(class, by)
		}
		return
	}
	back := make([]float64, len(t.x))
	for i := range back {
		if !t.discrete(i) {
			back[i] = by * t.rng.NormFloat64()
		}
	}
	for _, v := range [][]float64{t.x, t.options.Lo, t.options.Hi} {
		floats.Sub(v, back[:len(v)])
	}
	for _, layer := range t.net.Layers {
		for _, term := range layer.Terms {
			if term.From == graph.Input {
				term.W.AddMul(layer.Bias, back)
			}
		}
	}
}

// lowerRank makes the rows of some terms combinations of a few, exactly or nearly.
func (t *trap) lowerRank() {
	rank, rest := 1+t.rng.IntN(3), pick(t.rng, 0, 0, t.decades(-12, -4))
	t.edit(func(_, from int) bool { return from == graph.Input || t.oneIn(2) }, func(w [][]float64) {
		for _, row := range w[min(rank, len(w)):] {
			mix := testnet.Normal(t.rng, rank, 1)
			for j := range row {
				row[j] *= rest
				for k, c := range mix {
					row[j] += math.Round(2*c) / 2 * w[k][j]
				}
			}
		}
	})
	t.balance()
}

// moveBoundary puts x on the boundary, or within a few roundings of it.
func (t *trap) moveBoundary() {
	scores := t.scores(t.x)
	class := graph.Best(scores)
	rival := (class + 1 + t.rng.IntN(len(scores)-1)) % len(scores)
	gap := pick(t.rng, 0, t.decades(-17, -13), t.decades(-14, -11), t.decades(-12, -6))
	t.shiftScore(rival, scores[class]-scores[rival]-gap*graph.MaxAbs(scores))
}

// addRadii makes some of the weights, biases and activations uncertain.
func (t *trap) addRadii() {
	share := t.decades(-7, -1.5)
	radii := func(val []float64) (rad []float64) {
		if t.oneIn(2) {
			for _, v := range val {
				rad = append(rad, share*(math.Abs(v)+pick(t.rng, 0, graph.MaxAbs(val))))
			}
		}
		return rad
	}
	for l := range t.net.Layers {
		layer := &t.net.Layers[l]
		layer.BiasRad = radii(layer.Bias)
		for i, term := range layer.Terms {
			w := term.W
			layer.Terms[i].W = w.MapRows(w.Cols, func(_ int, row graph.Row) graph.Row {
				return graph.Row{Cols: row.Cols, Val: row.Val, Rad: radii(row.Val)}
			})
		}
		if layer.Act != nil && t.oneIn(3) {
			layer.Dev = share
		}
	}
}

// mangle makes the graph one that training would not give.
func (t *trap) mangle() {
	for range 1 + t.rng.IntN(3) {
		l := t.rng.IntN(len(t.net.Layers))
		layer := &t.net.Layers[l]
		switch t.rng.IntN(6) {
		case 0:
			layer.Terms = layer.Terms[min(1, len(layer.Terms)):]
		case 1:
			t.edit(into(l), func(w [][]float64) { clear(w[t.rng.IntN(len(w))]) })
		case 2:
			last := len(t.net.Hidden())
			t.edit(into(last), func(w [][]float64) { copy(w[0], w[1]) })
			t.net.Layers[last].Bias[0] = t.net.Layers[last].Bias[1] + pick(t.rng, 0, 0, 1e-3)
		case 3:
			linear := testnet.Random(t.rng, nil, 1, t.net.Inputs, t.net.Classes())
			if t.oneIn(2) {
				t.net = linear
			} else if out := t.net.Output(); !slices.ContainsFunc(out.Terms, func(u graph.Term) bool { return u.From == graph.Input }) {
				out.Terms = append(out.Terms, linear.Layers[0].Terms...)
			}
		default:
			t.thin(layer, pick(t.rng, 0, 0.3, 0.6, 0.6, 1))
		}
	}
}

// thin makes a layer's terms sparse, with about that share of their entries.
func (t *trap) thin(layer *graph.Layer, kept float64) {
	for k, term := range layer.Terms {
		var val []float64
		var index []int32
		w, start := term.W, []int32{0}
		for i := range w.Rows {
			for p, j := range w.Row(i).Cols {
				if t.rng.Float64() < kept {
					val, index = append(val, w.Row(i).Val[p]), append(index, j)
				}
			}
			start = append(start, int32(len(val)))
		}
		layer.Terms[k].W = graph.Sparse(w.Rows, w.Cols, start, index, val, nil)
	}
}
