package geometry

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/structure"
	"github.com/tubular/tubular/internal/subdivide"
	"github.com/tubular/tubular/internal/zeroset"
	"github.com/tubular/tubular/result"
)

// SurveyOptions choose the networks of a [Survey].
type SurveyOptions struct {
	request.Run `json:"-"`
	// Family is "grid", "lattice", "deep" or "counterexample".
	Family string `json:"family"`
	// Widths are the units in each layer, a row for each. The counterexample has
	// the width 2, and a row for each depth up to Depth.
	Widths []int `json:"widths"`
	// Dim is the number of inputs, up to four. Zero means 2, or 1 for the counterexample.
	Dim int `json:"dim"`
	// Depth is the number of hidden layers. Zero means 2 for deep networks, and 4
	// for the counterexample.
	Depth int `json:"depth"`
	// Trials is the number of draws for each row, of a direction and, in a random
	// family, a network. Zero means 8.
	Trials int    `json:"trials"`
	Seed   uint64 `json:"seed"`
	// MaxCells is as in [GeometryOptions].
	MaxCells int `json:"max_cells"`
}

// SurveyResult sets certified degrees beside the bounds on them.
type SurveyResult struct {
	result.Header
	Options SurveyOptions `json:"options"`
	Rows    []SurveyRow   `json:"rows"`
	// Growth is nil unless two rows of different size have a positive degree.
	Growth *Growth `json:"growth"`
}

// A SurveyRow is the largest fibre found among the networks of one shape.
type SurveyRow struct {
	// Layers has the width of each hidden layer.
	Layers []int `json:"layers"`
	// Degree is a proved lower bound on the maximal degree of one network.
	Degree int `json:"degree"`
	// Complete is true if every trial decided its whole box.
	Complete bool `json:"complete"`
	// Bounds apply to that network, best first.
	Bounds []bound.Applied `json:"bounds"`
	// Conjecture is (Π Layers)^Dim, the rate of Conj 4.13. It is not a bound.
	Conjecture *big.Int `json:"conjecture"`
}

// Growth is an estimate: the least-squares slope of log Degree on log Π Layers.
// Conj 4.13 would keep it below the number of inputs.
type Growth struct {
	Exponent float64 `json:"exponent"`
	// Stderr is nil for a fit through two rows.
	Stderr *float64 `json:"stderr"`
}

// Survey certifies the degree of a family of networks over a range of sizes. If
// ctx ends, the result is partial.
func Survey(ctx context.Context, o SurveyOptions) (*SurveyResult, error) {
	start := time.Now()
	shapes, err := o.resolve()
	if err != nil {
		return nil, err
	}
	r := &SurveyResult{Header: request.NewHeader("geometry survey"), Options: o, Rows: []SurveyRow{}}
	for i, layers := range shapes {
		row := o.row(ctx, layers, func(trial int) { request.Report(o.Run, i*o.Trials+trial, len(shapes)*o.Trials) })
		if r.Partial = ctx.Err() != nil; r.Partial {
			break
		}
		r.Rows = append(r.Rows, row)
	}
	r.Growth = fitGrowth(r.Rows)
	request.Finish(r, start)
	return r, nil
}

const maxSurveyWidth, maxSurveyDepth = 1024, 16

// resolve checks the options, fills in defaults, and returns each row's layers.
func (o *SurveyOptions) resolve() (shapes [][]int, err error) {
	if err := o.resolveFamily(); err != nil {
		return nil, err
	}
	switch {
	case o.Dim < 1 || o.Dim > maxSetDim+1:
		return nil, message.BadOption("`Dim` %d: the number of inputs must be from 1 to %d", o.Dim, maxSetDim+1)
	case o.Depth < 1 || o.Depth > maxSurveyDepth:
		return nil, message.BadOption("`Depth` %d: the number of layers must be from 1 to %d", o.Depth, maxSurveyDepth)
	case len(o.Widths) == 0:
		return nil, message.BadOption("give the widths to survey, such as `Widths` 8,16,24")
	}
	for _, w := range o.Widths {
		switch {
		case w < 1 || w > maxSurveyWidth:
			return nil, message.BadOption("`Widths`: %d is not from 1 to %d", w, maxSurveyWidth)
		case o.Family == "grid" && w%(2*o.Dim) != 0:
			return nil, message.BadOption("`Widths`: with `Dim` %d a grid network's width is a multiple of %d, which %d is not", o.Dim, 2*o.Dim, w)
		}
		for depth := 1; depth <= o.Depth; depth++ {
			if depth == o.Depth || o.Family == "counterexample" {
				shapes = append(shapes, slices.Repeat([]int{w}, depth))
			}
		}
	}
	if o.Trials, err = resolveTrials(o.Trials); err != nil {
		return nil, err
	}
	o.MaxCells, err = resolveCells(o.MaxCells)
	return shapes, err
}

func (o *SurveyOptions) resolveFamily() error {
	switch o.Family {
	case "grid", "lattice":
		if o.Dim, o.Depth = cmp.Or(o.Dim, 2), cmp.Or(o.Depth, 1); o.Depth != 1 {
			return message.BadOption("`Depth` %d: a %s network has one hidden layer", o.Depth, o.Family)
		}
	case "deep":
		o.Dim, o.Depth = cmp.Or(o.Dim, 2), cmp.Or(o.Depth, 2)
	case "counterexample":
		if len(o.Widths) == 0 {
			o.Widths = []int{2}
		}
		if o.Dim, o.Depth, o.Trials = cmp.Or(o.Dim, 1), cmp.Or(o.Depth, 4), 1; o.Dim != 1 || !slices.Equal(o.Widths, []int{2}) {
			return message.BadOption("the counterexample has one input and the width 2; it grows with `Depth`")
		}
	default:
		return message.BadOption("`Family` %q: the families are grid, lattice, deep and counterexample", o.Family)
	}
	return nil
}

func (o *SurveyOptions) specimen(rng *rand.Rand, layers []int) zeroset.Specimen {
	switch o.Family {
	case "grid":
		return zeroset.Grid(o.Dim, layers[0]/o.Dim-2)
	case "lattice":
		return zeroset.RandomLattice(rng, o.Dim, layers[0])
	case "deep":
		return zeroset.RandomDeep(rng, o.Dim, layers[0], len(layers))
	}
	return zeroset.Counterexample(len(layers))
}

// row runs the trials for one shape. They depend on no other row.
func (o *SurveyOptions) row(ctx context.Context, layers []int, done func(trials int)) SurveyRow {
	row := SurveyRow{Layers: layers, Complete: true}
	row.Conjecture = new(big.Int).Exp(big.NewInt(int64(layers[0])), big.NewInt(int64(len(layers)*o.Dim)), nil)
	var best zeroset.Specimen
	for trial := 0; trial < o.Trials && (trial == 0 || ctx.Err() == nil); trial++ {
		rng := rand.New(rand.NewPCG(o.Seed, uint64(layers[0]*maxTrials+trial)))
		s := o.specimen(rng, layers)
		lim := subdivide.Limits{Cells: o.MaxCells, Threads: request.Threads(o.Run)}
		roots := zeroset.Fibre(ctx, s.Set(), s.Box(), nil, zeroset.RandomDirection(rng, o.Dim), lim)
		if trial == 0 || len(roots.Points) > row.Degree {
			best, row.Degree = s, len(roots.Points)
		}
		row.Complete = row.Complete && roots.Complete()
		done(trial + 1)
	}
	first := best.Net.Layers[0].Terms[0].W
	row.Bounds = structure.OfNetwork(best.Net, slices.Collect(slices.Chunk(first.Mat().Data, first.Cols))).Degree()
	return row
}

func fitGrowth(rows []SurveyRow) *Growth {
	var x, y []float64
	for _, row := range rows {
		if row.Degree > 0 {
			x = append(x, float64(len(row.Layers))*math.Log(float64(row.Layers[0])))
			y = append(y, math.Log(float64(row.Degree)))
		}
	}
	if len(x) == 0 || slices.Min(x) == slices.Max(x) {
		return nil
	}
	intercept, slope := stat.LinearRegression(x, y, nil, false)
	g := &Growth{Exponent: slope}
	if n := float64(len(x)); n > 2 {
		squares := 0.0
		for i := range x {
			miss := y[i] - intercept - slope*x[i]
			squares += miss * miss
		}
		g.Stderr = new(math.Sqrt(squares / (n - 2) / ((n - 1) * stat.Variance(x, nil))))
	}
	return g
}
