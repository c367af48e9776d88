package bound

import (
	"fmt"

	"github.com/tubular/tubular/internal/theorem"
)

const heldByX3 = "By X3 the number holds for every f that is not 0 everywhere, smooth and bounded or not."

func paperTube(a arguments) (outcome, error) {
	return number(a.pairs().Mul(theorem.Tube(a.int("n"), a.format(), a.u())))
}

var tubeStatements = []Statement{{
	ID: "tube-degrees", Kind: Probability, Source: "Theorem 3.2",
	Summary:    "Tube in a ball, from the degrees of sections",
	Formula:    "2 · Σ_i C(n,c+i) · degrees[i] · u^(c+i)",
	Example:    "n=2 c=1 degrees=[2,2] eps=0.1 rho=1",
	Inputs:     []Input{inN, inC, listOf(natural("degrees", "bounds on mdeg_i for i = 0..n−c")), inEps, inRho},
	Hypotheses: []Hypothesis{manifold, inside},
	evaluate: func(a arguments) (outcome, error) {
		n, c, degrees := a.int("n"), a.int("c"), a.list("degrees")
		if err := atMost("c", c, "n", n); err != nil {
			return outcome{}, err
		}
		if len(degrees) != n-c+1 {
			return outcome{}, fmt.Errorf("degrees has %d items, but needs n − c + 1 = %d", len(degrees), n-c+1)
		}
		return number(theorem.TubeDegrees(n, c, degrees, a.u()))
	},
}, {
	ID: "tube-constant", Kind: Quantity, Source: "Theorem 3.6",
	Summary:  "The constant C of tube",
	Formula:  "C = 6 · 2^T(s) · β · (n(2α + max(β,2) − 1) + β + 1)^s",
	Example:  "n=2 alpha=2 beta=1 s=3",
	Inputs:   []Input{inN, inAlpha, inBeta, inS},
	evaluate: func(a arguments) (outcome, error) { return number(theorem.TubeConstant(a.int("n"), a.format())) },
}, {
	ID: "tube", Kind: Probability, Source: "Theorem 3.6",
	Summary:    "Tube in a ball, from a format",
	Formula:    "C · [(1 + (α + max(β,2) + 1)u)^n − (1+u)^n], with C = tube-constant",
	Note:       heldByX3,
	Example:    "n=2 alpha=2 beta=1 s=3 eps=1e-9 rho=2",
	Inputs:     []Input{inN, inAlpha, inBeta, inS, inEps, inRho},
	Hypotheses: []Hypothesis{smooth, bounded},
	evaluate:   paperTube,
}, {
	ID: "tube-simple", Kind: Probability, Source: "Remark 3.8",
	Summary:    "Tube in a ball, simplified (at least 6)",
	Formula:    "C · (1 + (α + max(β,2) + 1)u)^n",
	Example:    "n=2 alpha=1 beta=2 s=0 eps=0.001 rho=1",
	Inputs:     []Input{inN, inAlpha, inBeta, inS, inEps, inRho},
	Hypotheses: []Hypothesis{smooth, bounded},
	evaluate:   func(a arguments) (outcome, error) { return number(theorem.TubeSimple(a.int("n"), a.format(), a.u())) },
}, {
	ID: "tube-slope", Kind: Quantity, Source: "Remark 3.8",
	Summary:  "Slope of tube at u = 0",
	Formula:  "C · n · (α + max(β,2))",
	Note:     "The slope times u is not a bound.",
	Example:  "n=2 alpha=1 beta=2 s=0",
	Inputs:   []Input{inN, inAlpha, inBeta, inS},
	evaluate: func(a arguments) (outcome, error) { return number(theorem.TubeSlope(a.int("n"), a.format())) },
}}
