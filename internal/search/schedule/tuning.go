package schedule

// Work is counted in multiplications inside a matrix product; a core does some 10¹⁰ a
// second. The budgets were set with internal/benchmark, so that the normal effort stays
// under CROWN's time and the highest within seconds a row.
const (
	// maxCheckCost is the most that one quadratic certificate may cost: a layer of about
	// 1,100 units.
	maxCheckCost = 2.5e8
	// freeBudget is the work of the free dual on one row. Beyond cachedCheckCost its
	// matrices outgrow the cache and work is half as fast, so it gets half.
	freeBudget, cachedCheckCost = 4e10, 1e8
	// curveBudget allows certificates for all rivals of a graph with 2,000 units that bend.
	curveBudget = 1.5e11
	// The budgets of subdivision close every row of the benchmark's models of few inputs.
	normalCellWork, maxCellWork = 2e9, 6e9
	// maxThoroughPass is the most that a plain pass may cost, if thorough ones are to follow.
	maxThoroughPass = 5e8
	// The normal effort branches with 1/briefShare of the highest's budget, or with the
	// work of briefPasses linear passes if that is more, up to maxBrief.
	briefShare, briefPasses, maxBrief = 150, 6, 1.5e9
	// Only branching knows of whole numbers and categories, so there it gets latticeBrief.
	latticeBrief = 5e8
	// Up to this many weights, branching a little costs less than a millisecond's work.
	smallWeights = 20000
)

// Open subdomains may take about rowMemory bytes for each row that is solved at once, and at
// the effort Full, or for a property, allMemory in all.
const rowMemory, allMemory = 256 << 20, 4 << 30

// At the effort Full a row's turn is worth turnBudget, some seconds. The first attack on a
// property takes firstAttack, and later ones attackShare of a turn.
const turnBudget, firstAttack, attackShare = 1e11, 1e9, 0.05

// A linear pass comes before that attack if the weights times the units are at most cheapPass.
const cheapPass = firstAttack / 4

// Ratios of radii, as seen on the benchmark's models.
const (
	// The search for the linear radius stops short by less than 1 − nearlyLinear.
	nearlyLinear = 0.98
	// A second anchored search closes only brackets that are withinReach already.
	withinReach = 0.95
	// Thorough passes gain about thoroughGain, and tilting up to tiltGain.
	thoroughGain, tiltGain = 1.07, 1.7
	// No quadratic certificate gains quadraticGain on the linear bound.
	quadraticGain = 4
)
