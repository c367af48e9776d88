package attack

import "math"

// The values here steer the search for the nearest point. They were tuned together, for the upper
// ends and the times that internal/benchmark prints. None can make a proof false. Work is
// counted in forward passes.

var plans = [...]plan{
	Local:  {likely: 1.8, reach: 1.4},
	Normal: {likely: 3.5, reach: 2.2, probes: 32, near: 1.25, rounds: 12, patience: 3, work: 400},
	Max:    {likely: math.Inf(1), reach: 3, probes: 1024, near: 1.5, rounds: 64, patience: 16, work: 3000},
}

var (
	hasty    = stopRule{gap: 1e-2, stall: 2e-2, work: 12}
	thorough = stopRule{gap: 1e-3, stall: 2e-3, work: 120, hope: 1.5}
	// A gap of 2e-16 is a residual of 2e-8, which an exact certificate can afford.
	converged        = stopRule{gap: 2e-16, stall: -1, work: 400}
	convergedAtKinks = stopRule{gap: 1e-12, stall: 1e-10, work: 100}
)

// The level Max converges with that many times the work.
const maxConvergence = 10

// A blur is the width of the chords that stand in for slopes, in typical pre-activations, whose
// square is taken to be at least leastSquare. usualBlur gave the best first guesses on trained
// networks, saturated or not.
const usualBlur, leastSquare = 0.5, 0.25

var (
	firstBlurs   = [...]float64{usualBlur, 0, 2, 8}
	restartBlurs = [...]float64{0.125, 0.75, 0.3, 0, 0.2, 0.5, 1.2}
)

// The search for a first crossing. Each level has twice the clauses and four times the work.
const (
	firstClauses, firstWalkWork, firstRandomWork = 3, 200, 100
	// Random steps span so many octaves about the network's scale, and one in walkEvery starts a walk.
	leastOctave, octaves, walkEvery = -4, 12, 16
	// A clause guessed unlikely times as far as the nearest gets no exact gradient, if B is large.
	unlikely, leastClauseWork = 1.5, 300
)

// Probes and restarts.
const (
	// Up to fewInputs, random steps find what gradients miss. They reach nearly as far as the best.
	fewInputs, rayProbes, probeReach = 8, 3, 0.99
	// Restarts lie 1 to spreads times restartSpread of the best length from the centre. One in
	// nearBestEvery is moved towardBest of the way to the best point.
	restartSpread, spreads, roundsPerSpread, nearBestEvery, towardBest = 0.2, 5, 3, 4, 0.6
	// A restart that ends between these shares of a known length brings no news.
	sameBelow, sameAbove = 0.995, 1.02
	// Restarts are cut once for every cheapWeights sparse weights. One costs sparseCost dense ones.
	cheapWeights, sparseCost, maxCostliness = 50_000, 8, 4
)

// The walk downhill.
const (
	walkSteps, halvings = 40, 6
	// A stride passes the linearised boundary by strideOvershoot, and by strideShare of the step.
	strideOvershoot, strideShare = 1.05, 0.02
	// The first is at most longestStride of the network's scale, and leastStrides reach the limit.
	longestStride, strideGrowth, leastStrides = 16, 3, 3
	// A gradient leaves out terms below a share of the largest: coarse on the way, and less on landing.
	coarse, landingNegligible, landingTolerance = 0.06, 0.02, 1e-2
)

// A step stops edgeRoom of the way short of a domain's edge. That leaves room to stretch it into
// a witness, and is within the tolerance of an exact distance.
const edgeRoom = 10 * firstPush

// Limited-memory BFGS.
const (
	pairs, recentSteps = 8, 4
	// maxTurn limits the tangent of the angle by which one step turns the ray.
	maxTurn = 0.5
	// The usual constants of the Wolfe conditions, and the relative noise in a length.
	armijo, wolfe, lengthNoise = 1e-4, 0.9, 1e-13
	// The line search changes its step by lineFactor. Without kinks it soon takes any shorter point.
	lineSteps, smoothLineSteps, lineFactor, maxStep = 12, 3, 3, 16
	// A trial's crossing is found to crossingShare of the root of the gain expected, or at kinks to
	// kinkedShare of that gain. Its gradient leaves out negligibleShare of that tolerance.
	crossingShare, kinkedShare, negligibleShare, maxFirstGain = 0.1, 0.25, 0.7, 0.1
	// fullPrecision is the least relative tolerance for a crossing.
	fullPrecision, crossingSteps = 1e-11, 80
)

// Below smallB entries, B itself is cheap, and spares us G's squared condition number. The
// row space is also left once its terms are maxCancellation times their sum.
const smallB, largeB, maxCancellation = 4096, 4 * 4096, 300
