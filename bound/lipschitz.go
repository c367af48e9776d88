package bound

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/internal/theorem"
)

var (
	inConstants = listOf(positive("L", "Lipschitz constant of the margin over each rival"))
	inRadius    = positive("radius", "distance from the centre beyond whose reach the first units were continued as straight lines").optional()
	inUnits     = whole("units", "number of those units", 0, maxCount).optional()
	lipschitz   = hypothesis("lipschitz", "the margins have these Lipschitz constants on all of Rⁿ")
)

// clearances returns, for each rival, a lower bound on (margin/L − ε)/σ.
func (a arguments) clearances(name string) ([]float64, error) {
	margins, constants := a[name].numbers, a["L"].numbers
	if len(margins) != len(constants) {
		return nil, fmt.Errorf("%s has %d items, but L has %d: give one of each for every rival", name, len(margins), len(constants))
	}
	list := make([]float64, len(margins))
	for j, margin := range margins {
		list[j] = a.deviations(new(big.Rat).Quo(margin, constants[j]), a["eps"].numbers[0])
	}
	if a.has("radius") != a.has("units") {
		return nil, errors.New("give radius and units together, or neither")
	}
	return list, nil
}

// deviations returns a lower bound on (distance − less)/σ.
func (a arguments) deviations(distance, less *big.Rat) float64 {
	z := new(big.Rat).Sub(distance, less)
	nearest, _ := z.Quo(z, a["sigma"].numbers[0]).Float64()
	return interval.Down(nearest)
}

// escape bounds the chance that a continued unit differs from the true one within eps of the random point.
func (a arguments) escape(eps *big.Rat) magnitude.Number {
	if !a.has("radius") {
		return magnitude.Number{}
	}
	return theorem.Escape(a.intOr("units", 0), a.deviations(a["radius"].numbers[0], eps))
}

const escapeNote = " With radius and units, 2·units·Φ((ε − radius)/σ) is added"

var lipschitzStatements = []Statement{{
	ID: "tube-concentration", Kind: Probability, Source: "ours, X10",
	Summary:    "Tube and flip under a Gaussian, from mean margins",
	Formula:    "Σ_j exp(−max(0, means[j]/L[j] − ε)² / (2σ²))",
	Note:       "A margin is the score of the centre's class less a rival's. With ε = 0 it bounds the chance of a flip." + escapeNote + ".",
	Example:    "means=[8,12] L=[10,11] eps=0.1 sigma=0.1",
	Inputs:     []Input{listOf(nonNegative("means", "mean of the margin over each rival, or 0 if negative")), inConstants, inEps, inSigma, inRadius, inUnits},
	Hypotheses: []Hypothesis{lipschitz},
	evaluate: func(a arguments) (outcome, error) {
		clearances, err := a.clearances("means")
		return numberOrError(theorem.Concentration(clearances).Add(a.escape(a["eps"].numbers[0])), err)
	},
}, {
	ID: "tube-isoperimetric", Kind: Probability, Source: "ours, X10",
	Summary: "Tube and flip under a Gaussian, from sampled margins",
	Formula: "Σ_j Φ(Φ⁻¹(q) − (least[j]/L[j] − ε)/σ), with q = ln(rivals/(1 − confidence))/samples; a term is 1 unless least[j] > L[j]·ε",
	Note:    "It holds with the given confidence, not always. With ε = 0 it bounds the chance of a flip." + escapeNote + ", and that term at ε = 0 is added to q.",
	Example: "least=[6,9] L=[10,11] eps=0.1 sigma=0.1 samples=20000 confidence=0.999",
	Inputs: []Input{
		listOf(nonNegative("least", "least margin over each rival among the samples, or 0 if negative")), inConstants, inEps, inSigma,
		whole("samples", "number of independent samples", 1, maxCount),
		scalar("confidence", "chance that the bound holds", "a number > 0 and < 1", 0,
			func(r *big.Rat) bool { return r.Sign() > 0 && r.Cmp(big.NewRat(1, 1)) < 0 }),
		inRadius, inUnits,
	},
	Hypotheses: []Hypothesis{lipschitz},
	evaluate: func(a arguments) (outcome, error) {
		clearances, err := a.clearances("least")
		confidence, _ := a["confidence"].numbers[0].Float64()
		risk, _ := new(big.Rat).Sub(big.NewRat(1, 1), a["confidence"].numbers[0]).Float64()
		sum := theorem.Isoperimetric(clearances, a.int("samples"), interval.Down(risk), a.escape(new(big.Rat)))
		return outcome{number: sum.Add(a.escape(a["eps"].numbers[0])), confidence: confidence}, err
	},
}}
