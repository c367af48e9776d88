package phrase

import (
	"fmt"
	"strconv"

	"github.com/tubular/tubular"
)

// Verdict says what the answer about a property means.
func Verdict(r *tubular.VerifyResult) string {
	switch p := r.Property; {
	case r.Answer == tubular.AnswerSat:
		return "The property fails. This input meets its conditions, with room to spare for the model's own rounding."
	case r.Answer == tubular.AnswerUnsat && p.Boxes > 1:
		return fmt.Sprintf("The property holds. It is proved that no input in its %d boxes meets its conditions.", p.Boxes)
	case r.Answer == tubular.AnswerUnsat:
		return "The property holds. It is proved that no input meets its conditions."
	case p.Boxes > 1:
		return fmt.Sprintf("%s Of the %d boxes, %d proved safe.", Sentence(r.Reason), p.Boxes, p.Proved)
	}
	return Sentence(r.Reason)
}

// Value writes a model's output with the digits that single precision keeps.
func Value(y float64) string { return strconv.FormatFloat(y, 'g', 7, 64) }
