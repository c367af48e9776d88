package lowrank

// These were set on the hardest rival of open rows of the robustness tasks.

// width is one more than the rank: a vector of float32.
const width = 16

// A round is that many sweeps. The temperature and the room left in the form start high,
// where an easy margin is soon proved, and fall by the factor cooling in each round.
const (
	roundSweeps, coolRounds, maxRounds = 12, 7, 12
	firstTemperature, firstRoom        = 0.25, 0.08
	cooling                            = 0.65
	// settleSweeps bring the anchor to the least point of the Lagrangian.
	settleSweeps = 16
	// A bound must seem to exceed the share spare of the fall to be worth checking. A third of
	// it, up to mostStiffening, is spent on making the form surely positive.
	firstSpare, mostStiffening = 3e-3, 0.05
	// Each refusal multiplies room and spare by moreRoom, and maxRefusals end the search.
	maxRefusals, moreRoom = 3, 2.5
	// The radius changes by at most this logarithm in a round.
	longestStride = 0.3
	// A certificate that misses by under the share confineWithin of its fall narrows the ranges.
	// A nearly singular form would confine nothing, so it gets more room.
	confineWithin, confineRoom, confineStiffening = 0.3, 0.06, 0.01
)

// A force moves this share of the way to its gradient: less after it overshoots, and more otherwise.
const (
	firstRate, leastRate, mostRate = 0.3, 1e-3, 0.5
	slowDown, speedUp, momentum    = 0.55, 1.1, 0.5
)

// Sites.
const (
	// A curved activation has maxPoints nodes, evenly spaced within about gridScale of 0.
	maxPoints, gridScale = 32, 3
	// A point that lies this many temperatures above the least has no weight.
	coldest = 16
	// One step may bring a point this many temperatures below the least.
	overshoot = 2
	// Steps treat a vector as spread over at least this share of its range, which damps them.
	leastSpread = 0.2
	// A site and an input count as at least these shares of the average one.
	leastShare, leastInputShare = 0.1, 0.03
	// The gap of a ramp counts as at least this share of its half-width.
	leastGap = 0.1
	// negativePrice weighs the square of a negative curvature. It costs about 1% of the fall.
	negativePrice = 0.05
	// A penalty starts at firstPenalty times the energy, and keeps leastPenalty of the temperature.
	firstPenalty, leastPenalty = 2, 0.01
	// A range counts as at least this share of the size of its values.
	leastWidth = 1e-9
	pivotLift  = 1e-10
)

// The costs of a sweep for each site, point, unit and input, in multiplications in Gemm.
const siteWork, pointWork, unitWork, inputWork = 6000, 250, 300, 1500
