package cells

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/subdivide"
)

// MaxDirections is the most that a graph may depend on.
const MaxDirections = 4

// A Basis holds the few directions of the step v that a graph depends on. It is immutable.
type Basis struct {
	// basis is nil if v is subdivided itself. Otherwise its rows are nearly
	// orthonormal, and the cells are in u = basis·v, where |u| ≤ spectral·|v|.
	basis    [][]float64
	spectral float64
	// factors has an entry for each layer that reads v.
	factors []factor
}

// A factor splits the true weights of a term on v into onBasis·basis and a rest.
type factor struct {
	layer, term int
	onBasis     *graph.Matrix
	// restL2 and restL1 bound the norms of each row of the rest.
	restL2, restL1 []float64
}

const (
	// rankTolerance is the share of the longest row below which a direction is
	// left to the rest. It affects only how sharp the result is.
	rankTolerance = 1e-5
	// maxFactorValues limits the matrices that are factored.
	maxFactorValues = 1 << 24
)

// NewBasis returns nil unless the frame has at most four free inputs, or reads
// them through a matrix of rank at most four. Its activations must be defined and
// continuous everywhere.
func NewBasis(f *graph.Frame) *Basis {
	switch n := f.Step.Inputs; {
	case n == 0 || slices.ContainsFunc(f.Step.Hidden(), irregular) || n > MaxDirections && f.B.Rows*n > maxFactorValues:
		return nil
	case n <= MaxDirections:
		return &Basis{}
	}
	if rows := rowBasis(f); rows != nil {
		return basisOf(f, rows)
	}
	return nil
}

// Along returns the basis with the given rows, of which nothing is assumed. It returns c
// itself unless the frame has at most four free inputs, and the rows are a square of that size.
func (c *Basis) Along(f *graph.Frame, rows [][]float64) *Basis {
	n := f.Step.Inputs
	misfit := func(row []float64) bool { return len(row) != n || !(graph.MaxAbs(row) <= 2) }
	if n > MaxDirections || len(rows) != n || slices.ContainsFunc(rows, misfit) {
		return c
	}
	return basisOf(f, rows)
}

func basisOf(f *graph.Frame, rows [][]float64) *Basis {
	c := &Basis{}
	for _, row := range rows {
		c.basis = append(c.basis, slices.Clone(row))
	}
	for _, a := range c.basis {
		// Gershgorin's bound on the largest eigenvalue of basis·basisᵀ.
		var sum interval.I
		for _, b := range c.basis {
			var dot interval.I
			for i := range a {
				dot = dot.Add(interval.Point(a[i]).Scale(b[i]))
			}
			sum = sum.Add(dot.Abs())
		}
		c.spectral = max(c.spectral, interval.Sqrt(interval.Point(sum.Hi)).Hi)
	}
	for l, layer := range f.Step.Layers {
		for i, t := range layer.Terms {
			if t.From == graph.Input {
				c.factors = append(c.factors, c.split(l, i, t.W))
			}
		}
	}
	return c
}

func irregular(l graph.Layer) bool {
	if l.Op != nil || !activation.Defined(l.Act, interval.Whole()) {
		return true
	}
	return slices.ContainsFunc(l.Act.Kinks(), func(z float64) bool { return math.IsInf(l.Act.Bounds(z, z)[1], 1) })
}

// denseRow writes out the values of a row that lie in those columns.
func denseRow(row []float64, cols []int32, val []float64) {
	clear(row)
	for p, v := range val {
		row[cols[p]] = v
	}
}

// rowBasis orthonormalises the rows of B, or returns nil at the fifth.
func rowBasis(f *graph.Frame) (basis [][]float64) {
	row, negligible := make([]float64, f.B.Cols), rankTolerance*graph.MaxAbs(f.Norms)
	for i := range f.B.Rows {
		denseRow(row, f.B.Row(i).Cols, f.B.Row(i).Val)
		for _, b := range slices.Repeat(basis, 2) {
			kernel.Axpy(-kernel.Dot(row, b), b, row)
		}
		if length := graph.Norm(row); length > negligible {
			if len(basis) == MaxDirections {
				return nil
			}
			basis = append(basis, make([]float64, len(row)))
			kernel.Axpy(1/length, row, basis[len(basis)-1])
		}
	}
	return basis
}

func (c *Basis) split(layer, term int, w *graph.Matrix) factor {
	f := factor{layer: layer, term: term}
	var val []float64
	row, rest := make([]float64, w.Cols), make([]float64, w.Cols)
	for i := range w.Rows {
		denseRow(row, w.Row(i).Cols, w.Row(i).Val)
		denseRow(rest, w.Row(i).Cols, w.Row(i).Rad)
		for _, b := range c.basis {
			val = append(val, kernel.Dot(row, b))
		}
		sum := 0.0
		for j := range row {
			entry := interval.Ball(row[j], rest[j])
			for k, b := range c.basis {
				entry = entry.Sub(interval.Point(b[j]).Scale(val[i*len(c.basis)+k]))
			}
			rest[j] = entry.Mag()
			sum = interval.Up(sum + rest[j])
		}
		f.restL2, f.restL1 = append(f.restL2, graph.Norm(rest)), append(f.restL1, sum)
	}
	f.onBasis = graph.Dense(w.Rows, len(c.basis), val, nil)
	return f
}

// reduce restates the network in u, with the rest absorbed in the biases' radii.
// For v in the region, u lies in the box returned and |u|₂ ≤ stretch·|v|.
func (c *Basis) reduce(net *graph.Graph, region question.Region) (reduced *graph.Graph, box subdivide.Box, stretch float64) {
	radius := region.Radius
	reduced = &graph.Graph{Inputs: len(c.basis), Layers: slices.Clone(net.Layers)}
	for _, f := range c.factors {
		layer, rest := &reduced.Layers[f.layer], f.restL2
		if region.Norm == question.LInf {
			rest = f.restL1
		}
		layer.Terms = slices.Clone(layer.Terms)
		layer.Terms[f.term].W = f.onBasis
		rad := make([]float64, layer.Width())
		copy(rad, layer.BiasRad)
		for k := range rad {
			rad[k] = interval.Up(rad[k] + interval.Up(rest[k]*radius))
		}
		layer.BiasRad = rad
	}
	if stretch = c.spectral; region.Norm == question.LInf {
		stretch = interval.Sqrt(interval.Point(float64(net.Inputs))).Scale(stretch).Hi
	}
	box.N = reduced.Inputs
	for j := range box.N {
		reach := interval.Up(stretch * radius)
		box.X[j] = interval.Within(reach)
	}
	return reduced, box, stretch
}
