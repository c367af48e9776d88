package phrase

import (
	"fmt"
	"strconv"

	"github.com/tubular/tubular"
)

// Evidence says what the answer about a property rests on.
func Evidence(r *tubular.VerifyResult) string {
	switch p := r.Property; {
	case r.Answer == tubular.AnswerSat:
		return "An input meets the property's conditions, with room to spare for the model's own rounding."
	case r.Answer == tubular.AnswerUnsat && p.Boxes > 1:
		return fmt.Sprintf("It is proved that no input in the property's %d boxes meets its conditions.", p.Boxes)
	case r.Answer == tubular.AnswerUnsat:
		return "It is proved that no input meets the property's conditions."
	case p.Boxes > 1:
		return fmt.Sprintf("%s The proof covers %d of the %d boxes.", Sentence(r.Reason), p.Proved, p.Boxes)
	}
	return Sentence(r.Reason)
}

// Value writes a number with the digits that single precision keeps.
func Value(y float64) string { return strconv.FormatFloat(y, 'g', 7, 64) }
