package schedule

import (
	"context"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/attack"
)

// A stage is a search that may narrow a bracket.
type stage struct {
	name   string
	effort Effort
	// serves says whether the stage is of any use for the row's graph and question.
	// Nil serves all.
	serves func(*row) bool
	// cost is the least work in which the stage can do anything. It is left out where
	// that exceeds limit. Nil is no work to speak of.
	cost  func(*row) float64
	limit float64
	run   func(*row, context.Context)
}

func (s *stage) suits(r *row) bool {
	return (s.serves == nil || s.serves(r)) && (s.cost == nil || s.cost(r) <= s.limit)
}

// stages lists what each effort adds to the work of those below, cheapest first.
var stages = []stage{
	{name: "first attack", effort: Fast, run: attackUpTo(attack.Fast)},
	{name: "linear", effort: Fast, run: (*row).linear},

	{name: "local attack", effort: Normal, run: attackUpTo(attack.Local)},
	{name: "linear at the witness", effort: Normal, serves: (*row).nearlyClosed, run: (*row).linearAtWitness},
	{name: "anchored", effort: Normal, serves: (*row).wholeBall, cost: (*row).quadraticCost, limit: maxCheckCost, run: (*row).anchored},
	{name: "cells", effort: Normal, serves: (*row).fewDirections, run: subdivideFor(normalCellWork)},
	{name: "restarts", effort: Normal, run: attackUpTo(attack.Normal)},
	{name: "anchored again", effort: Normal, serves: (*row).newWitness, cost: (*row).quadraticCost, limit: maxCheckCost, run: (*row).anchored},
	{name: "tilt", effort: Normal, serves: (*row).boxedBall, cost: (*row).quadraticCost, limit: maxCheckCost, run: tiltAt(Normal)},
	{name: "thorough linear", effort: Normal, serves: (*row).pooled, cost: (*row).passCost, limit: maxThoroughPass, run: (*row).linearThoroughly},
	{name: "brief branching", effort: Normal, serves: (*row).lacksCurvature, cost: (*row).briefBudget, limit: maxBrief, run: (*row).branchBriefly},

	{name: "many restarts", effort: Max, run: attackUpTo(attack.Max)},
	{name: "more cells", effort: Max, serves: (*row).fewDirections, run: subdivideFor(maxCellWork)},
	{name: "anchored again", effort: Max, serves: (*row).newWitness, cost: (*row).quadraticCost, limit: maxCheckCost, run: (*row).anchored},
	{name: "low rank", effort: Max, serves: (*row).wantsRadius, run: (*row).curve},
	{name: "free dual", effort: Max, serves: (*row).wholeBall, cost: (*row).quadraticCost, limit: maxCheckCost, run: (*row).free},
	{name: "tilt again", effort: Max, serves: (*row).boxedBall, cost: (*row).quadraticCost, limit: maxCheckCost, run: tiltAt(Max)},
	{name: "branching", effort: Max, serves: (*row).branchesNow, run: (*row).branchFully},
}

func (r *row) nearlyClosed() bool { return r.lower() >= nearlyLinear*r.enough() }

// wholeBall says that quadratic certificates apply. They cannot use a domain, so a row
// that has one gets them from its relaxed questions.
func (r *row) wholeBall() bool {
	return r.Region.Norm == question.L2 && r.Region.Lo == nil && r.lower() > 0
}

func (r *row) boxedBall() bool {
	return r.Region.Norm == question.L2 && r.lower() > 0 && r.Net.Smooth() && check.CanTilt(r.Question)
}

// newWitness says that a witness found since the last anchored search may close the bracket.
func (r *row) newWitness() bool {
	return r.wholeBall() && r.upper() < r.anchoredAt*(1-question.Tolerance/10) && r.lower() > withinReach*r.upper()
}

func (r *row) fewDirections() bool {
	return r.Region.Lattice == nil && r.Region.Norm != question.L1 && r.Basis() != nil
}

// wantsRadius is false where there are radii to decide: branching tries certificates for those.
func (r *row) wantsRadius() bool { return len(r.eps) == 0 && r.lower() > 0 && r.Net.Elementwise() }

func (r *row) pooled() bool { return r.Region.Norm == question.L2 && r.Plan.Fits() && r.lower() > 0 }

// lacksCurvature is false of large smooth graphs in a Euclidean ball, where bounds on
// curvature are far better value than a little branching.
func (r *row) lacksCurvature() bool {
	return !r.defers() && (r.Region.Norm != question.L2 || r.Region.Lattice != nil || !r.Net.Smooth() || r.Net.Weights() <= smallWeights)
}

// defers says that the row only serves to decide radii for another, which branches with its domain.
func (r *row) defers() bool { return r.relaxed && len(r.eps) > 0 }

// branchesNow is false where [Finish] will decide the same radii with more work.
func (r *row) branchesNow() bool { return !r.defers() && (r.options.Effort < Full || len(r.eps) == 0) }

func (r *row) quadraticCost() float64 { return r.checkCost }
func (r *row) passCost() float64      { return float64(r.passWork) }
