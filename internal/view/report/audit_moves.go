package report

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

// A detail shows why one row is fragile. On a redacted page it has no changes: one
// that stops at the edge of a domain is the feature's value, a feature that does
// not move may lie on that edge, and a sign gives away a 0/1 feature.
type detail struct {
	Row     int
	Images  []picture
	Largest float64 // change of a pixel
	// Moves are the largest changes, Smaller the next, and Unlisted counts the rest.
	Moves, Smaller []move
	Unlisted       int
	Plane          template.HTML
}

// Others is the number of changes beyond Moves.
func (d detail) Others() int { return len(d.Smaller) + d.Unlisted }

type move struct {
	Name, From, To, By string
	Share              int // of the largest, in per cent
}

func (a *audit) detail(fig *tubular.RowFigure, g *gallery) detail {
	const shown, listed = 6, 120 // a hundred rows of so many keep the page to a few megabytes
	d := detail{Row: fig.Row}
	switch {
	case a.page.Redact:
	case g != nil:
		d.Images, d.Largest = g.compare(fig.Input, fig.Witness)
	default:
		moves := a.moves(fig, a.moved(fig))
		d.Moves, d.Smaller = moves[:min(len(moves), shown)], moves[min(len(moves), shown):min(len(moves), listed)]
		d.Unlisted = max(0, len(moves)-listed)
	}
	// A plane bends where it meets the domain, which shows how far the row is from its edge.
	hidden := a.page.Redact && a.Options.Domain != nil
	if row := a.rowOf(fig); row != nil && fig.Plane != nil && !hidden {
		d.Plane = a.plane(row, fig.Plane).SVG(fmt.Sprintf("The plane through row %d and its witness", fig.Row), narrowWidth)
	}
	return d
}

func (a *audit) rowOf(fig *tubular.RowFigure) *tubular.Row {
	i, found := slices.BinarySearchFunc(a.Rows, fig.Row, func(r tubular.Row, n int) int { return r.Row - n })
	if !found {
		return nil
	}
	return &a.Rows[i]
}

// category returns the one that feature j is part of, or nil.
func (a *audit) category(j int) *tubular.Category {
	for k := 0; a.Options.Applied != nil && k < len(a.Options.Applied.Categories); k++ {
		if c := &a.Options.Applied.Categories[k]; slices.Contains(c.Features, j) {
			return c
		}
	}
	return nil
}

// feature names feature j, or its category.
func (a *audit) feature(j int) string {
	if c := a.category(j); c != nil {
		return c.Name
	}
	return a.column(j)
}

// switched returns the change of the category whose first feature is j, if there is one.
func (a *audit) switched(fig *tubular.RowFigure, j int) (tubular.Move, bool) {
	if row := a.rowOf(fig); row != nil {
		if k := slices.IndexFunc(row.Moves, func(m tubular.Move) bool { return m.Feature == j && m.ToCategory != "" }); k >= 0 {
			return row.Moves[k], true
		}
	}
	return tubular.Move{}, false
}

// size is that of the change in feature j, in the units of the distance.
func (a *audit) size(fig *tubular.RowFigure, j int) float64 {
	c := a.category(j)
	if c != nil && c.Cost != nil {
		if _, ok := a.switched(fig, j); ok {
			return max(*c.Cost, math.SmallestNonzeroFloat64) // a free change is listed too
		}
	}
	if c != nil || a.unit(j) == 0 {
		return 0
	}
	return math.Abs(fig.Witness[j]-fig.Input[j]) / a.unit(j)
}

// moved lists the features that change, the one that changes most first.
func (a *audit) moved(fig *tubular.RowFigure) (features []int) {
	for j := range fig.Input {
		if a.size(fig, j) > 0 {
			features = append(features, j)
		}
	}
	slices.SortStableFunc(features, func(i, j int) int { return cmp.Compare(a.size(fig, j), a.size(fig, i)) })
	return features
}

func (a *audit) moves(fig *tubular.RowFigure, features []int) (moves []move) {
	for _, j := range features {
		share := int(100 * (a.size(fig, j) / a.size(fig, features[0])))
		if m, ok := a.switched(fig, j); ok {
			moves = append(moves, move{Name: m.Name, From: m.FromCategory, To: m.ToCategory, By: "a switch", Share: share})
			continue
		}
		from, to := fig.Input[j], fig.Witness[j]
		digits := int(min(max(phrase.Digits, 2.5+math.Log10(math.Abs(from/(to-from)))), 9)) // enough to show the change
		moves = append(moves, move{
			Name: a.column(j), From: signed(fmt.Sprintf("%.*g", digits, from)), To: signed(fmt.Sprintf("%.*g", digits, to)),
			By: signed(phrase.Change(tubular.Move{By: to - from})), Share: share,
		})
	}
	return moves
}
