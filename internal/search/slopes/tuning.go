package slopes

import "github.com/tubular/tubular/internal/numeric/kernel"

// The values here were tuned for the radii and the times that internal/benchmark prints. None
// can make a proof false.

// The search for a radius.
const (
	// It ends when the radius proved is this near to the best it expects: within a percent
	// of CROWN's twelve bisections, and less so where passes are costly.
	radiusTolerance, costlyTolerance = 0.006, 0.03
	// An expectation is trusted this many tolerances from the last radius tried.
	trustedSteps = 7
	maxPasses    = 40
	// A costly graph starts at costlyStart times its forecast. It is better to start too far out:
	// passes within a radius that failed are cheap, but a wider one must promise costlyGain.
	costlyStart, costlyGain = 1.06, 1.5
	// The gaps between lines are first taken to grow with gapPower of the radius.
	gapPower, flattestPower, steepestPower = 2, 0.02, 20
	// Beyond farthest, a search that keeps succeeding gives up.
	farthest = 1e30
)

// The forecast.
const (
	// probes is how many units of each layer are substituted back. Up to narrowLayer, a pass is as cheap.
	probes, narrowLayer = kernel.BatchLanes, 2 * kernel.BatchLanes
	// It ends once the next radius is within forecastTolerance. With no limit, it starts at shortStep.
	forecastSteps, forecastTolerance, shortStep = 16, 0.06, 0x1p-20
)
