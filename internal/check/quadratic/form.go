package quadratic

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A Form is the quadratic form |w|² − Σ a_k·(J·w)_k² of a certificate. The vector
// w holds the step from the anchor, then the scaled remainder of each unit that
// feeds a hidden layer; J is the network linearised with the slopes m. See
// docs/proofs/quadratic.md, step 2.
type Form struct {
	frame *graph.Frame
	// start is each layer's first unit, and cols the columns of J that it uses.
	// A layer that feeds a hidden one owns the columns cols[l] to cols[l+1].
	start, cols []int
	weights     [][]kernel.Mat
	gamma       float64

	// k is K = J·Jᵀ. The first layer's rows of J are the frame's A; deep holds the rest.
	k    kernel.Mat
	deep kernel.Mat
	// norm bounds the length of each row of J, and rowErr its rounding.
	norm, rowErr, noise []float64

	// active lists the units with a ≠ 0, the negative ones first. root is √|a|.
	active   []int
	negative int
	root     []float64
	// factor is L in S − root·K·root ⪰ L·S·Lᵀ, where S holds the signs of a.
	factor kernel.Mat
	// shift is what was taken off the diagonal before factorising.
	shift float64

	scaled, border kernel.Mat
	variance       []float64
}

// NewForm returns a workspace for the frame, which must keep a row space and
// have a first hidden layer that reads the input.
func NewForm(frame *graph.Frame) *Form {
	net := frame.Step
	f := &Form{frame: frame, start: []int{0}, cols: []int{frame.A.Cols}}
	inner := make([]bool, len(net.Layers))
	for _, layer := range net.Hidden() {
		dense := make([]kernel.Mat, len(layer.Terms))
		for i, t := range layer.Terms {
			if t.From != graph.Input {
				inner[t.From], dense[i] = true, t.W.Mat()
			}
		}
		f.weights = append(f.weights, dense)
	}
	for l := range net.Layers {
		width, owned := net.Layers[l].Width(), 0
		if inner[l] {
			owned = width
		}
		f.start, f.cols = append(f.start, f.start[l]+width), append(f.cols, f.cols[l]+owned)
	}
	units, first := net.Units(), f.start[1]
	// No sum in a check has more terms than this.
	f.gamma = interval.Gamma(3*(units+net.Classes()) + frame.A.Cols + 32)
	f.norm, f.rowErr, f.noise = make([]float64, units), make([]float64, units), make([]float64, units)
	f.variance = make([]float64, units)
	copy(f.norm, frame.Norms[:first])
	f.k = frame.G.View(0, 0, first, first)
	if units > first {
		f.k, f.deep = kernel.NewMat(units, units), kernel.NewMat(units-first, f.cols[len(net.Layers)])
		for i := range first {
			copy(f.k.Row(i), frame.G.Row(i)[:first])
		}
	}
	return f
}

// Span returns the positions of layer l's units in a slice over all units.
func (f *Form) Span(l int) (from, to int) { return f.start[l], f.start[l+1] }

// Layer returns layer l's part of a slice over all units.
func (f *Form) Layer(v []float64, l int) []float64 { return v[f.start[l]:f.start[l+1]] }

// Inner reports whether layer l feeds a hidden layer.
func (f *Form) Inner(l int) bool { return f.cols[l+1] > f.cols[l] }

// Factor reports whether the form is proved nonnegative.
func (f *Form) Factor(curve, slope, penalty []float64) bool {
	return f.linearise(slope, penalty) && f.definite(curve)
}

// rows returns layer l's rows of J.
func (f *Form) rows(l int) kernel.Mat {
	if l == 0 {
		return f.frame.A.View(0, 0, f.start[1], f.cols[0])
	}
	return f.deep.View(f.start[l]-f.start[1], 0, f.start[l+1]-f.start[l], f.cols[l])
}

// panels visits layer l's rows of J in bands, each with its first row and its
// number of columns. The zeros of a triangular A are left out.
func (f *Form) panels(l int, visit func(row, cols int, panel kernel.Mat)) {
	const band = 48
	rows := f.rows(l)
	for row := 0; row < rows.Rows; row += band {
		height, cols := min(band, rows.Rows-row), rows.Cols
		if l == 0 && f.frame.Reduced {
			cols = row + height
		}
		visit(row, cols, rows.View(row, 0, height, cols))
	}
}

// linearise computes J and K.
func (f *Form) linearise(slope, penalty []float64) bool {
	hidden := f.frame.Step.Hidden()
	for l := range hidden {
		if l > 0 {
			f.propagate(l, slope)
		}
		if !f.Inner(l) {
			continue
		}
		for k := f.start[l]; k < f.start[l+1]; k++ {
			f.noise[k] = (1 + 0x1p-50) / math.Sqrt(penalty[k])
		}
	}
	units, first := f.k.Rows, f.start[1]
	for l := range hidden {
		from := max(f.start[l], first)
		if from == units {
			break
		}
		f.panels(l, func(row, cols int, panel kernel.Mat) {
			// The part of K above its diagonal is copied from below.
			top := max(from, f.start[l]+row)
			below := f.deep.View(top-first, 0, units-top, cols)
			kernel.Gemm(false, true, 1, below, panel, 0, f.k.View(top, f.start[l]+row, units-top, panel.Rows))
		})
	}
	for j := range units {
		row := f.k.Row(j)
		for i := max(first, j+1); i < units; i++ {
			row[i] = f.k.Data[i*f.k.Stride+j]
		}
	}
	return graph.MaxAbs(f.norm) < hugeValue && graph.MaxAbs(f.noise) < hugeValue
}

// propagate computes layer l's rows of J from those of the layers that it reads.
func (f *Form) propagate(l int, slope []float64) {
	rows, rowErr := f.rows(l), f.Layer(f.rowErr, l)
	for k := range rows.Rows {
		clear(rows.Row(k))
	}
	clear(rowErr)
	for i, t := range f.frame.Step.Layers[l].Terms {
		if t.From == graph.Input {
			for k := range rows.Rows {
				kernel.Axpy(1, f.frame.A.Row(f.frame.Offset[l]+k), rows.Row(k)[:f.cols[0]])
				rowErr[k] += f.frame.Norms[f.frame.Offset[l]+k]
			}
			continue
		}
		w := f.weights[l][i]
		m, noise, size := f.Layer(slope, t.From), f.Layer(f.noise, t.From), f.Layer(f.variance, t.From)
		f.scaled.Resize(w.Rows, w.Cols)
		for k := range w.Rows {
			scaled, own := f.scaled.Row(k), rows.Row(k)[f.cols[t.From]:]
			for j, v := range w.Row(k) {
				scaled[j] = v * m[j]
				own[j] += v * noise[j]
			}
		}
		f.panels(t.From, func(row, cols int, panel kernel.Mat) {
			kernel.Gemm(false, false, 1, f.scaled.View(0, row, w.Rows, panel.Rows), panel, 1, rows.View(0, 0, rows.Rows, cols))
		})
		for j, norm := range f.Layer(f.norm, t.From) {
			size[j] = math.Abs(m[j])*norm + noise[j]
		}
		t.W.AddAbs(rowErr, size)
	}
	for k := range rows.Rows {
		rowErr[k] = 2*f.gamma*rowErr[k] + 0x1p-800
		f.Layer(f.norm, l)[k] = graph.Norm(rows.Row(k))
	}
}

// definite reports whether the form is proved nonnegative, for the J of the last
// linearise. It runs a signed Cholesky factorisation on a shifted matrix, and
// then checks that the shift exceeds every rounding error.
func (f *Form) definite(curve []float64) bool {
	trace := f.choose(curve)
	n, neg := len(f.active), f.negative
	f.shift = 8 * f.gamma * (float64(n) + 2*trace + 64)
	if !(f.shift < 0x1p-14) {
		return false
	}
	f.factor.Resize(n, n)
	for i, k := range f.active {
		// The rows of negative units hold the negated matrix, as Cholesky needs.
		row, cov, scale := f.factor.Row(i), f.k.Row(k), f.root[i]
		split := min(i+1, neg)
		for j, other := range f.active[:split] {
			row[j] = scale * f.root[j] * cov[other]
		}
		for j := split; j <= i; j++ {
			row[j] = -scale * f.root[j] * cov[f.active[j]]
		}
		if i < neg {
			row[i] += 1 + f.shift
		} else {
			row[i] += 1 - f.shift
		}
	}
	if neg > 0 && !kernel.Cholesky(f.factor.View(0, 0, neg, neg)) {
		return false
	}
	if n > neg {
		positive := f.factor.View(neg, neg, n-neg, n-neg)
		if neg > 0 {
			mixed := f.factor.View(neg, 0, n-neg, neg)
			kernel.SolveLT(f.factor.View(0, 0, neg, neg), mixed)
			kernel.Syrk(1, mixed, 1, positive)
		}
		if !kernel.Cholesky(positive) {
			return false
		}
	}
	squares := 0.0
	for i := range n {
		row := f.factor.Row(i)[:i+1]
		squares += kernel.Dot(row, row)
	}
	// The 200 leaves room for the border that variances adds.
	return 2*f.gamma*(squares+2*trace+float64(n)+200) <= f.shift
}

// choose lists the active units with roots that round each a upward, and returns
// the trace of root·K·root.
func (f *Form) choose(curve []float64) (trace float64) {
	f.active, f.root = f.active[:0], f.root[:0]
	for k, a := range curve {
		if a < 0 {
			f.active, f.root = append(f.active, k), append(f.root, math.Sqrt(-a)*(1-0x1p-50))
		}
	}
	f.negative = len(f.active)
	for k, a := range curve {
		if !(a <= 0) {
			f.active, f.root = append(f.active, k), append(f.root, math.Sqrt(a)*(1+0x1p-50))
		}
	}
	for i, k := range f.active {
		s := f.root[i] * f.norm[k]
		trace += s * s
	}
	return trace
}

// whiten sets each row of border to L⁻¹·root·c, where c is that row of cov: the inner
// products of some vector with the rows of J. definite must have succeeded.
func (f *Form) whiten(cov kernel.Mat) {
	y := &f.border
	y.Resize(cov.Rows, len(f.active))
	if len(f.active) == 0 {
		return
	}
	for i := range cov.Rows {
		row, from := y.Row(i), cov.Row(i)
		for j, k := range f.active {
			row[j] = f.root[j] * from[k]
		}
	}
	kernel.SolveLT(f.factor, *y)
}

// signed returns the product of two whitened rows under the signs S.
func (f *Form) signed(x, y []float64) float64 {
	neg := f.negative
	return kernel.Dot(x[neg:], y[neg:]) - kernel.Dot(x[:neg], y[:neg])
}

// variances returns, for each unit, a V with (J·w)_k² ≤ V·form(w) for all w. Giving
// the unit a further curvature 1/V borders the factor by one row, whose pivot
// stays positive (step 7).
func (f *Form) variances() []float64 {
	f.whiten(f.k)
	for k := range f.variance {
		y, prior := f.border.Row(k), f.norm[k]*f.norm[k]
		f.variance[k] = max(1.001*(prior+f.signed(y, y)), (prior+kernel.Dot(y, y))/64) + 0x1p-600
	}
	return f.variance
}
