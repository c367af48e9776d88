package report

import (
	"cmp"
	"fmt"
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
	Classes   []string       `json:"classes"`
	Features  map[int]string `json:"features"`     // the names of those that move
	By        []string       `json:"by,omitempty"` // the columns of each row's groups
	Labelled  bool           `json:"labelled"`
	Regressor bool           `json:"regressor,omitempty"`
	Total     int            `json:"total"`
	Rows      []listedRow    `json:"rows"` // in the order of the summary's fragile rows
}

type listedRow struct {
	Row   int    `json:"row"`
	ID    string `json:"id,omitempty"`
	Class int    `json:"class"` // −1 where the model is undefined
	// Output is what a regressor predicts, and Value its first number, to sort by.
	Output  string         `json:"output,omitempty"`
	Value   tubular.Limit  `json:"value,omitempty"`
	Truth   *int           `json:"truth,omitempty"`
	Nearest *int           `json:"nearest,omitempty"`
	Groups  []string       `json:"groups,omitempty"`
	Status  tubular.Status `json:"status"`
	Lower   float64        `json:"lower"`
	Upper   tubular.Limit  `json:"upper"`
	// Distance and Condition are rounded outward here, which the script cannot do.
	Distance  string `json:"distance"`
	Condition string `json:"condition,omitempty"`
	// Kappa is the logarithm of the condition number, roughly, to sort by.
	Kappa float32 `json:"kappa,omitempty"`
	// Moved lists the features that are known to change, the largest change first,
	// and By gives the first few changes.
	Moved []int    `json:"moved,omitempty"`
	By    []string `json:"by,omitempty"`
	// At is the row's place on the map of two inputs.
	At *[2]float64 `json:"at,omitempty"`
}

func (a *audit) explore() {
	if len(a.Rows) == 0 {
		return
	}
	e := &explorer{
		Data:   rowData{Classes: a.Subject.ClassNames, Features: map[int]string{}, Labelled: a.Data.Labelled, Regressor: a.words.Regressor, Total: a.Summary.Total},
		Absent: "This result has no figures. To see why a row is fragile, audit with --html or --figures.",
	}
	if !a.page.Redact {
		e.Data.By = a.Options.By
	}
	figured := map[int][]int{}
	if f := a.Figures; f != nil {
		e.Absent = fmt.Sprintf("Only the %s with the nearest witnesses can be drawn.", phrase.Counted(len(f.Rows), "row"))
		gallery := newGallery(f)
		for _, fig := range f.Rows {
			if e.Details = append(e.Details, a.detail(&fig, gallery)); gallery == nil && !a.page.Redact {
				figured[fig.Row] = a.moved(&fig)
			}
		}
	}
	e.Clamps = a.Options.Domain != nil && slices.ContainsFunc(e.Details, func(d detail) bool { return d.Plane != "" })
	for _, i := range a.mostFragileFirst() {
		row := a.list(i)
		if all, ok := figured[row.Row]; ok {
			row.Moved, row.By = all, nil
		}
		for _, j := range row.Moved {
			e.Data.Features[j] = a.feature(j)
		}
		e.Data.Rows = append(e.Data.Rows, row)
	}
	a.page.Explorer, a.page.kinds[proved], a.page.kinds[drawn] = e, true, a.Figures != nil
}

// mostFragileFirst orders the places of the rows. As in the summary, a row that is
// already wrong is not fragile, so those come last.
func (a *audit) mostFragileFirst() []int {
	order := make([]int, len(a.Rows))
	for i := range order {
		order[i] = i
	}
	last := func(r *tubular.Row) int {
		if wrong(r) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(order, func(i, j int) int {
		x, y := &a.Rows[i], &a.Rows[j]
		return cmp.Or(last(x)-last(y), cmp.Compare(nearness(x), nearness(y)), cmp.Compare(x.Lower, y.Lower))
	})
	return order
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

// list describes the row at place i.
func (a *audit) list(i int) listedRow {
	r := &a.Rows[i]
	out := listedRow{
		Row: r.Row, Class: r.Class, Truth: r.Truth, Nearest: r.NearestClass, Status: r.Status, Lower: r.Lower, Upper: r.Upper,
		Distance: phrase.DistanceSpan(tubular.Span{Lower: tubular.Limit(r.Lower), Upper: r.Upper}),
	}
	if r.Status == tubular.StatusUndefined {
		out.Class, out.Distance = -1, "undefined"
	}
	for _, m := range r.Moves {
		out.Moved = append(out.Moved, m.Feature)
	}
	if a.page.Redact {
		out.Moved = out.Moved[:min(len(out.Moved), 1)] // see [detail]
		return out
	}
	for _, m := range r.Moves {
		out.By = append(out.By, signed(phrase.Change(m)))
	}
	for _, value := range r.Groups {
		out.Groups = append(out.Groups, groupName(value))
	}
	if len(r.Outputs) > 0 {
		out.Output, out.Value = phrase.Predicted(r), r.Outputs[0]
	}
	if out.ID = r.ID; r.Status != tubular.StatusUndefined {
		out.Condition = phrase.DistanceSpan(r.Condition)
	}
	out.Kappa = float32(math.Log(min(max(float64(r.Condition.Lower), 1e-300), 1e300)))
	if b := a.mapped(); b != nil {
		out.At = &b.Inputs[i]
	}
	return out
}
