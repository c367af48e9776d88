package bound

import (
	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/internal/theorem"
)

var conjectureStatements = []Statement{{
	ID: "conj-multilayer", Kind: Conjecture, Source: "Conjecture 4.13",
	Summary: "Conjectured order of the degree for several layers",
	Formula: "(Π widths)^n, times a constant that is not given",
	Note:    "It is false as stated, since the constant must depend on the depth.",
	Example: "n=3 widths=[4,5]",
	Inputs:  []Input{inN, inWidths},
	evaluate: func(a arguments) (outcome, error) {
		return number(magnitude.Product(magnitude.One, a.list("widths")...).Pow(a.int("n")))
	},
}, {
	ID: "conj-block", Kind: Conjecture, Source: "Conjecture 6.1",
	Summary: "Conjectured exponent of 2 in Khovanskii's bound",
	Formula: "T(ℓ) + Σ T(n_i) for ℓ layers of widths n_i, in place of the standard T(Σ n_i)",
	Example: "widths=[100,100,50]",
	Inputs:  []Input{inWidths},
	evaluate: func(a arguments) (outcome, error) {
		widths := a.ints("widths")
		total, conjectured := 0, theorem.Pairs(len(widths))
		for _, w := range widths {
			total, conjectured = total+w, conjectured+theorem.Pairs(w)
			if err := atMost("the sum of widths", total, "the longest chain", maxCount); err != nil {
				return outcome{}, err
			}
		}
		return object(intField("conjectured", conjectured), intField("standard", theorem.Pairs(total)))
	},
}}
