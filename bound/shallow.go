package bound

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/internal/theorem"
)

func shallowTube(a arguments) (outcome, error) { return number(a.pairs().Mul(a.shallow().Tube(a.u()))) }

func sharpTube(a arguments) (outcome, error) {
	return number(a.pairs().Mul(a.shallow().TubeSharp(a.u())))
}

var shallowStatements = []Statement{{
	ID: "bkk", Kind: Count, Source: "Proposition 4.9",
	Summary:    "Degree of the Gauss map of one layer",
	Formula:    "2 · n! · (2Lw)^n",
	Example:    "n=2 L=1 width=8",
	Inputs:     []Input{inN, inL, inWidth},
	Hypotheses: []Hypothesis{shallow, smooth},
	evaluate:   func(a arguments) (outcome, error) { return number(a.shallow().BKK()) },
}, {
	ID: "bkk-zonotope", Kind: Count, Source: "Proposition 4.9",
	Summary:    "Degree of the Gauss map of one layer, from its weights",
	Formula:    "n! · 2^n · Σ |det| over all sets of n rows of P",
	Note:       fmt.Sprintf("It is refused if C(w,n)·n³ is over %d, and sooner for entries of hundreds of bits.", theorem.MaxZonotopeWork),
	Example:    "P=[[1,0],[0,1],[1,1]]",
	Inputs:     []Input{inP},
	Hypotheses: []Hypothesis{shallow, smooth},
	evaluate:   func(a arguments) (outcome, error) { return numberOrError(a.lattice().Zonotope()) },
}, {
	ID: "closed-components", Kind: Count, Source: "Lemma 4.10",
	Summary:  "Smooth closed components, from the degree of the Gauss map",
	Formula:  "degree / 2",
	Note:     "The set must have dimension at least 1. The bound holds on a box too (X11).",
	Example:  "degree=12",
	Inputs:   []Input{natural("degree", "a bound on mdeg")},
	evaluate: func(a arguments) (outcome, error) { return number(theorem.ClosedComponents(a.number("degree"))) },
}, {
	ID: "grid", Kind: Quantity, Source: "Proposition 4.11",
	Summary: "A layer whose Gauss map has degree of order wⁿ",
	Formula: "width n(m+2), steepness ⌈2·ln 8n⌉, (m/2+1)^n components, degree at least twice that; the paper claims 2(m/2−1)^n",
	Note:    "The command geometry grid writes this network. The counts are lower bounds, and are rounded down.",
	Example: "n=2 m=4",
	Inputs: []Input{inN, scalar("m", "thresholds on each axis", fmt.Sprintf("an even number from 0 to %d", maxCount), 2,
		func(r *big.Rat) bool { return within(r, 0, maxCount) && r.Num().Bit(0) == 0 })},
	evaluate: grid,
}, {
	ID: "shallow-mdeg", Kind: Count, Source: "Proposition 4.14",
	Summary:    "Degree of the Gauss map on a section, for one layer",
	Formula:    "M_i(w) = 2 · 2^T(s) · B^(i+1) · ((i+1)B + 2n − i)^s, with B = 4nLw and s = 2n − i − 1",
	Example:    "n=2 L=1 width=8 i=0",
	Inputs:     []Input{inN, inL, inWidth, inI},
	Hypotheses: []Hypothesis{shallow, smooth},
	evaluate: func(a arguments) (outcome, error) {
		if err := atMost("i", a.int("i"), "n − 1", a.int("n")-1); err != nil {
			return outcome{}, err
		}
		return number(a.shallow().SectionDegree(a.int("i")))
	},
}, {
	ID: "shallow-constant", Kind: Quantity, Source: "Proposition 4.14",
	Summary:  "The constant K of shallow-tube",
	Formula:  "K = the largest shallow-mdeg at width 1",
	Note:     "The paper leaves K implicit; this value is read off its proof.",
	Example:  "n=2 L=1",
	Inputs:   []Input{inN, inL},
	evaluate: func(a arguments) (outcome, error) { return number(a.shallow().Constant()) },
}, {
	ID: "shallow-tube", Kind: Probability, Source: "Theorem 4.15",
	Summary:    "Tube in a ball, for one layer",
	Formula:    "2K · w^(2n) · [(1+u)^n − 1], with K = shallow-constant",
	Example:    "n=2 L=1 width=8 eps=1e-20 rho=1",
	Inputs:     []Input{inN, inL, inWidth, inEps, inRho},
	Hypotheses: []Hypothesis{shallow, smooth, inside},
	evaluate:   shallowTube,
}, {
	ID: "exponential-zeros", Kind: Count, Source: "Lemma 4.16",
	Summary:  "Isolated zeros of a sum of exponentials on a line",
	Formula:  "terms − 1",
	Example:  "terms=5",
	Inputs:   []Input{whole("terms", "number of distinct frequencies", 1, maxCount)},
	evaluate: func(a arguments) (outcome, error) { return number(theorem.ExponentialZeros(a.int("terms"))) },
}, {
	ID: "line-zeros", Kind: Count, Source: "Lemmas 4.16 and 4.17",
	Summary:    "Isolated zeros of one layer on a line",
	Formula:    "(2Lw + 1)^n − 1",
	Example:    "n=2 L=1 width=8",
	Inputs:     []Input{inN, inL, inWidth},
	Hypotheses: []Hypothesis{shallow},
	evaluate:   func(a arguments) (outcome, error) { return number(a.shallow().LineZeros()) },
}, {
	ID: "shallow-tube-sharp", Kind: Probability, Source: "Corollary 4.18",
	Summary:    "shallow-tube with a better first term",
	Formula:    "2n·Z·u + 2K · w^(2n) · Σ_(j≥2) C(n,j)·u^j, with Z = line-zeros",
	Example:    "n=2 L=1 width=8 eps=1e-20 rho=1",
	Inputs:     []Input{inN, inL, inWidth, inEps, inRho},
	Hypotheses: []Hypothesis{shallow, smooth, inside},
	evaluate:   sharpTube,
}}

func grid(a arguments) (outcome, error) {
	n, m := a.int("n"), a.int("m")
	steepness := math.Ceil(interval.Log(interval.Point(float64(8 * n))).Scale(2).Hi)
	cells, claimed, two := magnitude.Int(m/2+1).Pow(n), magnitude.Int(max(m/2-1, 0)).Pow(n), magnitude.Int(2)
	return object(intField("width", n*(m+2)), intField("steepness", int(steepness)),
		Field{"components", strconv.Quote(cells.Lower())},
		Field{"mdeg_at_least", strconv.Quote(two.Mul(cells).Lower())},
		Field{"paper_at_least", strconv.Quote(two.Mul(claimed).Lower())})
}
