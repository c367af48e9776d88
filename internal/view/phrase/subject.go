package phrase

import (
	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/model"
)

// Words are those in which the rows of a classifier and of a regressor differ.
type Words struct {
	// Regressor is set if a row has outputs and a tolerance, in place of a class.
	Regressor bool
	// Change is what a distance leads to.
	Change string
	// Keep and Keeps say what several safe rows do, and what one does.
	Keep, Keeps string
	// Way heads the column of what happens at the boundary.
	Way string
}

// WordsFor returns the words for a subject's rows.
func WordsFor(s tubular.SubjectInfo) Words {
	if !model.IsRegressor(s) {
		return Words{Change: "a change of class", Keep: "keep their class", Keeps: "keeps its class", Way: "flips to"}
	}
	delta := Exactly(s.Options.Within)
	return Words{
		Regressor: true, Change: "a change of " + delta + " in the output", Way: "goes",
		Keep: "change their output by less than " + delta, Keeps: "changes its output by less than " + delta,
	}
}

// Predicted names a row's class, or gives a regressor's first few outputs there.
func Predicted(r *tubular.Row) string {
	const most = 3
	if r.Status == tubular.StatusUndefined {
		return "none"
	}
	if r.Outputs == nil {
		return r.ClassName
	}
	text := Joined(r.Outputs[:min(len(r.Outputs), most)], ", ", func(y tubular.Limit) string {
		if !y.Finite() {
			return "none"
		}
		return About(float64(y))
	})
	if len(r.Outputs) > most {
		text += ", …"
	}
	return text
}
