package bound

import (
	"math/big"

	"github.com/tubular/tubular/internal/theorem"
)

var tailStatements = []Statement{{
	ID: "tail-uniform", Kind: Probability, Source: "Theorem 5.3",
	Summary:    "Tail in a ball, from a format",
	Formula:    "C(m,2) · tube at u = 1/t",
	Note:       heldByX3,
	Example:    "n=2 alpha=2 beta=1 s=3 m=2 t=1e9",
	Inputs:     []Input{inN, inAlpha, inBeta, inS, inM, inT},
	Hypotheses: []Hypothesis{smooth, bounded},
	evaluate:   paperTube,
}, {
	ID: "tail-gaussian", Kind: Probability, Source: "Theorem 5.4, Lemma 5.6",
	Summary:    "Tail under a Gaussian, from a format",
	Formula:    "tail-uniform; σ does not enter",
	Note:       heldByX3,
	Example:    "n=2 alpha=2 beta=1 s=3 m=2 t=1e9",
	Inputs:     []Input{inN, inAlpha, inBeta, inS, inM, inT, inSigma.optional()},
	Hypotheses: []Hypothesis{smooth, bounded},
	evaluate:   paperTube,
}, {
	ID: "tail-network", Kind: Probability, Source: "Corollary 5.7, Example 5.12",
	Summary:    "Tail for a network, in a ball or under a Gaussian",
	Formula:    "tail-uniform at network-format",
	Note:       heldByX3,
	Example:    `n=2 'layers=[{"sigmoid":3}]' m=2 t=1e9`,
	Inputs:     []Input{inN, inLayers, inM, inT},
	Hypotheses: []Hypothesis{smooth, bounded},
	evaluate: func(a arguments) (outcome, error) {
		return number(a.pairs().Mul(theorem.Tube(a.int("n"), a.networkFormat(), a.u())))
	},
}, {
	ID: "tail-shallow", Kind: Probability, Source: "Corollary 5.8, Example 5.13",
	Summary:    "Tail in a ball, for one layer",
	Formula:    "C(m,2) · shallow-tube at u = 1/t",
	Example:    "n=2 L=1 width=8 m=3 t=1e20",
	Inputs:     []Input{inN, inL, inWidth, inM, inT},
	Hypotheses: []Hypothesis{shallow, smooth, inside},
	evaluate:   shallowTube,
}, {
	ID: "tail-shallow-sharp", Kind: Probability, Source: "Remark 5.9",
	Summary:    "tail-shallow with a better first term",
	Formula:    "C(m,2) · shallow-tube-sharp at u = 1/t",
	Example:    "n=2 L=1 width=8 m=3 t=1e20",
	Inputs:     []Input{inN, inL, inWidth, inM, inT},
	Hypotheses: []Hypothesis{shallow, smooth, inside},
	evaluate:   sharpTube,
}, {
	ID: "chi-weight", Kind: Quantity, Source: "Proposition 5.10",
	Summary:  "The weight γ_n(z) of tail-hybrid",
	Formula:  "γ_n(z) = P{chi(n+2) ≤ z}",
	Example:  "n=2 z=2",
	Inputs:   []Input{inN, inZ},
	evaluate: func(a arguments) (outcome, error) { return number(theorem.NewChi(a.int("n")).Weight(a.number("z"))) },
}, {
	ID: "chi-weight-bound", Kind: Probability, Source: "Equation 5.5",
	Summary: "A bound on chi-weight",
	Formula: "z^(n+2) / ((n+2) · 2^(n/2) · Γ(n/2+1))",
	Example: "n=10 z=0.001",
	Inputs:  []Input{inN, inZ},
	evaluate: func(a arguments) (outcome, error) {
		return number(theorem.NewChi(a.int("n")).WeightBound(a.number("z")))
	},
}, {
	ID: "tail-hybrid", Kind: Probability, Source: "Proposition 5.10",
	Summary:    "Tail under a Gaussian, for one layer",
	Formula:    "C(m,2) · [B1 + γ_n(radius/σ)·B2], with B1 = shallow-tube and B2 = tube for format (2,1,w), at u = 1/t",
	Note:       "If B1 ≥ B2, tail-gaussian is smaller. tail-lattice needs no radius.",
	Example:    "n=1 L=1 width=2 m=2 t=1000 radius=1 sigma=1",
	Inputs:     []Input{inN, inL, inWidth, inM, inT, positive("radius", "radius of a ball about the centre that holds V"), inSigma},
	Hypotheses: []Hypothesis{shallow, smooth, inside},
	evaluate: func(a arguments) (outcome, error) {
		return number(a.pairs().Mul(a.shallow().Hybrid(a.u(), a.number("radius").Div(a.number("sigma")))))
	},
}, {
	ID: "break-even", Kind: Quantity, Source: "Remark 5.11",
	Summary: "Largest radius/σ at which tail-hybrid is polynomial",
	Formula: "the largest z with γ_n(z)·B2 ≤ B1, as in tail-hybrid; inf if B1 ≥ B2",
	Note:    "It is rounded down.",
	Example: "n=2 L=1 width=10 t=1000",
	Inputs: []Input{inN, scalar("L", inL.Meaning, "a whole number ≥ 1", 1,
		func(r *big.Rat) bool { return r.IsInt() && r.Sign() > 0 }), inWidth, inT},
	evaluate: func(a arguments) (outcome, error) {
		z, finite := a.shallow().BreakEven(a.u())
		return outcome{number: z, downward: true, infinite: !finite}, nil
	},
}}
