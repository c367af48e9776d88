package tubular

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular/internal/message"
)

// rowWarnings says what the rows give reason to doubt.
func (s *RowSet) rowWarnings() []string {
	var warnings, sensitive, columns []string
	fractional := 0
	for _, row := range s.Rows {
		if row.RoundingSensitive {
			sensitive = append(sensitive, strconv.Itoa(row.Row))
		}
		if len(row.Fractional) > 0 {
			fractional++
		}
		for _, name := range row.Fractional {
			if !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
	}
	if s.nearChance() {
		warnings = append(warnings, "accuracy is near chance. Check that the data is scaled as it was in training, "+
			"and that its columns and labels are in the model's order")
	}
	if sensitive != nil {
		warnings = append(warnings, "some rows are so near the boundary that rounding in the model's own type "+
			"could give them another class than the proof does: "+message.Abridged(sensitive))
	}
	if fractional > 0 {
		warnings = append(warnings, fmt.Sprintf("for %d of the rows, the nearest point of another class makes a 0/1 column fractional (%s). "+
			"No real input is like that; `Freeze` holds such columns fixed", fractional, message.Abridged(columns)))
	}
	return warnings
}

// nearChance reports whether the predictions agree with the labels hardly more
// than they would if shuffled (Cohen's κ), in enough rows to tell.
func (s *RowSet) nearChance() bool {
	const enough, kappa = 8, 0.15
	n := float64(len(s.Rows))
	if !s.Data.Labelled || n < enough {
		return false
	}
	predicted, labelled := map[int]float64{}, map[int]float64{}
	correct := 0.0
	for _, row := range s.Rows {
		if !row.wrong() {
			correct++
		}
		predicted[row.Class]++
		labelled[*row.Truth]++
	}
	pairs := 0.0 // whole numbers, so the order of the map does not matter
	for class, count := range labelled {
		pairs += count * predicted[class]
	}
	chance, accuracy := pairs/(n*n), correct/n
	if len(labelled) == 1 {
		chance = 1 / math.Max(2, float64(len(s.Subject.ClassNames))) // shuffling would change nothing
	}
	return accuracy-chance < kappa*(1-chance)
}
