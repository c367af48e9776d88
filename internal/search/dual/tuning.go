package dual

import "github.com/tubular/tubular/internal/question"

// The values here were tuned together, for the radii and the times that internal/benchmark
// prints. None can make a proof false. An eigenvalue is the form's top one, which must stay below 1.

// exactShare of the upper bound is as good as all of it.
const exactShare = 1 - 0.8*question.Tolerance

// Each unit's range is tabulated at gridNodes points, or dualNodes in the free dual. They
// are evenly spaced in asinh(z/gridScale): close where activations bend, and far apart in their tails.
const gridNodes, dualNodes, gridScale = 20, 48, 1.25

// The fixed-point iteration for an anchor.
const (
	anchorSteps, anchorMemory = 40, 5
	// Anderson's mixing restarts if the squared miss grows by divergence, or if less than
	// independence of a change is new.
	divergence, independence = 2, 1e-8
	// Its relative tolerances: for a quick certificate, for most, and for an exact one.
	roughAnchor, usualAnchor, exactAnchor = 1e-2, 2e-3, 1e-6
	// An anchor on the boundary is reported if it beats the witness by suspectGain.
	suspectGain = 1e-4
)

// The anchored search for a radius.
const (
	// It aims at aimEigenvalue, and stops above nearEnough. A check that fails lowers the aim.
	aimEigenvalue, nearEnough, lowerAim = 0.985, 0.96, 0.98
	radiusSteps                         = 14
	// An anchor aims overshoot past a radius, to pay for the check's slack. On the boundary it
	// cannot, and the slack is exactSlack. A check counts if it proves successShare of the radius.
	overshoot, exactSlack, successShare = 1.002, 1e-7, 0.99
	// A goal more than hopelessGain times the linear radius is seldom reached, so the search
	// starts at usualGain. Where the linear bound is the better, it is sought from linearHint.
	hopelessGain, usualGain, linearHint = 2.2, 1.8, 1.1
	// Ranges serve down to reusedScope of their radius.
	reusedScope = 0.975
	// The next radius is at most belowFailed of one that failed, and closeToFailed is near enough.
	belowFailed, closeToFailed = 0.995, 0.99
	// Up to this Cost, trying a factorisation is cheaper than predicting its eigenvalue.
	cheapCheck, guessedEigenvalue = 6e6, 0.9
	// A quick certificate needs an eigenvalue below quickEigenvalue. It aims further out, and
	// spends quickShare of that on its padding and as much on its slack.
	quickEigenvalue, quickOvershoot, quickShare = 0.88, 1.02, 0.4
)

// The prediction of the next radius takes the eigenvalue to grow as a power of the ranges' radius.
const (
	// The power starts at powerPerLayer, and is fitted from radii whose logarithms are leastApart.
	powerPerLayer, maxPower, leastApart = 0.5, 6, 0.02
	// One step changes the radius by these factors at most, or by retreat if there is no eigenvalue.
	maxShrink, maxGrowth, retreat = 8, 2, 0.6
	bisections                    = 12
)

// Curvatures and penalties about an anchor.
const (
	// anchorNoise keeps rounding out of a node at the anchor. A parabola through the highest
	// nodes adds parabolaShare of slope²/fall, a little more than its own ½.
	anchorNoise, parabolaShare = 1e-13, 0.6
	// Penalties start firstPenaltyScale above the least that can work, which powerSteps find.
	firstPenaltyScale, powerSteps, maxPenalty = 1.7, 5, 1e40
	// Relative floors keep an idle or a linear unit's penalty finite.
	leastLoad, leastSpread = 1e-12, 1e-4
	// A layer's penalties are scaled by their gain over their cost to retunePower, within limits.
	tunings, retunePower, leastRetune, mostRetune = 3, 0.15, 0.8, 1.6
	// That stops once it promises less than leastPromise, and promiseShare of the way to the aim.
	leastPromise, promiseShare = 0.01, 0.1
	// Curvatures are raised by padShare of the room below 1, within limits.
	padShare, leastPad, mostPad = 0.25, 0.002, 0.03
	// Below the eigenvalue dropFrom, ever larger negative curvatures are dropped: from
	// leastDropped to mostDropped of the mean. A positive one goes if it costs under cheapDip shares.
	dropFrom, dropGrowth, leastDropped, mostDropped, cheapDip = 0.95, 100, 0.003, 10, 8
)

// Lanczos' method.
const (
	leastLanczosSteps, lanczosSteps = 5, 16
	// The last eigenvector weighs warmStart times a fresh start.
	warmStart, lanczosBreakdown = 20, 1e-6
	// It stops at surelyBelow the aim, or once a step adds less than lanczosTolerance
	// of the value and lanczosShare of the way to the aim.
	surelyBelow, lanczosTolerance, lanczosShare = 0.7, 0.002, 0.02
)

// The free dual's targets and temperatures.
const (
	// The first target lies firstStride beyond the radius held. Strides decay, or after a
	// failure are a share of what was missed. A clause that failed goes first.
	firstStride, leastStride, strideDecay, strideAfterFailure, failedEffort = 0.2, 0.002, 0.75, 0.4, 1e30
	// A temperature is a share of the bound sought, or of gapsInTemperature gaps, for each
	// unit. A trial is kept for the next target while it is still warm.
	hot, warm, cool, cold, cooling, gapsInTemperature = 3.0, 1.0, 0.3, 0.02, 0.4, 8
	// A first trial has the eigenvalue startEigenvalue, and shrinks until it is feasible.
	startEigenvalue, startShrink, startShrinks = 0.8, 0.7, 12
	// The grid's bound must pass the goal by dualOvershoot. The check's slack is a share of the goal, or of the gap.
	dualOvershoot, goalSlack, gapSlack = 1.006, 1e-3, 0.02
	// Once cool, a round must close leastClosing of the gap, and more while it is warmer, unless
	// the smoothing is worth smoothingGaps gaps. Once cold, it must close leastColdClosing.
	leastClosing, closingPerDegree, smoothingGaps, leastColdClosing = 0.04, 2, 4, 0.07
)

// Newton's method in the free dual.
const (
	// It takes newtonSteps at one temperature, unless one promises under newtonDone of the smoothing.
	newtonSteps, newtonDone = 4, 0.1
	// Armijo's rule halves a step down to leastNewtonStep. No step cuts a penalty below leastPenaltyKept.
	armijo, leastNewtonStep, leastPenaltyKept = 0.1, 1e-3, 0.25
	// Conjugate gradients stop once as many steps again would add conjugateDone.
	leastConjugateSteps, conjugateSteps, conjugateDone = 5, 40, 0.1
	// The Hessian spreads evenWeight over a unit's grid, and its pivots are lifted. Weights
	// stop at exp(leastLogWeight), so that no product of them is subnormal.
	evenWeight, pivotLift, leastLogWeight = 1e-3, 1e-6, -60
)

// Narrowing the ranges with certificates.
const (
	// It is tried once the gap is below narrowingGap of the goal, and with a trial below easedGap,
	// which is scaled down by the root of its gap, within limits.
	narrowingGap, easedGap, leastEase, mostEase = 0.1, 0.3, 0.03, 0.5
	// Ranges shrink fastest at the eigenvalue firm. After a round that takes off less than
	// leastShrink, the aim is loose, and maxStalls such rounds end it.
	firm, loose, leastShrink, maxStalls, squeezeMost = 0.93, 0.76, 0.015, 2, 40
	// μ moves by the aim over the eigenvalue to muPower. The anchor retreats if it cannot be
	// placed, down to leastSqueezed of the radius.
	muPower, squeezeRetreat, leastSqueezed, squeezeSlack = 1.3, 0.85, 0.6, 1e-4
)

// Work, in multiplications inside a matrix product, as timed.
const (
	scanWork, squeezeWork, blockWork = 2e4, 3e4, 1500 // for each unit
	nodeWork, momentWork             = 150, 300       // for each node of a grid
	squareWork, entryWork            = 40, 7          // for each entry of a covariance
)
