package tubular

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
)

// rowDoubts collects, row by row, what the rows of a run give reason to doubt.
type rowDoubts struct {
	sensitive, undefined             []string // the numbers of those rows
	fractional, notWhole, outOfRange columnDoubt
	// unlabelled counts the rows without a label, in each of the first two classes.
	unlabelled [2]int
	// The rest counts labelled rows: all, the correct ones, and those of each class.
	rows, correct       float64
	predicted, labelled map[int]float64
}

// A columnDoubt counts the rows that list columns for one reason, and collects those.
type columnDoubt struct {
	rows    int
	columns []string
}

func (d *columnDoubt) add(columns []string) {
	d.rows += min(len(columns), 1)
	for _, name := range columns {
		if !slices.Contains(d.columns, name) {
			d.columns = append(d.columns, name)
		}
	}
}

// warning says what the nearest points do, if any does, and what would prevent it.
func (d *columnDoubt) warning(does, remedy string) []string {
	if d.rows == 0 {
		return nil
	}
	return []string{fmt.Sprintf("for %d of the rows, the nearest point beyond the boundary %s (%s). %s", d.rows, does, message.Abridged(d.columns), remedy)}
}

func (d *rowDoubts) add(row *Row) {
	if row.Status == StatusUndefined {
		d.undefined = append(d.undefined, strconv.Itoa(row.Row))
		return
	}
	if row.RoundingSensitive {
		d.sensitive = append(d.sensitive, strconv.Itoa(row.Row))
	}
	d.fractional.add(row.Fractional)
	d.notWhole.add(row.NotWhole)
	d.outOfRange.add(row.OutOfRange)
	if row.Truth == nil {
		d.unlabelled[min(row.Class, 1)]++
		return
	}
	if d.rows++; d.rows == 1 {
		d.predicted, d.labelled = map[int]float64{}, map[int]float64{}
	}
	if !row.wrong() {
		d.correct++
	}
	d.predicted[row.Class]++
	d.labelled[*row.Truth]++
}

// warnings puts the doubts into words, for the model that the rows were given to.
func (d *rowDoubts) warnings(subject SubjectInfo) (warnings []string) {
	const several = 3
	if rows := max(d.unlabelled[0], d.unlabelled[1]); rows >= several && min(d.unlabelled[0], d.unlabelled[1]) == 0 && model.AssumesLogit(subject) {
		warnings = append(warnings, fmt.Sprintf("the single output is read as a logit, and all %d rows fall in one class, so the model may be a regressor. "+
			"If it is, give a tolerance with `Within`, or cut it with `ReadAs: score` and `Threshold`; if not, say so with `ReadAs: logit`", rows))
	}
	if d.nearChance(len(subject.ClassNames)) {
		warnings = append(warnings, "accuracy is near chance. Check that the data is scaled as it was in training, "+
			"and that its columns and labels are in the model's order")
	}
	if d.undefined != nil {
		warnings = append(warnings, "at some rows the model is undefined, overflows, or is at the very edge of its domain, as a root is at 0, so they have no class and nothing is proved of them: "+
			message.Abridged(d.undefined))
	}
	if d.sensitive != nil {
		warnings = append(warnings, "some rows are so near the boundary that rounding in the model's own type "+
			"could give them another class than the proof does: "+message.Abridged(d.sensitive))
	}
	return slices.Concat(warnings,
		d.fractional.warning("makes a 0/1 column fractional", "No real input is like that; `Freeze` holds such columns fixed, and `OneHot` and `Switch` treat them as categories"),
		d.notWhole.warning("has a fraction in a column of whole numbers", "`Integer` keeps such columns whole"),
		d.outOfRange.warning("leaves the range of the data", "`DomainBy: data` keeps it inside"))
}

// nearChance reports whether the predictions agree with the labels hardly more
// than they would if shuffled (Cohen's κ), in enough rows to tell.
func (d *rowDoubts) nearChance(classes int) bool {
	const enough, kappa = 8, 0.15
	if d.rows < enough {
		return false
	}
	pairs := 0.0 // whole numbers, so the order of the map does not matter
	for class, count := range d.labelled {
		pairs += count * d.predicted[class]
	}
	chance, accuracy := pairs/(d.rows*d.rows), d.correct/d.rows
	if len(d.labelled) == 1 {
		chance = 1 / math.Max(2, float64(classes)) // shuffling would change nothing
	}
	return accuracy-chance < kappa*(1-chance)
}
