package bound

import (
	"fmt"
	"math/big"

	"github.com/tubular/tubular/internal/theorem"
)

func (a arguments) sections() theorem.Sections {
	return theorem.FormatSections(a.format(), a.int("rank"))
}

func freeBall(a arguments) (outcome, error) {
	if err := atMost("rank", a.int("rank"), "n", a.int("n")); err != nil {
		return outcome{}, err
	}
	return number(a.pairs().Mul(a.sections().Ball(a.int("n"), a.u())))
}

func latticeBall(a arguments) (outcome, error) {
	l := a.lattice()
	return number(a.pairs().Mul(l.Sections().Ball(l.N, a.u())))
}

func gaussianTube(d theorem.Sections, a arguments) (outcome, error) {
	return numberOrError(d.Gaussian(a.number("eps").Div(a.number("sigma"))))
}

var extensionStatements = []Statement{{
	ID: "degree-format", Kind: Count, Source: "ours, X3",
	Summary:  "Section bound D_j, from a format",
	Formula:  "2^T(s) · β · e^(j−1) · (β + (j−1)(e−1) + min(j,s)·α)^s, with e = α + β − 1, or β − 1 if s = 0",
	Note:     "β counts as at least 1. With j = n it bounds the regular points of a Gauss fibre.",
	Example:  "j=2 alpha=2 beta=1 s=3",
	Inputs:   []Input{inJ, inAlpha, inBeta, inS},
	evaluate: func(a arguments) (outcome, error) { return number(theorem.DegreeFormat(a.int("j"), a.format())) },
}, {
	ID: "degree-lattice", Kind: Count, Source: "ours, X4",
	Summary:    "Section bound D_j, for one layer",
	Formula:    "2^T(n) · A · (2A)^(j−1) · ((2j−1)A + 1)^n",
	Example:    "n=2 A=8 j=2",
	Inputs:     []Input{inN, natural("A", "sum over the rows of P of the larger of their positive and negative sums"), inJ},
	Hypotheses: []Hypothesis{shallow},
	evaluate: func(a arguments) (outcome, error) {
		if err := atMost("j", a.int("j"), "n", a.int("n")); err != nil {
			return outcome{}, err
		}
		return number(theorem.DegreeLattice(a.int("n"), a.number("A"), a.int("j")))
	},
}, {
	ID: "line-zeros-sharp", Kind: Count, Source: "ours, X5",
	Summary:    "Isolated zeros of one layer on a line, from its weights",
	Formula:    "min(2^w, Π_j (Σ_k |p_kj| + 1)) − 1, for w rows that are not zero",
	Example:    "P=[[1],[-3],[2]]",
	Inputs:     []Input{inP},
	Hypotheses: []Hypothesis{shallow},
	evaluate:   func(a arguments) (outcome, error) { return number(a.lattice().LineZerosSharp()) },
}, {
	ID: "line-zeros-real", Kind: Count, Source: "ours, X5",
	Summary:  "Isolated zeros of one layer on a line, for any real weights",
	Formula:  "2^w − 1",
	Example:  "width=8",
	Inputs:   []Input{inWidth},
	evaluate: func(a arguments) (outcome, error) { return number(theorem.RealLineZeros(a.int("width"))) },
}, {
	ID: "components-semi", Kind: Count, Source: "ours, X13",
	Summary: "Connected components of a semi-Pfaffian set in Rⁿ",
	Formula: "cases · components in n + conditions variables, with k = n and β replaced by max(β, γ+2)",
	Note:    "The equations and conditions share one chain. Without conditions β stays as it is.",
	Example: "n=2 alpha=1 beta=2 s=0 conditions=1 gamma=1",
	Inputs: []Input{inN, inAlpha, inBeta, inS, whole("conditions", "inequalities in each basic set", 0, maxDimension),
		whole("gamma", "degree γ of the inequalities", 0, maxCount), whole("cases", "basic sets in the union; 1 by default", 1, maxCount).optional()},
	evaluate: func(a arguments) (outcome, error) {
		set := theorem.SemiPfaffian{N: a.int("n"), Format: a.format(), Cases: a.intOr("cases", 1), Conditions: a.int("conditions"), Gamma: a.int("gamma")}
		return number(set.Components())
	},
}, {
	ID: "tube-free", Kind: Probability, Source: "ours, X2 and X3",
	Summary:    "Tube in a ball, for any zero set",
	Formula:    "U(u) = Σ_(j≤rank) C(n,j) · D_j · u^j · (1+u)^(n−j), with D_j = degree-format",
	Example:    "n=2 alpha=2 beta=1 s=3 rank=2 eps=1e-9 rho=2",
	Inputs:     []Input{inN, inAlpha, inBeta, inS, inRank, inEps, inRho},
	Hypotheses: []Hypothesis{nonzero},
	evaluate:   freeBall,
}, {
	ID: "tube-free-gaussian", Kind: Probability, Source: "ours, X2 and X3",
	Summary:    "Tube under a Gaussian, for any zero set",
	Formula:    "Σ_k C(r,k) · [Σ_(j≤k) C(k,j)·D_j] · (ε/(σ√2))^k · Γ((r−k)/2+1)/Γ(r/2+1), with r = rank",
	Example:    "alpha=1 beta=2 s=0 rank=2 eps=0.01 sigma=0.5",
	Inputs:     []Input{inAlpha, inBeta, inS, whole("rank", inRank.Meaning, 0, theorem.MaxGaussianRank), inEps, inSigma},
	Hypotheses: []Hypothesis{nonzero},
	evaluate:   func(a arguments) (outcome, error) { return gaussianTube(a.sections(), a) },
}, {
	ID: "tube-free-box", Kind: Probability, Source: "ours, X2 and X3",
	Summary:    "Tube in a box, for any zero set",
	Formula:    "Σ_(j≤rank) D_j · ω_j · ε^j · e_(n−j)(a_1+2ε, ..., a_n+2ε) / Πa_i, for sides a_i",
	Note:       fmt.Sprintf("The number of sides times the rank may be at most %d.", theorem.MaxBoxWork),
	Example:    "alpha=1 beta=2 s=0 rank=2 sides=[2,2] eps=0.01",
	Inputs:     []Input{inAlpha, inBeta, inS, inRank, inSides, inEps},
	Hypotheses: []Hypothesis{nonzero},
	evaluate: func(a arguments) (outcome, error) {
		sides := a.list("sides")
		if err := atMost("rank", a.int("rank"), "the number of sides", len(sides)); err != nil {
			return outcome{}, err
		}
		return numberOrError(a.sections().Box(sides, a.number("eps")))
	},
}, {
	ID: "tail-free", Kind: Probability, Source: "ours, X2 and X3",
	Summary:    "Tail in a ball or under a Gaussian, for any boundary",
	Formula:    "C(m,2) · tube-free at u = 1/t",
	Example:    "n=2 alpha=2 beta=1 s=3 rank=2 m=2 t=1e9",
	Inputs:     []Input{inN, inAlpha, inBeta, inS, inRank, inM, inT},
	Hypotheses: []Hypothesis{nonzero},
	evaluate:   freeBall,
}, {
	ID: "tube-lattice", Kind: Probability, Source: "ours, X2 and X4",
	Summary:    "Tube in a ball, for one layer and any boundary",
	Formula:    "U(u), with each D_j the least of degree-lattice, degree-format, line-zeros-sharp (j = 1) and bkk-zonotope (j = n)",
	Note:       "It does without bkk-zonotope, and without the exact rank of P, where they cost too much.",
	Example:    "P=[[1,0],[0,1],[1,1]] eps=0.001 rho=1",
	Inputs:     []Input{inP, inEps, inRho},
	Hypotheses: []Hypothesis{shallow, nonzero},
	evaluate:   latticeBall,
}, {
	ID: "tube-lattice-gaussian", Kind: Probability, Source: "ours, X2 and X4",
	Summary:    "Tube under a Gaussian, for one layer",
	Formula:    "tube-free-gaussian with the D_j of tube-lattice",
	Example:    "P=[[1,0],[0,1],[1,1]] eps=0.001 sigma=1",
	Inputs:     []Input{inP, inEps, inSigma},
	Hypotheses: []Hypothesis{shallow, nonzero},
	evaluate:   func(a arguments) (outcome, error) { return gaussianTube(a.lattice().Sections(), a) },
}, {
	ID: "tube-lattice-box", Kind: Probability, Source: "ours, X2 and X4",
	Summary:    "Tube in a box, for one layer",
	Formula:    "tube-free-box with the D_j of tube-lattice",
	Example:    "P=[[1,0],[0,1],[1,1]] sides=[2,2] eps=0.001",
	Inputs:     []Input{inP, inSides, inEps},
	Hypotheses: []Hypothesis{shallow, nonzero},
	evaluate: func(a arguments) (outcome, error) {
		l, sides := a.lattice(), a.list("sides")
		if len(sides) != l.N {
			return outcome{}, fmt.Errorf("sides has %d items, but P has %d columns", len(sides), l.N)
		}
		return numberOrError(l.Sections().Box(sides, a.number("eps")))
	},
}, {
	ID: "tail-lattice", Kind: Probability, Source: "ours, X2 and X4",
	Summary:    "Tail in a ball or under a Gaussian, for one layer",
	Formula:    "C(m,2) · tube-lattice at u = 1/t",
	Example:    "P=[[1,0],[0,1],[1,1]] m=2 t=1000",
	Inputs:     []Input{inP, inM, inT},
	Hypotheses: []Hypothesis{shallow, nonzero},
	evaluate:   latticeBall,
}, {
	ID: "tail-weak", Kind: Probability, Source: "ours, X7",
	Summary: "Tail of the weak condition number",
	Formula: "Z · (ω_(n−1)/ω_n) / (δt)",
	Example: "n=2 Z=24 delta=0.1 t=10000",
	Inputs: []Input{inN, natural("Z", "sum of a section bound D_1 over all pairs of classes"),
		scalar("delta", "share δ of directions to ignore", "a number > 0 and ≤ 1", 0,
			func(r *big.Rat) bool { return r.Sign() > 0 && r.Cmp(big.NewRat(1, 1)) <= 0 }), inT},
	Hypotheses: []Hypothesis{nonzero},
	evaluate: func(a arguments) (outcome, error) {
		return number(theorem.WeakTail(a.int("n"), a.number("Z"), a.number("delta"), a.number("t")))
	},
}}
