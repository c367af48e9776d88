package branch

import "math"

// A stride chooses the step from the radius proved to the next one tried.
type stride struct {
	step float64
	// The last success took setUp work for the whole region, then tree for its subdomains.
	setUp, tree int64
	// stalled says that the last attempt gained nothing.
	stalled bool
}

// affordable reports whether the work left should pay for another success.
func (l *stride) affordable(left int64) bool { return left > l.setUp+l.tree+l.tree/4 }

// passed sizes the next step by how fast the cost grew over the last. Near the
// end of the budget it plans to spend what is left in one or two attempts.
func (l *stride) passed(setUp, tree, left int64) {
	factor := 1.0
	if l.tree > 0 {
		room := plannedShare * float64(left-setUp) / float64(tree)
		aim := max(growth, float64(setUp)/float64(tree))
		switch {
		case room < 2*aim:
			aim = room
		case room < aim*(aim+1):
			aim = math.Sqrt(room+0.25) - 0.5
		}
		factor = math.Log(max(aim, 1.1)) / math.Log(max(float64(tree)/float64(l.tree), 1.1))
	}
	l.step = min(max(l.step*min(factor, 1.5), shortestStep), longestStep)
	l.setUp, l.tree, l.stalled = setUp, tree, false
}

// failed shortens the step, and reports whether to go on. The attempt may still
// have gained something. Two barren ones before any success mean that some other
// method has proved more than branching can.
func (l *stride) failed(gained bool) bool {
	hopeless := l.stalled && l.tree == 0
	l.stalled = !gained
	l.step /= 2
	if l.tree == 0 && !gained {
		l.step /= 2
	}
	return gained || !hopeless && l.step > shortestStep/4
}
