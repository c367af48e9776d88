package tubular

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/figure"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
)

const figuredRows = 100

// figures takes the points that the rows kept. It reports whether ctx cost it a plane.
func (j *rowJob) figures(ctx context.Context, rows []Row) (f *Figures, partial bool, err error) {
	f = &Figures{Image: figure.Image(model.Shape(j.model), j.space.Table), Rows: []RowFigure{}}
	for i := range rows {
		if r := &rows[i]; r.point != nil && !r.inTarget() {
			f.Rows = append(f.Rows, RowFigure{Row: r.Row, Witness: r.point})
		}
		rows[i].point = nil
	}
	keepNearest(f, rows)
	for k := range f.Rows {
		x, err := j.data.Row(f.Rows[k].Row)
		if err != nil {
			return nil, false, err
		}
		f.Rows[k].Input = slices.Clone(x)
	}
	request.Each(Run{Threads: j.options.Threads}, len(f.Rows), func() func(int) {
		return func(k int) {
			if fig := &f.Rows[k]; !j.space.Continuous(fig.Input) {
				fig.Input, fig.Witness = converted(fig.Input, zeroIfMissing), converted(fig.Witness, zeroIfMissing)
			} else if ctx.Err() == nil {
				r := findRow(rows, f.Rows[k].Row)
				s := j.newSlicer(model.GraphAbout(j.model, f.Rows[k].Input))
				f.Rows[k].Plane = s.Plane(figure.Bracket{Class: r.Class, Nearest: *r.NearestClass, Lower: r.Lower}, f.Rows[k].Input, f.Rows[k].Witness)
			}
		}
	})
	partial = ctx.Err() != nil
	// Each row of a regressor has a boundary of its own.
	if _, regressor := model.Drift(j.model); j.model.Inputs() == 2 && !regressor && j.options.Applied == nil {
		f.Boundary, err = j.boundaryFigure(rows)
	}
	return f, partial, err
}

func (j *rowJob) newSlicer(net *graph.Graph) *figure.Slicer {
	return figure.NewSlicer(net, figure.Space{Scale: j.options.Scale, Lo: j.search.Lo, Hi: j.search.Hi, Norm: j.search.Norm})
}

func zeroIfMissing(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return x
}

// boundaryFigure takes its box and its seeds from every chosen row, so that all shards trace alike.
func (j *rowJob) boundaryFigure(rows []Row) (*BoundaryFigure, error) {
	var all, own [][2]float64
	for i := range j.chosen.rows(Shard{}) {
		x, err := j.data.Row(i)
		if err != nil {
			return nil, err
		}
		if !j.space.Continuous(x) {
			return nil, nil // a row with a missing value has no place on the map
		}
		if x != nil {
			all = append(all, [2]float64(x))
		}
		if findRow(rows, i) != nil {
			own = append(own, [2]float64(x))
		}
	}
	b := j.newSlicer(model.Graph(j.model)).Boundary(all)
	if b != nil {
		b.Inputs = append(b.Inputs, own...)
	}
	return b, nil
}

// keepNearest orders by nothing but the rows, so the nearest of a whole run are
// among the nearest of its shards.
func keepNearest(f *Figures, rows []Row) {
	slices.SortFunc(f.Rows, func(a, b RowFigure) int {
		return cmp.Or(cmp.Compare(findRow(rows, a.Row).Upper, findRow(rows, b.Row).Upper), a.Row-b.Row)
	})
	f.Rows = slices.Clone(f.Rows[:min(len(f.Rows), figuredRows)])
}

// findRow returns the row of that number among rows in order, or nil.
func findRow(rows []Row, number int) *Row {
	i, found := slices.BinarySearchFunc(rows, number, func(r Row, n int) int { return r.Row - n })
	if !found {
		return nil
	}
	return &rows[i]
}

// mergeFigures joins those of an audit's shards, given its merged rows.
func mergeFigures(shards []*AuditResult, rows []Row) *Figures {
	var merged *Figures
	inputs := map[int][2]float64{}
	for _, part := range shards {
		f := part.Figures
		if f == nil {
			continue
		}
		if merged == nil {
			merged = &Figures{Image: f.Image, Rows: []RowFigure{}, Boundary: f.Boundary}
		}
		merged.Rows = append(merged.Rows, f.Rows...)
		if f.Boundary != nil {
			for i, x := range f.Boundary.Inputs {
				inputs[part.Rows[i].Row] = x
			}
		}
	}
	if merged == nil {
		return nil
	}
	keepNearest(merged, rows)
	if b := merged.Boundary; b != nil {
		merged.Boundary = &BoundaryFigure{Box: b.Box, Regions: b.Regions, Inputs: make([][2]float64, len(rows))}
		for i, r := range rows {
			merged.Boundary.Inputs[i] = inputs[r.Row]
		}
	}
	return merged
}

// check adds to [RowSet.check] that a stored audit's figures fit its rows.
func (r *AuditResult) check() error {
	f, n := r.Figures, r.Subject.Inputs
	if err := cmp.Or(r.RowSet.check(), r.checkGroups()); err != nil || f == nil {
		return err
	}
	drawable := func(box Box, regions []Region) bool {
		_, err := request.FitBox(box, 2)
		return err == nil && len(box) == 2 &&
			!slices.ContainsFunc(regions, func(g Region) bool { return g.Class < 0 || g.Class >= len(r.Subject.ClassNames) })
	}
	fits := f.Boundary == nil || len(f.Boundary.Inputs) == len(r.Rows) && drawable(f.Boundary.Box, f.Boundary.Regions)
	if s := f.Image; s != nil {
		fits = fits && min(s.Height, s.Width) > 0 && max(s.Height, s.Width) <= n && (s.Channels == 1 || s.Channels == 3) &&
			s.Height*s.Width*s.Channels == n
	}
	for _, fig := range f.Rows {
		row := findRow(r.Rows, fig.Row)
		fits = fits && row != nil && row.NearestClass != nil && len(fig.Input) == n && len(fig.Witness) == n && n > 0 &&
			(fig.Plane == nil || drawable(fig.Plane.Box, fig.Plane.Regions))
	}
	if !fits {
		return errors.New("its figures do not fit its rows")
	}
	return nil
}
