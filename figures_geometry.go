package tubular

import "context"

// GeometryFigures holds what a report draws beneath a search in two variables.
type GeometryFigures struct {
	// Curves holds the zero set of each equation, as [Components] traces it.
	Curves [][]Curve `json:"curves"`
}

// figures returns nil unless they were asked for, and can be drawn.
func (o *GeometryOptions) figures(ctx context.Context, equations ...Subject) *GeometryFigures {
	const cells = 100_000 // enough for a picture
	if !o.Figures || len(o.Box) != 2 {
		return nil
	}
	f := &GeometryFigures{}
	for _, s := range equations {
		r, err := Components(ctx, s, GeometryOptions{Run: Run{Threads: o.Threads}, Box: o.Box, Classes: o.Classes, MaxCells: cells})
		if err != nil || r.Partial {
			return nil
		}
		f.Curves = append(f.Curves, append([]Curve{}, r.Curves...))
	}
	return f
}
