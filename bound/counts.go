package bound

import "github.com/tubular/tubular/internal/theorem"

var countStatements = []Statement{{
	ID: "khovanskii", Kind: Count, Source: "Theorem 2.10",
	Summary: "Non-degenerate solutions of n equations in Rⁿ",
	Formula: "2^T(s) · Πβ_i · (Σβ_i − n + min(k,s)·α + 1)^s",
	Note:    "The equations share one chain, defined on all of Rⁿ. With s = 0 this is Bézout's bound.",
	Example: "alpha=2 betas=[1,2] s=3",
	Inputs:  []Input{inAlpha, inBetas, inS, inK},
	evaluate: func(a arguments) (outcome, error) {
		betas := a.ints("betas")
		k := a.intOr("k", len(betas))
		if err := atMost("k", k, "the number of betas", len(betas)); err != nil {
			return outcome{}, err
		}
		return number(theorem.Khovanskii(a.int("alpha"), betas, a.int("s"), k))
	},
}, {
	ID: "components", Kind: Count, Source: "Corollary 2.11",
	Summary: "Connected components of a zero set in Rⁿ",
	Formula: "2^(T(s)+1) · β · (α+2β−1)^(n−1) · (n(α+2β−2) + α(min(k,s)−1) + 2)^s",
	Note:    "β counts as at least 1, and α as 1 if s = 0.",
	Example: "n=2 alpha=2 beta=1 s=3",
	Inputs:  []Input{inN, inAlpha, inBeta, inS, inK},
	evaluate: func(a arguments) (outcome, error) {
		n := a.int("n")
		if err := atMost("k", a.intOr("k", n), "n", n); err != nil {
			return outcome{}, err
		}
		return number(theorem.Components(n, a.format(), a.intOr("k", n)))
	},
}, {
	ID: "gauss-degree", Kind: Count, Source: "Proposition 3.4",
	Summary:    "Degree of the Gauss map of a complete intersection",
	Formula:    "2^T(s) · (α+b)^n · Πβ_i · ((n+min(n,s))α + n(b−1) + Σ(β_i−1) + 1)^s, with b = max β_i",
	Example:    "n=2 alpha=2 betas=[1] s=3",
	Inputs:     []Input{inN, inAlpha, inBetas, inS},
	Hypotheses: []Hypothesis{independent},
	evaluate: func(a arguments) (outcome, error) {
		if err := atMost("the number of betas", len(a.ints("betas")), "n", a.int("n")); err != nil {
			return outcome{}, err
		}
		return number(theorem.GaussDegree(a.int("n"), a.int("alpha"), a.ints("betas"), a.int("s")))
	},
}, {
	ID: "section-degree", Kind: Count, Source: "Equation 3.3",
	Summary:    "Degree of the Gauss map on a section",
	Formula:    "gauss-degree with n = c + i, for c equations",
	Example:    "i=0 alpha=2 betas=[1] s=3",
	Inputs:     []Input{inI, inAlpha, inBetas, inS},
	Hypotheses: []Hypothesis{independent},
	evaluate: func(a arguments) (outcome, error) {
		betas := a.ints("betas")
		return number(theorem.GaussDegree(len(betas)+a.int("i"), a.int("alpha"), betas, a.int("s")))
	},
}, {
	ID: "gauss-degree-minors", Kind: Count, Source: "Remark 3.5",
	Summary:    "Degree of the Gauss map, by minors (weaker)",
	Formula:    "components with k = n and β replaced by max(β, c(α+β−1))",
	Example:    "n=2 c=1 alpha=2 beta=1 s=3",
	Inputs:     []Input{inN, inC, inAlpha, inBeta, inS},
	Hypotheses: []Hypothesis{independent},
	evaluate: func(a arguments) (outcome, error) {
		if err := atMost("c", a.int("c"), "n", a.int("n")); err != nil {
			return outcome{}, err
		}
		return number(theorem.GaussDegreeByMinors(a.int("n"), a.int("c"), a.format()))
	},
}}
