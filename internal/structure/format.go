package structure

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/theorem"
	"github.com/tubular/tubular/pfaffian"
)

// maxDegree keeps the degrees of very deep networks from overflowing.
const maxDegree = 1 << 36

// NeedsDomain reports whether a layer has a chain only where its pre-activations
// stay in some range, as a logarithm or a sine has.
func NeedsDomain(l *graph.Layer) bool {
	if l.Act == nil {
		return false
	}
	_, pfaffian := l.Act.Chain()
	return isSinusoid(l.Act) || pfaffian && len(l.Act.Kinks()) > 0
}

func isSinusoid(f activation.Func) bool { return f == activation.Sin || f == activation.Cos }

// networkFormat follows the network-format rule through any acyclic graph. For each
// layer that [NeedsDomain], ranges holds its pre-activations on the domain.
func networkFormat(net *graph.Graph, ranges map[int][]interval.I) *pfaffian.Format {
	values, length := make([]theorem.Degrees, len(net.Layers)), 0
	for i := range net.Layers {
		l := &net.Layers[i]
		values[i] = theorem.Affine
		for _, t := range l.Terms {
			if t.From != graph.Input {
				values[i] = values[i].Join(values[t.From])
			}
		}
		switch {
		case l.Op == graph.Product{}:
			values[i].Value *= 2
		case l.Op != nil:
			return nil
		case l.Act != nil:
			chain, analytic := layerChain(l, ranges[i])
			if !analytic {
				return nil
			}
			values[i], length = values[i].Activate(chain), length+l.Width()*len(chain.Links)
		}
		if max(values[i].Chain, values[i].Value) > maxDegree {
			return nil
		}
	}
	format := values[len(values)-1].Format(length)
	return &format
}

// layerChain returns a chain whose degrees and length serve every unit of a layer.
func layerChain(l *graph.Layer, ranges []interval.I) (pfaffian.Chain, bool) {
	switch {
	case !NeedsDomain(l):
		return l.Act.Chain()
	case ranges == nil:
		return pfaffian.Chain{}, false
	case isSinusoid(l.Act):
		return expr.SineChain(ranges)
	}
	chain, _ := l.Act.Chain()
	return chain, !slices.ContainsFunc(ranges, func(z interval.I) bool { return !Analytic(l.Act, z) })
}

// Analytic reports whether an activation that [NeedsDomain] is analytic on all of z.
func Analytic(f activation.Func, z interval.I) bool {
	return activation.Defined(f, z) && !slices.ContainsFunc(f.Kinks(), z.Contains)
}

// positive lists the activations that are never 0, though they come near it.
var positive = []activation.Func{activation.Exp, activation.Sigmoid, activation.Softplus, activation.Gaussian}

// wholeRanges encloses, over the whole space, the pre-activations of each layer
// that needs a domain. An end at 0 that is proved never to be reached is moved to
// the least positive float, which is true of its sign alone.
func wholeRanges(net *graph.Graph) map[int][]interval.I {
	last := -1
	for i := range net.Layers {
		if NeedsDomain(&net.Layers[i]) {
			last = i
		}
	}
	ranges := map[int][]interval.I{}
	outputs := map[int][]interval.I{graph.Input: slices.Repeat([]interval.I{interval.Whole()}, net.Inputs)}
	for i := range last + 1 {
		l, z := &net.Layers[i], make([]interval.I, net.Layers[i].Width())
		for k := range z {
			var strict bool
			z[k], strict = unitRange(net, l, k, outputs)
			if ranges[i] = append(ranges[i], z[k]); strict {
				ranges[i][k].Lo = max(z[k].Lo, math.SmallestNonzeroFloat64)
			}
		}
		for k := range l.Outputs() {
			outputs[i] = append(outputs[i], l.Enclose(k, z))
		}
	}
	return ranges
}

// unitRange encloses a pre-activation, and reports whether it is proved positive.
func unitRange(net *graph.Graph, l *graph.Layer, k int, outputs map[int][]interval.I) (z interval.I, strict bool) {
	z = l.TrueBias(k)
	for _, t := range l.Terms {
		row := t.W.Row(k)
		open := t.From != graph.Input && net.Layers[t.From].Dev == 0 && slices.Contains(positive, net.Layers[t.From].Act)
		for p, j := range row.Cols {
			w, h := row.Weight(p), outputs[t.From][j]
			z, strict = z.Add(w.Mul(h)), strict || open && w.Lo > 0 && h.Lo == 0
		}
	}
	return z, strict && z.Lo >= 0
}
