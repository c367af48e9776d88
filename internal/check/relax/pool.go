package relax

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

// Lines charge every unit for reaching an end of its range, though in a Euclidean
// ball few units of a convolution can do so at once. A pool offers tangents
// instead, and charges for the curvature of the whole layer together.
// See "Pooled curvature" in docs/proofs/linear.md.

const (
	// A unit whose range reaches further than this from its centre keeps its lines.
	widestPooled = 3
	// A function uses the pool if it pays at most this share of what lines cost.
	poolShare = 0.85
	// maxGramWork caps the multiplications that a layer's Gram matrix may take.
	maxGramWork = 1 << 29
	// poolTiny stands above all underflow in a pool's sums, and their square roots.
	poolTiny = 0x1p-500
)

// A pool knows that the pre-activations of a layer lie within residual of
// centre + J·v, for a matrix J.
type pool struct {
	open             bool
	centre, residual []float64
	// J is kept for a deeper layer, with J·Jᵀ and the squares of its entries. A first
	// layer's J is its weights, and its plan has those squares' row sums.
	j, gram, squares kernel.Mat
	// largest bounds the entries of J·Jᵀ and the squares of the residuals.
	largest float64
	// fitted counts the rows of J found in this pass.
	fitted int

	// tangents and bends are laid out as the layer's lines are.
	tangents []line
	bends    []unitBend
	h, d     []float64
	// asks holds |λ|·κ for each function of the batch, and product asks·squares.
	asks, product kernel.Mat
	// byFunction holds the batch's coefficients, with a row for each function.
	byFunction kernel.Mat
}

// A unitBend says that a tangent holds once kappa·δ² is taken off, for the unit's
// distance δ from its centre. There, the usual line lies gap lower.
type unitBend struct{ kappa, gap, overlap, residualSquare float64 }

// Fits reports whether an advisor's eigenvalues can make a difference in the Euclidean norm.
// That takes a smooth graph with several convolutions.
func (p *Plan) Fits() bool {
	return slices.ContainsFunc(p.layers, func(lp layerPlan) bool { return lp.fits })
}

// planPool decides whether layer l is pooled: it must be smooth and convolutional.
func (p *Plan) planPool(l int) {
	layer, lp := &p.frame.Step.Layers[l], &p.layers[l]
	if layer.Act == nil || lp.curves[0].Kinked || len(layer.Terms) == 0 {
		return
	}
	for _, t := range layer.Terms {
		if t.W.IsDense() {
			return
		}
	}
	if len(lp.terms) == 0 {
		lp.overlaps = overlaps(layer.Terms[0].W)
		return
	}
	n := float64(layer.Width())
	lp.fits = n*n*(float64(p.frame.Step.Inputs)/2+4*manyUnits) <= maxGramWork
}

// overlaps returns the row sums of the squared entries of w·wᵀ, or nil if that
// would take too long.
func overlaps(w *graph.Matrix) []float64 {
	type entry struct {
		row   int32
		value float64
	}
	columns, work := make([][]entry, w.Cols), 0
	for i := range w.Rows {
		row := w.Row(i)
		for p, j := range row.Cols {
			if row.Val[p] == 0 {
				continue
			}
			columns[j] = append(columns[j], entry{int32(i), row.Val[p]})
			if work += 2 * len(columns[j]); work > maxGramWork {
				return nil
			}
		}
	}
	sums, gram := make([]float64, w.Rows), make([]float64, w.Rows)
	for i := range w.Rows {
		row := w.Row(i)
		for p, j := range row.Cols {
			for _, e := range columns[j] {
				gram[e.row] += row.Val[p] * e.value
			}
		}
		for _, j := range row.Cols {
			for _, e := range columns[j] {
				sums[i] += gram[e.row] * gram[e.row]
				gram[e.row] = 0
			}
		}
	}
	return sums
}

// fitBatch takes a row of J from the lower and upper functions of each unit of
// layer l in the batch.
func (r *Relaxer) fitBatch(l int) {
	p, n, radius := &r.state[l].pool, len(r.z[l]), r.region.Radius
	if p.fitted == 0 {
		p.j.Resize(n, r.net.Inputs)
		clear(p.j.Data)
		p.centre, p.residual = resize(p.centre, n), resize(p.residual, n)
	}
	p.fitted += len(r.batch)
	for i, k := range r.batch {
		below, above, row := r.byFunction.Row(2*i), r.byFunction.Row(2*i+1), p.j.Row(int(k))
		p.d = resize(p.d, len(below))
		for c, j := range r.step.Units {
			row[j], p.d[c] = below[c]/2-above[c]/2, below[c]/2+above[c]/2
		}
		lo, hi := r.consts[2*i], -r.consts[2*i+1]
		residual := math.Abs(hi-lo)/2 + radius*graph.Norm(p.d) + 4*r.tiny
		p.centre[k] = lo/2 + hi/2
		p.residual[k] = residual + 2*r.gamma*(residual+math.Abs(lo)+math.Abs(hi)+radius*graph.Norm(row))
	}
	if p.fitted < n {
		return
	}
	p.squares.Resize(n, n)
	p.gram.Resize(n, n)
	kernel.Syrk(1, p.j, 0, p.gram)
	for i := range n {
		for k, x := range p.gram.Row(i)[:i] {
			p.gram.Data[k*n+i] = x
		}
	}
	for i, x := range p.gram.Data {
		p.squares.Data[i] = x * x
	}
	r.work += int64(n) * int64(n) * int64(r.net.Inputs/2+scalarWork)
}

// fillPool opens the pool of layer l, whose lines are drawn, if it has one.
func (r *Relaxer) fillPool(l int) {
	layer, lp, st := &r.net.Layers[l], &r.layers[l], &r.state[l]
	p, n := &st.pool, layer.Width()
	if p.open = r.region.Norm == question.L2 && (lp.overlaps != nil || p.fitted == n); !p.open {
		return
	}
	if lp.overlaps != nil {
		p.centre, p.residual = layer.Bias, st.slack
	}
	p.h, p.d, p.tangents, p.bends = resize(p.h, n), resize(p.d, n), resize(p.tangents, 2*n), resize(p.bends, 2*n)
	layer.Act.Eval(p.h, p.d, p.centre)
	p.largest = graph.MaxAbs(p.residual)
	p.largest *= p.largest
	p.largest += math.Sqrt(graph.MaxAbs(lp.overlaps))
	for k := range p.fitted {
		p.largest = max(p.largest, p.gram.Row(k)[k])
	}
	for side, concavity := range lp.concavity() {
		for k := range n {
			p.tangents[2*k+side], p.bends[2*k+side] = r.tangent(l, k, side, concavity)
		}
	}
	r.work += lineWork * int64(n)
}

// tangent returns that of unit k of layer l at its centre or, if it has no use or
// no tabled curvature, the usual line with no bend.
func (r *Relaxer) tangent(l, k, side int, concavity []float64) (line, unitBend) {
	st, sign := &r.state[l], r.layers[l].curves[side].Sign
	p, usual := &st.pool, st.lines[2*k+side]
	at, z := p.centre[k], r.z[l][k]
	left, right := max(at-z.Lo, 0), max(z.Hi-at, 0)
	if !(max(left, right) < widestPooled && math.Abs(at) < tabledReach-widestPooled-1) {
		return usual, unitBend{}
	}
	slope := sign * p.d[k]
	floor := under(sign*p.h[k], slope*at) - 2*activation.Tol*(1+math.Abs(slope))*(left+right)
	tangent := r.newLine(l, k, sign, slope, floor)
	b := unitBend{
		kappa: max(bend(concavity, at, left, -1), bend(concavity, at, right, 1)),
		gap:   sign * (tangent.Shift - usual.Shift + (tangent.Slope-usual.Slope)*(at-r.net.Layers[l].Bias[k])),

		residualSquare: p.residual[k] * p.residual[k],
	}
	if overlaps := r.layers[l].overlaps; overlaps != nil {
		b.overlap = overlaps[k]
	}
	if !(b.gap > 0 && finite(b.kappa+b.residualSquare)) {
		return usual, unitBend{}
	}
	return tangent, b
}

// throughPool takes the batch through layer l, each function by tangents or by
// the usual lines, whichever costs it less.
func (r *Relaxer) throughPool(l int) {
	st := &r.state[l]
	p, units, whole := &st.pool, st.coefficients.Units, r.layers[l].overlaps == nil
	r.transpose(&p.byFunction, st.coefficients.Values)
	if whole {
		r.multiplyAsks(l)
	}
	spare := 1 + 8*float64(len(p.h))*r.gamma
	for i := range r.functions {
		coeffs := p.byFunction.Row(i)
		var asked, square, residuals, usual float64
		for j, x := range coeffs {
			b := &p.bends[against(units[j], x)]
			x = math.Abs(x)
			ask := x * b.kappa
			asked += ask
			square += ask * ask * b.overlap
			residuals += ask * b.residualSquare
			usual += x * b.gap
		}
		if whole {
			square = kernel.Dot(p.asks.Row(i), p.product.Row(i))
		}
		top := math.Sqrt(square)
		if whole && r.advisor.Eigenvalue != nil {
			top = min(top, r.topEigenvalue(p.gram, p.asks.Row(i)))
		}
		lost := poolTiny * (1 + asked) * (1 + p.largest)
		root := r.region.Radius*math.Sqrt(top+lost) + math.Sqrt(residuals+lost)
		if charge := root * root * spare; charge < poolShare*usual {
			r.consts[i] += throughLines(coeffs, units, p.tangents) - charge
		} else {
			r.consts[i] += throughLines(coeffs, units, st.lines)
		}
	}
	kernel.Transpose(st.coefficients.Values, p.byFunction)
	r.work += 2 * scalarWork * int64(len(units)) * int64(r.functions)
}

// throughLines turns one function's coefficients of outputs into coefficients of terms,
// and returns the constant.
func throughLines(coeffs []float64, units []int32, lines []line) (sum float64) {
	for j, c := range coeffs {
		line := &lines[against(units[j], c)]
		coeffs[j] = c * line.Slope
		sum += c * line.Shift
	}
	return sum
}

// multiplyAsks sets asks and product for the batch at layer l.
func (r *Relaxer) multiplyAsks(l int) {
	st := &r.state[l]
	p, n := &st.pool, len(st.spans)
	p.asks.Resize(r.functions, n)
	p.product.Resize(r.functions, n)
	clear(p.asks.Data)
	for i := range r.functions {
		asks := p.asks.Row(i)
		for j, x := range p.byFunction.Row(i) {
			k := st.coefficients.Units[j]
			asks[k] = math.Abs(x) * p.bends[against(k, x)].kappa
		}
	}
	kernel.Gemm(false, false, 1, p.asks, p.squares, 0, p.product)
	r.work += int64(r.functions) * int64(n) * int64(n)
}
