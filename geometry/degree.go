package geometry

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/subdivide"
	"github.com/tubular/tubular/internal/zeroset"
	"github.com/tubular/tubular/result"
)

// DegreeOptions choose the fibres of the Gauss map that [Degree] counts.
type DegreeOptions struct {
	GeometryOptions
	// Direction is the normal to look for. If it is nil, Trials are drawn.
	Direction []float64 `json:"direction,omitempty"`
	// Section, if not nil, is the i of mdeg_i: each trial then draws an affine
	// section that meets the set in dimension i, at most 3, and a direction within it.
	Section *int `json:"section,omitempty"`
	// Trials is the number of draws. Zero means 8.
	Trials int    `json:"trials"`
	Seed   uint64 `json:"seed"`
}

// DegreeResult holds the largest fibre found. Its Count is a proved lower bound on
// the maximal degree. Its Coverage is that of all the trials together.
type DegreeResult struct {
	result.Header
	Subject model.SubjectInfo `json:"subject"`
	Options DegreeOptions     `json:"options"`
	Count   int               `json:"count"`
	Coverage
	// Direction, Section and Points belong to the largest fibre. In a section the
	// direction is in the coordinates t, and the points have no normals.
	Direction []float64 `json:"direction"`
	Section   *Section  `json:"section,omitempty"`
	Points    []Point   `json:"points"`
	Trials    []Trial   `json:"trials"`
	// Bounds limit every fibre in all of space, best first.
	Bounds  []bound.Applied  `json:"bounds"`
	Figures *GeometryFigures `json:"figures,omitempty"`
}

// A Section is the affine space of the points Origin + Σ t[j]·Axes[j].
type Section struct {
	Origin []float64   `json:"origin"`
	Axes   [][]float64 `json:"axes"`
}

// A Trial is the count of one fibre.
type Trial struct {
	Direction []float64 `json:"direction"`
	Count     int       `json:"count"`
	Complete  bool      `json:"complete"`
}

// Degree counts the regular points of a zero set, within a box, at which a direction
// is normal to it, either way. If ctx ends, the result is partial.
func Degree(ctx context.Context, s model.Subject, o DegreeOptions) (*DegreeResult, error) {
	start := time.Now()
	if o.Section != nil && o.Where != nil {
		return nil, message.BadOption("give `Section` or `Where`, not both")
	}
	z, err := newZeroSet(ctx, s, &o.GeometryOptions, scope{dimension: maxSetDim, sections: o.Section != nil})
	if err != nil {
		return nil, err
	}
	dim, err := o.resolveTrials(z.inputs, z.codimension())
	if err != nil {
		return nil, err
	}
	r := &DegreeResult{Header: request.NewHeader("geometry degree", model.Files(s)...), Subject: z.info, Options: o}
	r.Coverage = newCoverage(zeroset.Leftover{})
	if r.Bounds = z.summary.Degree(); o.Section != nil {
		r.Bounds = z.summary.Section(*o.Section)
	}
	for trial := 0; trial < o.Trials && !r.Partial; trial++ {
		r.add(z.fibre(ctx, &o, dim, rand.New(rand.NewPCG(o.Seed, uint64(trial)))))
		request.Report(o.Run, trial+1, o.Trials)
	}
	if dim == z.inputs {
		r.mergeUndecided() // a singular point stops every direction
	}
	r.Figures = z.figures(ctx, &o.GeometryOptions)
	request.Finish(r, start)
	return r, nil
}

// maxSetDim is the largest dimension of a set whose fibres or smoothness are studied.
const maxSetDim = 3

const defaultTrials, maxTrials = 8, 10_000

func resolveTrials(trials int) (int, error) {
	switch {
	case trials == 0:
		return defaultTrials, nil
	case trials < 0 || trials > maxTrials:
		return 0, message.BadOption("`Trials` %d: the number of trials must be from 1 to %d", trials, maxTrials)
	}
	return trials, nil
}

// resolveTrials checks the options for c equations in n variables, and returns the dimension in
// which each trial searches.
func (o *DegreeOptions) resolveTrials(n, c int) (dim int, err error) {
	if dim = n; o.Section != nil {
		if top := min(n-c, maxSetDim); *o.Section < 0 || *o.Section > top {
			return 0, message.BadOption("`Section` %d: in %d variables it must be from 0 to %d", *o.Section, n, top)
		}
		dim = *o.Section + c
	}
	size := graph.MaxAbs(o.Direction)
	switch {
	case o.Direction == nil && n == c && o.Trials == 0:
		o.Trials = 1 // at a point, every direction is normal
	case o.Direction == nil:
	case dim < n:
		return 0, message.BadOption("give `Direction` or `Section`, not both: each section draws its own direction")
	case len(o.Direction) != n:
		return 0, message.BadOption("`Direction` has %d numbers for %d variables", len(o.Direction), n)
	case !(size >= 1/maxGeometryEnd && size <= maxGeometryEnd):
		return 0, message.BadOption("`Direction` must not be zero: its largest entry must be from %g to %g", 1/maxGeometryEnd, maxGeometryEnd)
	case o.Trials > 1:
		return 0, message.BadOption("give `Direction` or `Trials`, not both")
	case o.Trials == 0:
		o.Trials = 1
	}
	o.Trials, err = resolveTrials(o.Trials)
	return dim, err
}

// fibre runs one trial in dim dimensions, and returns it as a result of its own.
func (z *zeroSet) fibre(ctx context.Context, o *DegreeOptions, dim int, rng *rand.Rand) *DegreeResult {
	direction := zeroset.RandomDirection(rng, dim)
	copy(direction[:], o.Direction)
	r := &DegreeResult{Direction: direction[:dim], Points: []Point{}}
	var roots zeroset.Roots
	place := publicBox
	if dim == z.inputs {
		roots = zeroset.Fibre(ctx, z.set(), o.cell(), nil, direction, o.limits())
	} else {
		lo, hi := request.Corners(o.Box)
		section := zeroset.RandomSection(rng, lo, hi, dim, z.probe())
		roots = zeroset.Fibre(ctx, z.setOn(&section), section.Cover, section.Within, direction, o.limits())
		r.Section = &Section{section.Origin, section.Axes}
		place = func(b subdivide.Box) (image result.Box) {
			for i := range z.inputs {
				image = append(image, result.Range(section.Coordinate(b, i)))
			}
			return image
		}
	}
	for _, root := range roots.Points {
		p := newPoint(place(root.Box), z.lead(root.Lead))
		if r.Section == nil {
			p.Normal = root.Normal[:dim]
		}
		r.Points = append(r.Points, p)
	}
	r.Count, r.Coverage, r.Partial = len(r.Points), newCoverage(roots.Leftover), roots.Interrupted
	for i, b := range roots.Undecided {
		r.Undecided[i] = place(b)
	}
	return r
}

func (r *DegreeResult) add(trial *DegreeResult) {
	if len(r.Trials) == 0 || trial.Count > r.Count {
		r.Count, r.Direction, r.Section, r.Points = trial.Count, trial.Direction, trial.Section, trial.Points
	}
	r.Trials = append(r.Trials, Trial{trial.Direction, trial.Count, trial.Complete})
	r.Complete, r.Partial = r.Complete && trial.Complete, trial.Partial
	r.Undecided = append(r.Undecided, trial.Undecided...)
	r.Causes = slices.Compact(slices.Sorted(slices.Values(append(r.Causes, trial.Causes...))))
	r.Cells, r.OutOfCells = r.Cells+trial.Cells, r.OutOfCells || trial.OutOfCells
}
