// Package lipschitz proves Lipschitz constants of a network's margins on all of
// Rⁿ, and encloses their means under Gaussian noise. The network meant is the one
// without its layers' Dev. The derivations are in docs/proofs/concentration.md.
package lipschitz

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

const (
	// maxOrder is the most inputs and units together. One step of the search then takes about a second.
	maxOrder = 2048
	// floor, added to a norm, covers underflow.
	floor = 0x1p-200
	// A unit's scale is at least this many times its error, so that a unit whose
	// weights are all but 0 does not spoil the certificate.
	leastScale = 1e6
	// leastSlack costs a constant nothing, and keeps the error of a margin's form from being magnified.
	leastSlack = 1e-8
)

// A Network states the change of every score, between any two points, as a linear
// form in u. That vector holds the change of the input and then, for each unit, how
// far its output departs from its middle slope.
type Network struct {
	// Continued counts the units that were continued as straight lines.
	Continued int

	inputs int
	// forms has a row for each unit, of length at most 1. The unit's entry of u is no
	// larger than the true form's value, and the true form is within errors of the row.
	forms  kernel.Mat
	errors []float64
	depths []int // the number of each unit's layer, from 1
	scores linearForms
	gamma  float64 // the relative rounding of any sum
}

// linearForms holds a form in each column, and bounds on its length and on its distance from the true form.
type linearForms struct {
	kernel.Mat
	norms, errors []float64
}

// Serves reports whether a network is small enough, and all its slopes are bounded.
func Serves(net *graph.Graph) bool {
	return net.Inputs+net.Units() <= maxOrder && net.Elementwise() && !slices.ContainsFunc(net.Hidden(), func(l graph.Layer) bool {
		return !(l.Act.Enclose(1, interval.Whole()).Mag() <= math.MaxFloat64)
	})
}

// New prepares a network that it serves. Each unit that reads only the input is
// continued as a straight line beyond the values it takes within radius of 0.
func New(net *graph.Graph, radius float64) *Network {
	order := net.Inputs + net.Units()
	n := &Network{inputs: net.Inputs, forms: kernel.NewMat(net.Units(), order), gamma: interval.Gamma(4*order + 32)}
	input := linearForms{kernel.NewMat(order, net.Inputs), slices.Repeat([]float64{1}, net.Inputs), make([]float64, net.Inputs)}
	for i := range net.Inputs {
		input.Row(i)[i] = 1
	}
	sources := map[int]linearForms{graph.Input: input}
	for l, layer := range net.Hidden() {
		slopes := slices.Repeat([]interval.I{layer.Act.Enclose(1, interval.Whole())}, layer.Width())
		for k := 0; k < len(slopes) && readsOnlyInput(&layer); k++ {
			reach := interval.Up(weightNorm(&layer, k).Hi * radius)
			slopes[k] = layer.Act.Enclose(1, layer.TrueBias(k).Add(interval.Ball(0, reach)))
			n.Continued++
		}
		sources[l] = n.activate(n.affine(&layer, sources), slopes, l+1)
	}
	n.scores = n.affine(net.Output(), sources)
	return n
}

func readsOnlyInput(l *graph.Layer) bool {
	return !slices.ContainsFunc(l.Terms, func(t graph.Term) bool { return t.From != graph.Input })
}

// weightNorm encloses the length of a unit's weights.
func weightNorm(l *graph.Layer, k int) interval.I {
	var square interval.I
	for _, t := range l.Terms {
		row := t.W.Row(k)
		for p := range row.Val {
			square = square.Add(row.Weight(p).Sqr())
		}
	}
	return interval.Sqrt(square)
}

func (n *Network) order() int { return n.forms.Cols }

// affine returns the forms of a layer's pre-activations.
func (n *Network) affine(layer *graph.Layer, sources map[int]linearForms) linearForms {
	width := layer.Width()
	z := linearForms{kernel.NewMat(n.order(), width), make([]float64, width), make([]float64, width)}
	for _, t := range layer.Terms {
		h := sources[t.From]
		t.W.AddMulRows(z.Mat, h.Mat)
		wrong, whole := slices.Clone(h.errors), slices.Clone(h.errors)
		kernel.Axpy(n.gamma, h.norms, wrong)
		kernel.Axpy(1, h.norms, whole)
		t.W.AddAbs(z.errors, wrong)
		t.W.AddRad(z.errors, whole)
	}
	for k := range width {
		z.norms[k], z.errors[k] = graph.Norm(z.column(k)), z.errors[k]*(1+n.gamma)+floor
	}
	return z
}

// activate records the units of a layer, and turns the forms of their
// pre-activations into those of their outputs.
func (n *Network) activate(z linearForms, slopes []interval.I, depth int) linearForms {
	for k, slope := range slopes {
		middle := slope.Mid()
		unit, scale := len(n.errors), interval.Up(z.norms[k]+leastScale*z.errors[k])
		for i, x := range z.column(k) {
			n.forms.Row(unit)[i], z.Row(i)[k] = x/scale, middle*x
		}
		n.errors, n.depths = append(n.errors, z.errors[k]/scale+n.gamma), append(n.depths, depth)
		// The floor keeps a unit of constant slope from filling the products with slow subnormal numbers.
		z.Row(n.inputs + unit)[k] = interval.Up(slope.Rad()*scale + floor)
		z.errors[k] = math.Abs(middle)*(z.errors[k]+n.gamma*z.norms[k])*(1+n.gamma) + floor
		z.norms[k] = graph.Norm(z.column(k))
	}
	return z
}

func (f linearForms) column(k int) []float64 {
	column := make([]float64, f.Rows)
	for i := range column {
		column[i] = f.Row(i)[k]
	}
	return column
}

// margin returns the form of one score less another, and a bound on its error.
func (n *Network) margin(class, rival int) (form []float64, err float64) {
	form = n.scores.column(class)
	kernel.Axpy(-1, n.scores.column(rival), form)
	return form, n.scores.errors[class] + n.scores.errors[rival] + n.gamma*graph.Norm(form)
}

// A certificate proves that |factorᵀ·u|² + slack·|u|² is at most the squared change of the input.
type certificate struct {
	multipliers []float64
	factor      kernel.Mat // lower triangular
	slack       float64
}

// check returns the certificate that some multipliers give, or nil.
func (n *Network) check(multipliers []float64) *certificate {
	weighted := kernel.NewMat(n.order(), len(multipliers))
	trace, slack := float64(n.inputs), 0.0
	for k, tau := range multipliers {
		if !(tau > 0) {
			return nil
		}
		root := math.Sqrt(tau)
		for i, x := range n.forms.Row(k) {
			weighted.Row(i)[k] = root * x
		}
		trace, slack = trace+tau, slack+tau*n.errors[k]*(3+n.errors[k])
	}
	slack = (slack+4*n.gamma*trace)*(1+n.gamma) + leastSlack
	q := kernel.NewMat(n.order(), n.order())
	for i, d := range slices.Concat(slices.Repeat([]float64{1}, n.inputs), multipliers) {
		q.Row(i)[i] = d - 2*slack
	}
	if kernel.Syrk(-1, weighted, 1, q); !kernel.Cholesky(q) {
		return nil
	}
	return &certificate{multipliers, q, slack}
}

// solve returns about factor⁻¹·form.
func (c *certificate) solve(form []float64) []float64 {
	y := slices.Clone(form)
	kernel.SolveLT(c.factor, kernel.Mat{Rows: 1, Cols: len(y), Stride: len(y), Data: y})
	return y
}

// constant returns the Lipschitz constant that a certificate proves of a margin, or +Inf.
func (n *Network) constant(c *certificate, class, rival int) float64 {
	form, err := n.margin(class, rival)
	y, residual := c.solve(form), make([]float64, len(form))
	kernel.MulVec(residual, c.factor, y)
	kernel.Axpy(-1, form, residual)
	err += graph.Norm(residual) + n.gamma*graph.Norm(c.factor.Data)*graph.Norm(y) + floor
	return interval.Up(graph.Norm([]float64{graph.Norm(y), err / math.Sqrt(c.slack)}) * (1 + n.gamma))
}
