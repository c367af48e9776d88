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

// An explorer is the table of rows, and what choosing one shows.
type explorer struct {
	Data    rowData
	Details []detail
	// Absent explains a row without a detail.
	Absent string
	Clamps bool // planes reach beyond a domain
}

// rowData is what the script reads.
type rowData struct {
	Classes  []string    `json:"classes"`
	Labelled bool        `json:"labelled"`
	Total    int         `json:"total"`
	Rows     []listedRow `json:"rows"` // most fragile first
}

type listedRow struct {
	Row     int            `json:"row"`
	ID      string         `json:"id,omitempty"`
	Class   int            `json:"class"`
	Truth   *int           `json:"truth,omitempty"`
	Nearest *int           `json:"nearest,omitempty"`
	Status  tubular.Status `json:"status"`
	Lower   float64        `json:"lower"`
	Upper   tubular.Limit  `json:"upper"`
	// Distance and Condition are rounded outward here, which the script cannot do.
	Distance  string `json:"distance"`
	Condition string `json:"condition,omitempty"`
	// Kappa is the logarithm of the condition number, roughly, to sort by.
	Kappa float32 `json:"kappa,omitempty"`
	// Feature moves most, and By so much.
	Feature string `json:"feature,omitempty"`
	By      string `json:"by,omitempty"`
}

// A detail shows why one row is fragile.
type detail struct {
	Row     int
	Images  []picture
	Largest float64 // change of a pixel
	Moves   []move
	Plane   template.HTML
}

type move struct {
	Name, From, To, By string
	Share              int // of the largest, in per cent
}

func (a *audit) explore() {
	if len(a.Rows) == 0 {
		return
	}
	e := &explorer{
		Data:   rowData{Classes: a.Subject.ClassNames, Labelled: a.Data.Labelled, Total: a.Summary.Total},
		Absent: "This result has no figures. To see why a row is fragile, audit with --html or --figures.",
		Clamps: a.Options.Domain != nil,
	}
	rows := slices.Clone(a.Rows)
	slices.SortStableFunc(rows, func(x, y tubular.Row) int {
		return cmp.Or(cmp.Compare(nearness(&x), nearness(&y)), cmp.Compare(x.Lower, y.Lower))
	})
	for _, r := range rows {
		e.Data.Rows = append(e.Data.Rows, a.list(&r))
	}
	if f := a.Figures; f != nil {
		e.Absent = fmt.Sprintf("Only the %s with the nearest witnesses can be drawn.", phrase.Counted(len(f.Rows), "row"))
		gallery := newGallery(f)
		for _, fig := range f.Rows {
			e.Details = append(e.Details, a.detail(&fig, gallery))
		}
	}
	a.page.Explorer, a.page.kinds[proved], a.page.kinds[drawn] = e, true, a.Figures != nil
}

// nearness puts ties first, and last the rows of which nothing is known or asked.
func nearness(r *tubular.Row) float64 {
	switch {
	case r.Status == tubular.StatusTie:
		return 0
	case !measured(r):
		return math.Inf(1)
	}
	return min(float64(r.Upper), math.MaxFloat64)
}

func (a *audit) list(r *tubular.Row) listedRow {
	out := listedRow{
		Row: r.Row, Class: r.Class, Truth: r.Truth, Nearest: r.NearestClass, Status: r.Status, Lower: r.Lower, Upper: r.Upper,
		Distance: phrase.DistanceSpan(tubular.Span{Lower: tubular.Limit(r.Lower), Upper: r.Upper}),
	}
	if len(r.Moves) > 0 {
		out.Feature, out.By = r.Moves[0].Name, change(r.Moves[0].By)
	}
	if !a.page.Redact {
		out.ID, out.Condition = r.ID, phrase.DistanceSpan(r.Condition)
		out.Kappa = float32(math.Log(min(max(float64(r.Condition.Lower), 1e-300), 1e300)))
	}
	return out
}

func change(by float64) string { return signed(fmt.Sprintf("%+.3g", by)) }

func (a *audit) detail(fig *tubular.RowFigure, g *gallery) detail {
	d := detail{Row: fig.Row}
	if g == nil {
		d.Moves = a.moves(fig)
	} else if !a.page.Redact {
		d.Images, d.Largest = g.compare(fig.Input, fig.Witness)
	}
	i, found := slices.BinarySearchFunc(a.Rows, fig.Row, func(r tubular.Row, n int) int { return r.Row - n })
	if found && fig.Plane != nil {
		d.Plane = a.plane(&a.Rows[i], fig.Plane).SVG(fmt.Sprintf("The plane through row %d and its witness", fig.Row), narrowWidth)
	}
	return d
}

// moves lists the features that change most, in the units of the distance.
func (a *audit) moves(fig *tubular.RowFigure) (moves []move) {
	const listed, negligible = 6, 0.01
	sizes, order := make([]float64, len(fig.Input)), make([]int, len(fig.Input))
	for j, x := range fig.Input {
		if order[j] = j; a.unit(j) != 0 {
			sizes[j] = math.Abs(fig.Witness[j]-x) / a.unit(j)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(sizes[j], sizes[i]) })
	for _, j := range order[:min(len(order), listed)] {
		share, from, to := sizes[j]/sizes[order[0]], fig.Input[j], fig.Witness[j]
		if !(share > negligible) {
			break
		}
		m := move{Name: a.column(j), By: change(to - from), Share: int(100 * share)}
		if !a.page.Redact {
			// Enough digits to show the change.
			digits := int(min(max(phrase.Digits, 2.5+math.Log10(math.Abs(from/(to-from)))), 9))
			m.From, m.To = signed(fmt.Sprintf("%.*g", digits, from)), signed(fmt.Sprintf("%.*g", digits, to))
		}
		moves = append(moves, m)
	}
	return moves
}
