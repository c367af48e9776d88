package measure

// The constants here trade time against width or error. None affects what is
// proved. Work is counted in units of about a nanosecond, at the normal effort.

// Sampling.
const (
	// blockSize is the number of samples that share a random stream and a batch.
	// Stored shards depend on it.
	blockSize = 256
	// usualBlocks is about the length of a default run. Limits on work are per block,
	// and a shorter run shares out as much among its fewer blocks.
	usualBlocks = 400
	// solveWork is the work that a block may spend on samples that the screen
	// leaves, so that a default run takes about a minute at worst.
	solveWork = 2e8
)

// Subdivision in few directions. BenchmarkProvedTube shows the widths and times that result.
var (
	// goals are the widths, relative to the upper end, at which a bracket in one,
	// two or three directions is good enough.
	goals = [maxDirections + 1]float64{1: 5e-5, 2: 0.005, 3: 0.04}
	// proveWork is the most work spent on one bracket in so many directions.
	proveWork = [maxDirections + 1]float64{1: 1e9, 2: 6e9, 3: 2e10}
)

// Samples in few directions. The limits bind only where enclosures do not converge.
const (
	// maxPatches bounds the memory of a tree, to some 100 MB.
	maxPatches = 1 << 19
	// locateWork is the work that a block of samples may spend on fine patches.
	locateWork = 2e7
	// coarsePatches is how many others it may use. Later blocks mostly use the same.
	coarsePatches = 1 << 15
	// sampleVisits is how often one sample may descend from a patch to its halves.
	sampleVisits = 1 << 12
)

// Estimates. These are round values with which the errors on the events of
// TestCoverage are no larger, in standard errors, than a normal law's.
const (
	// pilotSamples is the size of the separate run that decides what to estimate.
	// A subject whose cost is above largeCost gets one block.
	pilotSamples, largeCost = 8 * blockSize, 1e5
	// rareCount is the number of pilot hits below which an event is rare.
	rareCount = 8
	// plainHits is the number of hits from which plain counting serves.
	plainHits = 100
	// estimateWork is the most work that one method spends on one estimate.
	estimateWork = 4e9
	// croftonWork is the work spent on the slope, and croftonSteps the nodes on each line.
	croftonWork, croftonSteps = 5e8, 64

	// An estimate aims for the relative error targetError. Above poorError the next
	// method is tried, and above worstError the error itself cannot be trusted.
	targetError, poorError, worstError = 0.015, 0.04, 0.2
	// leastError covers the tolerances of the searches, which no spread shows.
	leastError = 0.003
	// negligible is the share of an estimate that one piece or stretch of a path may be left out for.
	negligible = 1e-5
	// conflict is the number of standard errors by which two answers contradict each other.
	conflict = 4

	// One draw in checkEvery is evaluated again, with refinement times as many
	// nodes and a more careful search.
	checkEvery, refinement = 16, 8

	// The search for design points makes leastStarts random starts, and
	// startsPerPoint more for each point found. It then misses one of a hundred
	// equal pieces in fewer than one run of a thousand.
	leastStarts, startsPerPoint = 48, 12
	// maxDesignPoints ends the search on a boundary, such as a sphere, that has no end of them.
	maxDesignPoints = 256
	// sameAxis is the cosine above which one family of lines serves two design
	// points of one piece.
	sameAxis = 0.9
	// defensiveShare of the paths is drawn without regard to the pilot, which bounds every weight.
	defensiveShare = 0.2

	// Splitting keeps a quarter of its particles at each level, and moves each
	// so many times. maxLevels reaches 4^-50, about 1e-30.
	particles, survivors, moves, maxLevels = 400, 100, 4, 50
	// goodAcceptance is the share of accepted moves at which a random walk mixes best.
	goodAcceptance = 0.35
)

// The bounds from Lipschitz constants.
const (
	// marginWork is the most work on samples of the margins: 109,000 of a network of 100,000 weights.
	marginWork = 3e9
	// lipschitzWork is the most floating-point operations on constants: about five
	// rivals of a network with 128 inputs that matter and 192 units.
	lipschitzWork = 2e10
	// The units keep their true slopes out to this share of the linearised distance,
	// and this many standard deviations more. On the zoo's networks the chance of
	// going further is then well below the rest of the bound.
	radiusShare, radiusMargin = 0.5, 5
	// A rival that is this many standard deviations beyond the nearest adds a few hundredths to the bound.
	rivalsApart = 0.75
)
