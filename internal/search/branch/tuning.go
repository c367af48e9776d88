package branch

import "github.com/tubular/tubular/internal/question"

// These were set with internal/benchmark: on the zoo at the highest effort, on the
// robustness tasks, and on a third of the competition's instances.

// The tuner.
const (
	firstRate, momentum = 0.5, 0.2
	// The rate changes by these factors, after a step that raises the bound or lowers it.
	speedUp, slowDown = 1.1, 0.5
	// A range counts as at least leastWidth of its size, or its multiplier would grow huge.
	leastWidth = 1e-3
	// However little a unit counts, its steps are fitted to wholeShare of its part of the whole.
	wholeShare = 1.0
	// A margin's bound is clearly positive at this share of its drop.
	clearly = 1e-3
	// agility is how many radii a bound of the usual size would move the probe, and
	// boxAgility how many half-widths, in the maximum norm.
	agility, boxAgility = 4, 0.25
	// The tuner's steps in a small subdomain stay this share of what they were in the
	// whole region, or it would never find that splits contradict each other.
	scaleShare = 0.3
	// It takes this many steps for one end of a range, for a subdomain, for one whose
	// lines are already good, and for one that cannot be split.
	rangeSteps, nodeSteps, carefulSteps, lastSteps = 4, 40, 50, 500
	// briefSteps stands for nodeSteps where every subdomain is narrowed.
	briefSteps = 6
	// A subdomain's tuning stops early if window steps close less than stall of its shortfall.
	window, stall = 4, 0.02
	// maxLanes are tuned together: two vectors of float32.
	maxLanes = 32
	// Beyond this many weights, products take most of a step, and float32 pays.
	largeWeights = 20000
)

// Narrowing.
const (
	// A subdomain is narrowed again, at most maxRounds times, while each round closes
	// this share of its shortfall.
	progress  = 0.1
	maxRounds = 40
	// Narrowing pays only if the bound is positive on a ball of this share of the
	// radius: the steps that are left then lie in a cap.
	narrowFrom = 0.05
	// Narrowing is always tried if it costs less than cheapNarrowing subdomains, each of about
	// usualSteps. Otherwise it must be expected to save narrowMargin times its cost, in a tree of
	// at most deepestTree levels.
	cheapNarrowing, usualSteps, narrowMargin, deepestTree = 3, 12, 8, 12
)

// Splitting.
const (
	// At most trials splits are tried, with trialSteps of the tuner for each half.
	trials, trialSteps = 3, 2
	// A score counts these shares of the loss through later ranges, and of the
	// gap on the side that the bound does not use at present.
	laterShare, otherShare = 0.5, 0.1
	// In the maximum norm, up to this many inputs are split in place of units. An exact
	// distance needs splits of units too, once only fewUnits are not linear.
	fewInputs, fewUnits = 12, 8
	// An input's score counts this share of how far the bound falls along it.
	fallShare = 0.3
)

// The search over radii.
const (
	// closeEnough times a witness's distance is as much as is worth proving.
	closeEnough = 1 - 0.95*question.Tolerance
	// A witness will lie about this much beyond the crossing that suggests it.
	witnessRoom = 1 + 0.7*question.Tolerance
	// Radii this near each other, relatively, cost much the same to work in.
	nearly      = 0.01
	farthest    = 1e100
	maxAttempts = 100
	// With no end known, the first radius is one step, as the scale measures it.
	openingRadius = 1.0
	// Steps between radii are in logs.
	firstStep, longestStep, shortestStep = 0.1, 0.2, 5e-4
	// Each attempt should cost about growth times the last one, and is given up
	// at patience times.
	growth, patience = 3, 12
	// The last attempt is planned for this share of the work that is left. While at most 1/nearlyClosed
	// of its subdomains are open, it may go on for 1/overdraft of the budget beyond.
	plannedShare, nearlyClosed, overdraft = 0.85, 3, 2
)

// Quadratic certificates.
const (
	// A subdomain gets none if fewSplits like its best should close it. Its halves get theirs
	// only if its own left at most the share nearMiss of the linear bound's shortfall.
	fewSplits, nearMiss = 2, 0.2
	// An anchored certificate follows one that missed by under the share nearlyTight of its
	// fall, if the budget would pay for squeezeShare checks.
	nearlyTight, squeezeShare = 0.02, 200
	// Curve tries at most maxLeaps radii. The first is firstLeap times the lower end, and none is
	// under leastLeap times. Each may spend 1/leapSetUp of the budget on its ranges.
	maxLeaps, firstLeap, leastLeap, leapSetUp = 4, 2, 1.02, 10
	// A radius under closeLeap of that of the ranges is worth new ranges. They reach beyond it
	// by the share leapBeyond of the way to the old, in logs.
	closeLeap, leapBeyond = 0.9, 0.3
)

// Attacks from open subdomains take attackShare of the work, in runs of attackSteps.
const attackShare, attackSteps = 0.05, 20

// The costs of a unit that is not linear, of one that is, of an input, and of a weight
// in a product with one vector, all in multiplications in Gemm.
const unitWork, linearWork, inputWork, vectorWork = 300, 20, 60, 4
