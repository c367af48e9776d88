package onnx

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/internal/testnet"
)

// A HeadCase is a random model of two features, with its output written a second
// time in Go. The tests of the whole library use it.
type HeadCase struct {
	Name   string
	File   []byte
	Output func(x []float64) []float64
	// Meaning is that of each element of the output. It is empty if a threshold must be refused.
	Meaning Meaning
	// Complementary is set if two elements are the probabilities of two classes.
	Complementary bool
}

// twin is a value of a graph, and the same value in Go.
type twin struct {
	name string
	at   func(x []float64) []float64
}

type twinDraft struct {
	*draft
	rng *rand.Rand
}

// then pairs a node of v with the function of the whole vector that it computes.
func (v twin) then(name string, f func([]float64) []float64) twin {
	return twin{name, func(x []float64) []float64 { return f(v.at(x)) }}
}

func (v twin) each(name string, f func(float64) float64) twin {
	return v.then(name, func(y []float64) []float64 { return mapped(y, f) })
}

func (v twin) fold(name string, f func([]float64) float64) twin {
	return v.then(name, func(y []float64) []float64 { return []float64{f(y)} })
}

// meet pairs a node of v and w with f of their elements. w may have just one.
func (v twin) meet(w twin, name string, f func(a, b float64) float64) twin {
	return twin{name, func(x []float64) []float64 {
		a, b := v.at(x), w.at(x)
		return mapped(upTo(len(a)), func(i int) float64 { return f(a[i], b[i%len(b)]) })
	}}
}

func total(y []float64) (sum float64) {
	for _, v := range y {
		sum += v
	}
	return sum
}

// logits are affine in the input, with a bias that is cast to float32 and back.
func (d twinDraft) logits(n int) twin {
	w, bias := testnet.Normal(d.rng, 2*n, 1.5), testnet.Normal(d.rng, n, 1)
	bias = mapped(bias, func(b float64) float64 { return b + 1<<20 }) // so that the cast rounds to eighths
	rounded := d.with("Sub", d.cast(Float64, d.cast(Float32, d.tensor(Float64, bias, n))), 1<<20)
	return twin{d.node("Add", d.dense("x", n, w...), rounded), func(x []float64) []float64 {
		return mapped(upTo(n), func(i int) float64 { return x[0]*w[i] + x[1]*w[n+i] + (float64(float32(bias[i])) - 1<<20) })
	}}
}

func (d twinDraft) sigmoid(v twin) twin { return v.each(d.node("Sigmoid", v.name), sigmoid) }
func (d twinDraft) exp(v twin) twin     { return v.each(d.node("Exp", v.name), math.Exp) }
func (d twinDraft) log(v twin) twin     { return v.each(d.node("Log", v.name), math.Log) }
func (d twinDraft) sum(v twin) twin     { return v.fold(d.reduce("ReduceSum", v.name), total) }

func (d twinDraft) affine(v twin, gain, offset float64) twin {
	return v.each(d.with("Add", d.with("Mul", v.name, gain), offset), func(y float64) float64 { return gain*y + offset })
}

func (d twinDraft) softmax(v twin) twin {
	return v.then(d.node("Softmax", v.name), func(y []float64) []float64 { return throughHead(Softmax, y) })
}

func (d twinDraft) normalised(v twin) twin {
	sum := d.sum(v)
	return v.meet(sum, d.node("Div", v.name, sum.name), func(a, b float64) float64 { return a / b })
}

func (d twinDraft) clamp(v twin) twin {
	lo := []float64{0x1p-13, 0.05, 0.27}[d.rng.IntN(3)]
	name := d.node("Clip", v.name, d.number(lo), d.number(1-lo))
	if d.rng.IntN(2) == 0 {
		name = d.with("Min", d.with("Max", v.name, lo), 1-lo)
	}
	return v.each(name, func(y float64) float64 { return min(max(y, lo), 1-lo) })
}

func (d twinDraft) mean(v, w twin) twin {
	return v.meet(w, d.node("Mean", v.name, w.name), func(a, b float64) float64 { return (a + b) / 2 })
}

// probability is one value in [0, 1], built from others to the given depth.
func (d twinDraft) probability(depth int) twin {
	if depth == 0 {
		switch z := d.logits(1); d.rng.IntN(6) {
		case 0:
			return d.affine(d.exp(d.affine(d.exp(z), -1, 0)), -1, 1)
		case 1:
			return d.exp(d.log(d.sigmoid(z)))
		case 2:
			return d.affine(z.each(d.node("Tanh", z.name), math.Tanh), 0.5, 0.5)
		case 3:
			p := d.softmax(d.logits(2 + d.rng.IntN(2)))
			return p.fold(d.column(p.name, 1), func(y []float64) float64 { return y[1] })
		default:
			return d.sigmoid(z)
		}
	}
	switch p, several := d.probability(depth-1), d.sigmoid(d.logits(3)); d.rng.IntN(8) {
	case 0:
		return d.clamp(p)
	case 1:
		return d.affine(several.fold(d.reduce("ReduceMax", several.name), slices.Max), -1, 1)
	case 2:
		return several.fold(d.reduce("ReduceMean", several.name), func(y []float64) float64 { return total(y) / 3 })
	case 3:
		return d.mean(p, d.probability(depth-1))
	case 4:
		return d.affine(p, -1, 1)
	case 5:
		q := d.probability(depth - 1)
		return p.meet(q, d.node("Mul", p.name, q.name), func(a, b float64) float64 { return a * b })
	default:
		q := d.probability(depth - 1)
		return p.meet(q, d.node("Min", p.name, q.name), math.Min)
	}
}

// distribution is a vector of probabilities that sum to 1.
func (d twinDraft) distribution(n int) twin {
	switch z := d.logits(n); d.rng.IntN(6) {
	case 0:
		return d.softmax(d.softmax(z))
	case 1:
		return d.normalised(d.sigmoid(z))
	case 2:
		return d.normalised(d.exp(z))
	case 3:
		return d.mean(d.softmax(z), d.softmax(d.logits(n)))
	case 4:
		return d.mean(d.normalised(d.sigmoid(z)), d.normalised(d.sigmoid(d.logits(n))))
	default:
		return d.softmax(z)
	}
}

// RandomHead draws a case.
func RandomHead(rng *rand.Rand) HeadCase {
	d, n := twinDraft{newDraft(-1, 2), rng}, 2+rng.IntN(2)
	var y twin
	c := HeadCase{Meaning: Probability, Complementary: true}
	switch rng.IntN(12) {
	case 0:
		c.Name, c.Meaning, y = "logits", Logit, d.logits(1+rng.IntN(3))
	case 1:
		c.Name, c.Complementary, y = "sigmoids", false, d.sigmoid(d.logits(n))
	case 2:
		c.Name, y = "clamped distribution", d.clamp(d.distribution(n))
	case 3:
		c.Name, c.Meaning, y = "percent", "", d.affine(d.distribution(n), 100, 0)
	case 4:
		c.Name, c.Meaning, y = "guarded logarithm", LogProbability, d.log(d.affine(d.distribution(n), 1, 1e-7))
	case 5:
		z := d.logits(n)
		sum := d.log(d.sum(d.exp(z)))
		c.Name, c.Meaning, y = "log-sum-exp", LogProbability, z.meet(sum, d.node("Sub", z.name, sum.name), func(a, b float64) float64 { return a - b })
	case 6, 7:
		c.Name, y = "distribution", d.distribution(n)
	case 8:
		c.Name, c.Meaning, y = "log-probability", LogProbability, d.log(d.sigmoid(d.logits(1)))
	default:
		c.Name, y = "probability", d.probability(rng.IntN(3))
	}
	c.File, c.Output = d.bytes(y.name), y.at
	return c
}
