package geometry

import (
	"context"
	"fmt"
	"time"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/subdivide"
	"github.com/tubular/tubular/internal/zeroset"
	"github.com/tubular/tubular/result"
)

// ZerosResult lists the proved roots of a system, each simple.
type ZerosResult struct {
	result.Header
	// Subject has the formulas of a system joined by "; ".
	Subject model.SubjectInfo `json:"subject"`
	Options GeometryOptions   `json:"options"`
	Count   int               `json:"count"`
	Coverage
	Points []Point `json:"points"`
	// Bounds limit the simple roots in all of space, best first. One with the
	// hypothesis "domain" holds for the box alone.
	Bounds  []bound.Applied  `json:"bounds"`
	Figures *GeometryFigures `json:"figures,omitempty"`
}

// Zeros solves n equations in n unknowns, up to six, within a box. The equations
// are formulas, or one model of one input. If ctx ends, the result is partial.
func Zeros(ctx context.Context, equations []model.Subject, o GeometryOptions) (*ZerosResult, error) {
	start := time.Now()
	s, err := joined(equations)
	if err != nil {
		return nil, err
	}
	z, err := newZeroSet(ctx, s, &o, scope{dimension: subdivide.MaxDim})
	if err != nil {
		return nil, err
	}
	if z.codimension() != z.inputs {
		return nil, fmt.Errorf("zeros needs as many equations as unknowns, not %d for %d; for fewer equations, use degree or components", z.codimension(), z.inputs)
	}
	r := &ZerosResult{Header: request.NewHeader("geometry zeros", model.Files(s)...), Subject: z.info, Options: o, Points: []Point{}, Bounds: z.summary.Zeros()}
	roots := zeroset.Zeros(ctx, z.set(), o.cell(), o.limits())
	for _, root := range roots.Points {
		r.Points = append(r.Points, newPoint(publicBox(root.Box), z.lead(root.Lead)))
	}
	r.Count, r.Coverage, r.Partial = len(r.Points), newCoverage(roots.Leftover), roots.Interrupted
	r.Figures = z.figures(ctx, &o)
	request.Finish(r, start)
	return r, nil
}

// SmoothResult says whether a zero set is proved smooth within a box.
type SmoothResult struct {
	result.Header
	Subject model.SubjectInfo `json:"subject"`
	Options GeometryOptions   `json:"options"`
	// Smooth is true only if proved.
	Smooth bool `json:"smooth"`
	Coverage
	Figures *GeometryFigures `json:"figures,omitempty"`
}

// Smooth tries to prove that the gradient exists and is not zero anywhere on the
// zero set within a box or, for several equations, that their gradients are
// independent there. The set may have up to three dimensions. If ctx ends, the result is partial.
func Smooth(ctx context.Context, s model.Subject, o GeometryOptions) (*SmoothResult, error) {
	start := time.Now()
	z, err := newZeroSet(ctx, s, &o, scope{dimension: maxSetDim})
	if err != nil {
		return nil, err
	}
	left := zeroset.Smooth(ctx, z.set(), o.cell(), o.limits())
	r := &SmoothResult{request.NewHeader("geometry smooth", model.Files(s)...), z.info, o, left.Complete(), newCoverage(left), z.figures(ctx, &o)}
	r.Partial = left.Interrupted
	request.Finish(r, start)
	return r, nil
}
