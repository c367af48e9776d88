// Package quadratic checks certificates that set the curvature of all units together
// against that of a Euclidean ball. Comments cite the numbered steps of
// docs/proofs/quadratic.md.
package quadratic

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// While every number in a certificate is below hugeValue, all underflow in its
// check adds up to less than underflow (quadratic.md, step 6).
const (
	hugeValue = 0x1p150
	underflow = 0x1p-200
)

// A Certificate proposes a lower bound on ½|v|² + Mu·g, for a margin g. Its
// slices hold one value for each hidden unit, layer after layer. Any values
// give a valid bound or none; good ones give a tight bound.
type Certificate struct {
	Mu float64
	// Multiplier is the multiplier p of the unit's defining equation, and Anchor the
	// output ĥ about which its quadratic is written.
	Multiplier, Anchor []float64
	// Curvature, Slope and Penalty are a, m and τ in ½a·δ² − ½τ·(η − m·δ)².
	// Penalty must be positive in a layer that feeds a hidden layer.
	Curvature, Slope, Penalty []float64
	// Slack is how much of the bound the check may give away to save time.
	Slack float64
}

// NewCertificate returns a zero certificate for that many hidden units.
func NewCertificate(units int) *Certificate {
	part := func() []float64 { return make([]float64, units) }
	return &Certificate{Multiplier: part(), Anchor: part(), Curvature: part(), Slope: part(), Penalty: part()}
}

func (c *Certificate) inRange() bool {
	for _, v := range [][]float64{c.Multiplier, c.Anchor, c.Curvature, c.Slope, c.Penalty} {
		if !(graph.MaxAbs(v) < hugeValue) {
			return false
		}
	}
	for _, tau := range c.Penalty {
		if tau < 0 {
			return false
		}
	}
	return c.Mu >= 0 && c.Mu < hugeValue
}

// A Scope is the set of steps that a check speaks of: those no longer than
// Radius at which every hidden pre-activation lies in its range.
type Scope struct {
	Radius float64
	Z      []interval.I
}

// A Checker checks certificates on one goroutine. It must serve its frame.
type Checker struct {
	frame *graph.Frame
	form  *Form
	scan  scanner
	units []unit
	// inputRad bounds the norm of the radii in each row of the frame's B.
	inputRad []float64

	// One value for each unit, the scores included.
	multiplier, centre, pull, noise, size, spread []float64
	stacked, anchor                               []float64

	// bound is the result of the last check, or −∞.
	bound float64
}

// maxUnits keeps the form's matrices under a gigabyte or so.
const maxUnits = 4096

// Serves reports whether a frame's graphs have a quadratic form.
func Serves(f *graph.Frame) bool {
	return f.HasRowSpace() && len(f.Step.Hidden()) > 0 && f.Offset[0] == 0 && f.Step.Elementwise() && f.Step.Units() <= maxUnits
}

// NewChecker returns a checker for the networks that f.At makes.
func NewChecker(f *graph.Frame) *Checker {
	c := &Checker{frame: f, form: NewForm(f), units: make([]unit, f.Step.Units())}
	all := len(c.units) + f.Step.Classes()
	for _, v := range []*[]float64{&c.multiplier, &c.centre, &c.pull, &c.noise, &c.size, &c.spread} {
		*v = make([]float64, all)
	}
	c.stacked, c.anchor = make([]float64, f.B.Rows), make([]float64, f.A.Cols)
	c.inputRad = make([]float64, f.B.Rows)
	for l, layer := range f.Step.Layers {
		for _, t := range layer.Terms {
			if t.From != graph.Input || t.W.Exact() {
				continue
			}
			for k := range t.W.Rows {
				f.Block(c.inputRad, l)[k] = graph.Norm(t.W.Row(k).Rad)
			}
		}
	}
	return c
}

// Check returns a number that ½|v|² + Mu·g cannot fall below
// within the scope, or −∞ if the certificate proves nothing.
func (c *Checker) Check(net *graph.Graph, g graph.Margin, cert *Certificate, scope Scope) float64 {
	c.bound = math.Inf(-1)
	if !cert.inRange() || !(scope.Radius < hugeValue) || !c.form.Factor(cert.Curvature, cert.Slope, cert.Penalty) {
		return c.bound
	}
	margin := c.place(net, g, cert)
	for l, layer := range net.Hidden() {
		from, to := c.form.Span(l)
		for k := from; k < to; k++ {
			c.units[k] = unit{
				lo: scope.Z[k].Lo, hi: scope.Z[k].Hi, centre: c.centre[k], anchor: cert.Anchor[k],
				p: c.multiplier[k], q: c.pull[k], a: cert.Curvature[k], m: cert.Slope[k], tau: cert.Penalty[k],
			}
		}
		if !c.scan.minimise(layer.Act, c.units[from:to], cert.Slack/float64(len(c.units))) {
			return c.bound
		}
	}
	reach := interval.Up(scope.Radius + graph.Norm(c.anchor))
	c.measureNoise(net, reach)
	loss := c.loss(reach)

	// Step 5: add up, and pay for the rounding of the sum itself. Each cost has room for its own.
	sum := kernel.Dot(c.anchor, c.anchor) / 2
	size := sum + math.Abs(cert.Mu*margin) + math.Abs(cert.Mu*g.Offset.Lo)
	sum += cert.Mu*margin + cert.Mu*g.Offset.Lo
	for i := range c.units {
		sum += c.units[i].least
		size += math.Abs(c.units[i].least)
	}
	if bound := interval.Down(sum - (c.form.gamma*size + loss + underflow)); bound < math.MaxFloat64 {
		c.bound = bound
	}
	return c.bound
}

// Distance turns a result of Check into a proved distance: every step of the
// scope at which the margin is not positive is at least this long.
func Distance(bound float64) float64 {
	if !(bound > 0) {
		return 0
	}
	return interval.Down(math.Sqrt(min(2*bound, math.MaxFloat64)))
}

// place computes the anchor û = −Aᵀp, each unit's centre ẑ and its pull q, and
// returns the margin ĝ at the anchor, without its offset (step 1).
func (c *Checker) place(net *graph.Graph, g graph.Margin, cert *Certificate) float64 {
	f, hidden := c.frame, len(c.units)
	clear(c.multiplier[copy(c.multiplier, cert.Multiplier):])
	g.Each(func(k int, sign float64) { c.multiplier[hidden+k] += sign * cert.Mu })
	for l := range net.Layers {
		for k := range f.Block(c.stacked, l) {
			f.Block(c.stacked, l)[k] = -c.form.Layer(c.multiplier, l)[k]
		}
	}
	kernel.MulVecT(c.anchor, f.A, c.stacked)
	kernel.MulVec(c.stacked, f.A, c.anchor)
	clear(c.pull)
	for l, layer := range net.Layers {
		z := c.form.Layer(c.centre, l)
		copy(z, layer.Bias)
		for _, t := range layer.Terms {
			if t.From == graph.Input {
				kernel.Axpy(1, f.Block(c.stacked, l), z)
				continue
			}
			t.W.AddMul(z, c.form.Layer(cert.Anchor, t.From))
			t.W.AddMulT(c.form.Layer(c.pull, t.From), c.form.Layer(c.multiplier, l))
		}
	}
	return graph.Margin{Plus: g.Plus, Minus: g.Minus}.At(c.centre[hidden:])
}

// measureNoise bounds, for each unit, how far the true pre-activation and the
// computed centre can be from their stored linear equation (step 1).
func (c *Checker) measureNoise(net *graph.Graph, reach float64) {
	gamma := c.form.gamma
	for l, layer := range net.Layers {
		noise := c.form.Layer(c.noise, l)
		for k, b := range layer.Bias {
			noise[k] = gamma*math.Abs(b) + kernel.Tiny
		}
		for k, r := range layer.BiasRad {
			noise[k] += r
		}
		for _, t := range layer.Terms {
			if t.From != graph.Input {
				t.W.AddAbs(noise, c.form.Layer(c.spread, t.From))
				t.W.AddRad(noise, c.form.Layer(c.size, t.From))
				continue
			}
			rad := c.frame.Block(c.inputRad, l)
			for k, norm := range c.frame.Block(c.frame.Norms, l) {
				noise[k] += (gamma*norm + rad[k]) * reach
			}
		}
		if layer.Act == nil {
			return
		}
		from, to := c.form.Span(l)
		for k := from; k < to; k++ {
			u := &c.units[k]
			c.size[k] = math.Abs(u.anchor) + u.rest + math.Abs(u.m)*u.far + layer.Dev
			c.spread[k] = gamma*c.size[k] + layer.Dev
		}
	}
}

// loss bounds what noise and the rounding of J take from the bound (step 4). It
// leaves each unit's drift f in c.spread.
func (c *Checker) loss(reach float64) float64 {
	loss, rests := 0.0, 0.0
	for k, p := range c.multiplier {
		loss += 6 * math.Abs(p) * c.noise[k]
	}
	for i := range c.units {
		u := &c.units[i]
		rests += u.tau * u.rest * u.rest
	}
	length := 4 * (reach + math.Sqrt(rests))
	drifts := 0.0
	for k := range c.units {
		u := &c.units[k]
		f := 3*c.noise[k] + c.form.rowErr[k]*length
		tilt := math.Abs(u.m) * f
		loss += math.Abs(u.a)*f*(u.far+f) + u.tau*tilt*(u.rest+tilt)
		drifts += u.tau * tilt * tilt
		c.spread[k] = f
	}
	if !(math.Sqrt(drifts) <= length/2) {
		return math.Inf(1)
	}
	return 2 * loss
}

// Confine narrows the scope's ranges to what they can be at a step where the
// margin of the last Check is not positive (step 7). The scope must be that check's.
// It reports whether any such step may remain.
func (c *Checker) Confine(scope Scope) bool {
	if math.IsInf(c.bound, -1) {
		return true
	}
	gap := interval.Up(interval.Up(scope.Radius*scope.Radius) - 2*c.bound)
	if gap < 0 {
		return false
	}
	for k, variance := range c.form.variances() {
		// Both terms have room to spare for this rounding.
		half := math.Sqrt(gap)*math.Sqrt(variance) + c.spread[k]
		if !(half < hugeValue) {
			continue
		}
		scope.Z[k].Lo = max(scope.Z[k].Lo, interval.Down(c.centre[k]-half))
		scope.Z[k].Hi = min(scope.Z[k].Hi, interval.Up(c.centre[k]+half))
		if scope.Z[k].Lo > scope.Z[k].Hi {
			return false
		}
	}
	return true
}
