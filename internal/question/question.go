// Package question says what is asked of a graph: how far it is, within a region,
// to where a goal holds. Another class winning, an output leaving a tolerance and
// the unsafe case of a property are all goals.
package question

import "github.com/tubular/tubular/internal/graph"

// A Question is asked about one centre, and stated in the steps from it.
type Question struct {
	// Net is the graph as a frame restates it at the centre.
	Net *graph.Graph
	// Region has the norm, the box and the lattice, but no radius.
	Region Region
	Goal   Goal
}

// Tolerance is the relative width of a bracket that counts as exact. The searches stop
// at shares of it.
const Tolerance = 1e-6
