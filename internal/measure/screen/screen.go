// Package screen proves, for a batch of points at once, whether a network's
// boundary is within a radius of each. See docs/proofs/sampling.md.
package screen

import (
	"cmp"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A Screen settles, for many points at once, whether the boundary is within a
// radius. It takes a few matrix products a point, and leaves open those whose
// distance is close to the radius. The proof is in docs/proofs/sampling.md.
// A Screen serves one goroutine.
type Screen struct {
	*screenNorms
	at, ahead *Batch // at the points, and at their would-be witnesses
	adjoints  adjoints

	// The state of a round, with a row for each trial.
	trials       []trial
	moved, noise kernel.Mat       // by layer: ‖δh‖, with the input's last; the error of δz
	outputError  kernel.Mat       // by layer: the error of δh beside its tangent and remainder
	remainders   [][][2]remainder // by layer, then by trial and unit
	margins      []margin
	owners       []int // the trial of each margin

	weights, products kernel.Mat
	reach, stretched  []float64
	losses, own       []float64
	search            witnessSearch
}

// screenNorms is the immutable part of a screen.
type screenNorms struct {
	net   *graph.Graph
	terms [][]termNorms
	bias  []float64 // by layer: the error that the bias brings
	nodes []node    // by hidden layer
	// pad exceeds 1 by more than the rounding of any sum or product of bounds.
	pad float64
}

// A trial asks whether the class of a row holds within a radius.
type trial struct {
	row    int
	radius float64
	failed bool
}

// New prepares a screen. Clone makes more that share this work.
func New(net *graph.Graph) *Screen {
	gamma := interval.Gamma(2*(net.Inputs+net.Units()+net.Classes()+len(net.Layers)) + 32)
	n := &screenNorms{net: net, pad: 1 + 4*gamma}
	for _, layer := range net.Layers {
		var terms []termNorms
		for _, t := range layer.Terms {
			terms = append(terms, newTermNorms(t.W, gamma))
		}
		n.terms = append(n.terms, terms)
		n.bias = append(n.bias, gamma*graph.Norm(layer.Bias)+graph.Norm(layer.BiasRad)+floorNorm)
	}
	for l := range net.Hidden() {
		n.nodes = append(n.nodes, newNode(&net.Layers[l]))
	}
	return (&Screen{screenNorms: n}).Clone()
}

// Clone returns a screen for another goroutine. It may be called concurrently.
func (s *Screen) Clone() *Screen {
	return &Screen{
		screenNorms: s.screenNorms, at: NewBatch(s.net), ahead: NewBatch(s.net),
		remainders: make([][][2]remainder, len(s.net.Layers)), own: make([]float64, len(s.net.Layers)+1),
	}
}

// Decide brackets the distance of each point, aiming to settle that point's row
// of radii.
func (s *Screen) Decide(out []Bracket, points, radii kernel.Mat) {
	const values = 1 << 15 // in a chunk's layers, so that they stay in cache
	chunk := max(1, values/(s.net.Inputs+s.net.Units()+s.net.Classes()))
	for i := 0; i < points.Rows; i += chunk {
		n := min(chunk, points.Rows-i)
		s.decide(out[i:i+n], points.View(i, 0, n, points.Cols), radii.View(i, 0, n, radii.Cols))
	}
}

func (s *Screen) decide(out []Bracket, points, radii kernel.Mat) {
	scores := s.at.Forward(points)
	s.trials = s.trials[:0]
	for i := range out {
		out[i] = NoBracket()
		class := graph.Best(scores.Row(i))
		if lead := Lead(scores.Row(i), class); lead > s.marginChange(s.at, i, 0) {
			out[i].Class = class
			r := out[i].LargestOpen(radii.Row(i), math.Inf(1))
			if r > 0 && lead > s.marginChange(s.at, i, Outer(r)) {
				out[i].Lower = Outer(r)
			} else if r > 0 {
				s.trials = append(s.trials, trial{row: i, radius: r})
			}
		}
	}
	for first := true; len(s.trials) > 0; first = false {
		s.round(out)
		if first {
			s.seekWitnesses(out, radii)
		}
		next := s.trials[:0]
		for _, t := range s.trials {
			limit := min(t.radius, s.search.guesses[t.row])
			if r := out[t.row].LargestOpen(radii.Row(t.row), limit); r > 0 {
				next = append(next, trial{row: t.row, radius: r})
			}
		}
		s.trials = next
	}
}

// LowerMargins lowers least[j], for each rival j of a class, to a lower bound on the
// margin over it at every one of the points.
func (s *Screen) LowerMargins(least []float64, points kernel.Mat, class int) {
	scores := s.at.Forward(points)
	for i := range points.Rows {
		row, err := scores.Row(i), s.marginChange(s.at, i, 0)
		for j, score := range row {
			if j != class {
				least[j] = min(least[j], interval.Down(interval.Down(row[class]-score)-err))
			}
		}
	}
}

// Lead returns how far a class is ahead of every other, or NaN.
func Lead(scores []float64, class int) float64 {
	lead := math.Inf(1)
	for j, score := range scores {
		if j != class {
			lead = min(lead, scores[class]-score)
		}
	}
	return lead
}

// slot is the place of a source in a list by layer, where the input comes last.
func (s *Screen) slot(from int) int {
	if from == graph.Input {
		return len(s.net.Layers)
	}
	return from
}

// layerNoise bounds ‖δz − Σ W·δh‖ in one layer: rounding, forward and backward,
// and the radii of the weights.
func (s *Screen) layerNoise(b *Batch, row, l int, moved []float64) float64 {
	noise := s.bias[l]
	for i, t := range s.net.Layers[l].Terms {
		noise += s.terms[l][i].slack * (graph.Norm(b.source(t.From).Row(row)) + moved[s.slot(t.From)])
	}
	return noise * s.pad
}

// outputNoise bounds the distance of a layer's computed outputs from the true
// ones at the same pre-activations.
func (s *Screen) outputNoise(b *Batch, row, l int) float64 {
	layer := &s.net.Layers[l]
	return ((activation.Tol+layer.Dev)*math.Sqrt(float64(layer.Width())) + activation.Tol*graph.Norm(b.h[l].Row(row))) * s.pad
}

// marginChange bounds how far a true margin, anywhere within r of a row, can be from
// the computed one. It multiplies the layers' Lipschitz constants.
func (s *Screen) marginChange(b *Batch, row int, r float64) float64 {
	moved := s.own
	moved[s.slot(graph.Input)] = r
	for l := 0; ; l++ {
		layer := &s.net.Layers[l]
		dz := s.layerNoise(b, row, l, moved)
		for i, t := range layer.Terms {
			dz += s.terms[l][i].spectral * moved[s.slot(t.From)]
		}
		top := (graph.Norm(b.z[l].Row(row)) + dz) * s.pad
		if !(top <= math.MaxFloat64) {
			return math.Inf(1)
		}
		if l == len(s.nodes) {
			return math.Sqrt2 * dz * s.pad
		}
		moved[l] = (s.nodes[l].lipschitz(b.z[l].Row(row), dz*s.pad, top)*dz + s.outputNoise(b, row, l)) * s.pad
	}
}

// round carries out the trials, and raises Lower for those that succeed.
func (s *Screen) round(out []Bracket) {
	layers := len(s.net.Layers)
	s.moved.Resize(len(s.trials), layers+1)
	s.noise.Resize(len(s.trials), layers)
	s.outputError.Resize(len(s.trials), layers)
	for i, t := range s.trials {
		s.moved.Row(i)[layers] = Outer(t.radius)
	}
	for l := range s.net.Hidden() {
		s.propagate(l)
	}
	s.listMargins(out)
	s.adjoints.backward(s.at, s.margins)
	s.sumLosses()
	for p, d := range s.margins {
		scores := s.at.scores().Row(d.row)
		if !(scores[d.class]-scores[d.rival] > s.losses[p]*s.pad) {
			s.trials[s.owners[p]].failed = true
		}
	}
	for _, t := range s.trials {
		if !t.failed {
			out[t.row].Lower = Outer(t.radius)
		}
	}
}

// unitReach returns a bound on each |δz| of a layer in one trial, and records its noise.
func (s *Screen) unitReach(trial, l int) []float64 {
	moved := s.moved.Row(trial)
	noise := s.layerNoise(s.at, s.trials[trial].row, l, moved)
	s.noise.Row(trial)[l] = noise
	s.reach = resized(s.reach, s.net.Layers[l].Width())
	for k := range s.reach {
		s.reach[k] = noise * s.pad
	}
	for i, t := range s.net.Layers[l].Terms {
		kernel.Axpy(moved[s.slot(t.From)]*s.pad, s.terms[l][i].rows, s.reach)
	}
	return s.reach
}

func resized[T any](list []T, n int) []T { return slices.Grow(list[:0], n)[:n] }

// propagate bounds, for every trial, how far a hidden layer's output moves, and how
// far each unit leaves its tangent.
func (s *Screen) propagate(l int) {
	width := s.net.Layers[l].Width()
	s.weights.Resize(len(s.trials), width)
	s.remainders[l] = resized(s.remainders[l], len(s.trials)*width)
	for i, t := range s.trials {
		reach := s.unitReach(i, l)
		s.nodes[l].expand(s.weights.Row(i), s.remainders[l][i*width:][:width], s.at.z[l].Row(t.row), s.at.d[l].Row(t.row), reach)
		slopeError := 2 * activation.Tol * (1 + graph.Norm(s.at.d[l].Row(t.row)))
		s.outputError.Row(i)[l] = s.outputNoise(s.at, t.row, l) + slopeError*graph.Norm(reach)
	}
	for i, stretch := range s.stretch(l, func(i int) int { return i }) {
		s.moved.Row(i)[l] = (stretch + s.outputError.Row(i)[l]) * s.pad
	}
}

// stretch bounds sqrt(Σ κ·δz²) over a layer, for each row κ ≥ 0 of s.weights.
// For one term it needs ‖Wᵀ·diag(κ)·W‖, and takes the least of three bounds: by
// the largest κ, by the trace and by the Frobenius norm.
func (s *Screen) stretch(l int, trialOf func(row int) int) []float64 {
	s.stretched = resized(s.stretched, s.weights.Rows)
	clear(s.stretched)
	for n, t := range s.net.Layers[l].Terms {
		norms := &s.terms[l][n]
		if norms.squares.Rows > 0 {
			s.products.Resize(s.weights.Rows, s.weights.Cols)
			kernel.Gemm(false, false, 1, s.weights, norms.squares, 0, s.products)
		}
		for i := range s.stretched {
			kappa := s.weights.Row(i)
			var square float64
			if norms.squares.Rows > 0 {
				square = math.Sqrt(kernel.Dot(kappa, s.products.Row(i)))
			} else {
				for k, length := range norms.rows {
					square += kappa[k] * length * length
				}
			}
			square = min(square, largest(kappa)*norms.spectral*norms.spectral)
			s.stretched[i] += (math.Sqrt(square) + floorNorm) * s.moved.Row(trialOf(i))[s.slot(t.From)]
		}
	}
	for i := range s.stretched {
		// The norm of κ is at least its largest entry, and is NaN if any entry is.
		noise := (math.Sqrt(graph.Norm(s.weights.Row(i))) + floorNorm) * s.noise.Row(trialOf(i))[l]
		s.stretched[i] = (s.stretched[i] + noise) * s.pad
	}
	return s.stretched
}

// largest returns the largest of values that are not negative, passing over NaN.
func largest(values []float64) float64 {
	top := 0.0
	for _, v := range values {
		if v > top {
			top = v
		}
	}
	return top
}

// listMargins lists the rivals that the reach of the scores does not rule out.
func (s *Screen) listMargins(out []Bracket) {
	const most = 32 // a trial; with more rivals so close, it is hopeless
	s.margins, s.owners = s.margins[:0], s.owners[:0]
	for i := range s.trials {
		t := &s.trials[i]
		reach := s.unitReach(i, len(s.net.Layers)-1)
		scores, class, start := s.at.scores().Row(t.row), out[t.row].Class, len(s.margins)
		for j, score := range scores {
			if j != class && !(scores[class]-score > (reach[class]+reach[j])*s.pad) {
				s.margins = append(s.margins, margin{t.row, class, j})
			}
		}
		if own := s.margins[start:]; len(own) > most {
			slices.SortStableFunc(own, func(a, b margin) int { return cmp.Compare(scores[b.rival], scores[a.rival]) })
			s.margins, t.failed = s.margins[:start+most], true
		}
		for range s.margins[start:] {
			s.owners = append(s.owners, i)
		}
	}
}

// sumLosses bounds how much each margin can lose within its radius.
func (s *Screen) sumLosses() {
	s.losses = resized(s.losses, len(s.margins))
	for p, trial := range s.owners {
		s.losses[p] = graph.Norm(s.adjoints.x.Row(p))*Outer(s.trials[trial].radius) + floorNorm
		for l, noise := range s.noise.Row(trial) {
			s.losses[p] += graph.Norm(s.adjoints.z[l].Row(p)) * noise
		}
	}
	for l, layer := range s.net.Hidden() {
		width := layer.Width()
		s.weights.Resize(len(s.margins), width)
		for p, trial := range s.owners {
			lambdas, weights, remainders := s.adjoints.h[l].Row(p), s.weights.Row(p), s.remainders[l][trial*width:]
			flat := 0.0
			copy(weights, lambdas)
			layer.Repeat(weights)
			for k, lambda := range weights {
				// A unit that helps the margin does harm by falling below its tangent.
				harm := remainders[k][math.Float64bits(lambda)>>63]
				weights[k] = math.Abs(lambda) * harm.quad
				flat += math.Abs(lambda) * harm.flat
			}
			s.losses[p] += flat*s.pad + (graph.Norm(lambdas)+floorNorm)*s.outputError.Row(trial)[l]
		}
		for p, stretch := range s.stretch(l, func(p int) int { return s.owners[p] }) {
			s.losses[p] += stretch * stretch
		}
	}
}
