package tubular

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
)

// Figures holds what a report draws beyond an audit's numbers. It has feature
// values of the data. Regions are traced on a grid, and prove nothing.
type Figures struct {
	// Image is set if a row is a picture.
	Image *ImageShape `json:"image,omitempty"`
	// Rows are the 100 rows with the nearest witnesses, nearest first.
	Rows []RowFigure `json:"rows"`
	// Boundary is set for a model of two inputs.
	Boundary *BoundaryFigure `json:"boundary,omitempty"`
}

// An ImageShape says how a row's features make a picture.
type ImageShape struct {
	Height   int `json:"height"`
	Width    int `json:"width"`
	Channels int `json:"channels"` // 1 or 3
	// ChannelsLast is set if a pixel's channels are neighbours in the row.
	ChannelsLast bool `json:"channels_last,omitempty"`
}

// A RowFigure shows why a row is as near to the boundary as it is.
type RowFigure struct {
	Row   int       `json:"row"`
	Input []float64 `json:"input"`
	// Witness is the point whose distance is the row's Upper.
	Witness []float64 `json:"witness"`
	// Plane is nil if only one feature is free, or the witness is the input.
	Plane *Plane `json:"plane,omitempty"`
}

// A Plane is a slice through an input, which is its origin, and the witness at
// (Reach, 0). Its lengths are Euclidean, in the units of the [Metric].
type Plane struct {
	Reach   float64  `json:"reach"`
	Box     Box      `json:"box"`
	Regions []Region `json:"regions"`
	// Proved outlines the points within the row's Lower in the maximum norm. It is
	// nil in the Euclidean norm, where they are a disc.
	Proved [][2]float64 `json:"proved,omitempty"`
}

// A Region is where one class wins. It lies on the left of each of its rings.
type Region struct {
	Class int            `json:"class"`
	Rings [][][2]float64 `json:"rings"`
}

// A BoundaryFigure maps the classes around the data, in the units of the input.
type BoundaryFigure struct {
	Box     Box      `json:"box"`
	Regions []Region `json:"regions"`
	// Inputs holds the features of each of the result's rows, in their order.
	Inputs [][2]float64 `json:"inputs"`
}

const figuredRows = 100

// figures takes the points that the rows kept. It reports whether ctx cost it a plane.
func (j *rowJob) figures(ctx context.Context, rows []Row) (f *Figures, partial bool) {
	f = &Figures{Image: imageShape(j.model.shape(), j.table), Rows: []RowFigure{}}
	for i := range rows {
		if r := &rows[i]; r.point != nil && !r.inTarget() {
			f.Rows = append(f.Rows, RowFigure{Row: r.Row, Input: slices.Clone(j.data.Rows[r.Row]), Witness: r.point})
		}
		rows[i].point = nil
	}
	f.keepNearest(rows)
	Run{Threads: j.options.Threads}.each(len(f.Rows), func() func(int) {
		s := j.newSlicer()
		return func(k int) {
			if ctx.Err() == nil {
				f.Rows[k].Plane = s.plane(findRow(rows, f.Rows[k].Row), f.Rows[k].Input, f.Rows[k].Witness)
			}
		}
	})
	partial = ctx.Err() != nil
	if j.model.Inputs() == 2 {
		f.Boundary = j.newSlicer().boundary(rows)
	}
	return f, partial
}

// keepNearest orders by nothing but the rows, so the nearest of a whole run are
// among the nearest of its shards.
func (f *Figures) keepNearest(rows []Row) {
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

// imageShape reads the model's input shape. A flat row of pixels counts if it is square.
func imageShape(shape []int, table bool) *ImageShape {
	const leastSide = 4
	shape = slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	var s ImageShape
	switch {
	case len(shape) == 3 && shape[0] == 3:
		s = ImageShape{shape[1], shape[2], 3, false}
	case len(shape) == 3 && shape[2] == 3:
		s = ImageShape{shape[0], shape[1], 3, true}
	case len(shape) == 2:
		s = ImageShape{shape[0], shape[1], 1, false}
	case len(shape) == 1 && !table:
		if side := int(math.Sqrt(float64(shape[0]))); side*side == shape[0] {
			s = ImageShape{side, side, 1, false}
		}
	}
	if min(s.Height, s.Width) < leastSide {
		return nil
	}
	return &s
}

// mergeFigures joins those of an audit's shards, given its merged rows.
func mergeFigures(shards []Result, rows []Row) (*Figures, error) {
	var merged *Figures
	inputs := map[int][2]float64{}
	for _, shard := range shards {
		part, _ := shard.(*AuditResult) // all are of the caller's type
		f := part.Figures
		if (f != nil) != part.Options.Figures {
			return nil, errors.New(part.name() + " is truncated or edited: its figures do not match its options")
		}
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
		return nil, nil
	}
	merged.keepNearest(rows)
	if b := merged.Boundary; b != nil {
		merged.Boundary = &BoundaryFigure{b.Box, b.Regions, make([][2]float64, len(rows))}
		for i, r := range rows {
			merged.Boundary.Inputs[i] = inputs[r.Row]
		}
	}
	return merged, nil
}

// check adds to [RowSet.check] that a stored audit's figures fit its rows.
func (r *AuditResult) check() error {
	f, n := r.Figures, r.Subject.Inputs
	if err := r.RowSet.check(); err != nil || f == nil {
		return err
	}
	drawable := func(box Box, regions []Region) bool {
		_, err := box.fit(2)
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
