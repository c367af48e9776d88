package request

// Effort is how much work goes into each row. More never gives a wider bracket.
type Effort string

// The efforts. The zero value means EffortNormal.
const (
	EffortFast   Effort = "fast"   // for whole data sets
	EffortNormal Effort = "normal" // closes most brackets on ordinary networks
	EffortMax    Effort = "max"    // seconds for each bracket that is still open
	// EffortFull goes on until each row is exact or settled, or the context ends. Open rows
	// share the time and the threads, so a stopped run's brackets depend on both.
	EffortFull Effort = "full"
)
