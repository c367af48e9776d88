package attack

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
)

// An Attacker looks for the shortest step that makes a goal hold. Its results depend only on
// the calls since the last Begin.
type Attacker interface {
	// Begin starts afresh on a question.
	Begin(question.Question)
	// Run does the work up to a level that is not yet done.
	Run(context.Context, Level) Result
	// From searches for one clause from a step, which need not cross.
	From(ctx context.Context, clause int, v []float64) Result
}

// For returns the attacker for a frame's questions in regions like this one.
func For(f *graph.Frame, region question.Region) Attacker {
	if region.Lattice == nil && region.Norm != question.L1 {
		return New(f)
	}
	return &validSearch{projector: newProjector(f), frame: f}
}

// For each level: how many assignments of the categories are extended by one more switch,
// and how many are searched from.
var beams, dives = [...]int{1, 2, 4, 12}, [...]int{1, 3, 8, 32}

// A validSearch serves whole numbers, categories and the sum norm. It ranks assignments of the
// categories by their linearised distance, and dives from the best.
type validSearch struct {
	projector
	frame *graph.Frame
	plain *Search // made when first needed
	done  Level
	best  Result
	dived [][]float64
}

// A start is a valid step that only switches categories, with a guess at the distance through it.
type start struct {
	step   []float64
	clause int
	guess  float64
}

func (s *validSearch) Begin(q question.Question) {
	s.Question, s.done, s.best, s.dived = q, -1, Result{Length: math.Inf(1), Clause: -1}, nil
}

func (s *validSearch) Run(ctx context.Context, level Level) Result {
	if s.done >= level || s.Net.Inputs == 0 || len(s.Goal) == 0 {
		return s.best
	}
	s.done = level
	starts := s.rank(ctx, beams[level])
	for _, from := range starts[:min(len(starts), dives[level]*min(len(s.Goal), 3))] {
		key := append(slices.Clip(from.step), float64(from.clause))
		if ctx.Err() == nil && !slices.ContainsFunc(s.dived, func(old []float64) bool { return slices.Equal(old, key) }) {
			s.dived = append(s.dived, key)
			s.dive(from.clause, s.holding(from.step), from.step)
		}
	}
	if s.best.Step == nil && ctx.Err() == nil {
		s.diveFromAfar(ctx, level)
	}
	return s.best
}

// diveFromAfar serves where linearised boundaries lead nowhere, as at a local minimum of the
// margin. It keeps the categories, and dives from any crossing that the plain search finds.
func (s *validSearch) diveFromAfar(ctx context.Context, level Level) {
	const far, beyond = 1e3, 1 + 1e-9
	centre := make([]float64, s.Net.Inputs)
	region := s.holding(centre)
	// A crossing just inside the edge of a logarithm would round to no valid step.
	for _, side := range [2]float64{-far, far} {
		v := make([]float64, len(centre))
		for j := range v {
			if region.Lattice.Whole(j) {
				v[j] = min(max(side, region.Lo[j]), region.Hi[j])
			}
		}
		if !s.definedAt(0, v) {
			s.retreat(0, region, v, centre)
		}
	}
	q := s.Question
	if q.Region, q.Region.Lattice = region, nil; q.Region.Norm == question.L1 {
		q.Region.Norm = question.L2
	}
	if s.plain == nil {
		s.plain = New(s.frame)
	}
	s.plain.Begin(q)
	if found := s.plain.Run(ctx, min(level, Local)); found.Step != nil {
		step := slices.Clone(found.Step)
		if floats.Scale(beyond, step); !s.definedAt(found.Clause, step) {
			step = found.Step
		}
		s.dive(found.Clause, region, step)
	}
}

// holding returns the region as a box of its own, in which the categories are those of a step.
func (s *validSearch) holding(step []float64) question.Region {
	region := s.Region.Within(math.Inf(1)).Boxed(len(step))
	for j, x := range step {
		if region.Lattice.InSwitch(j) {
			region.Lo[j], region.Hi[j] = x, x
		}
	}
	return region
}

func (s *validSearch) From(_ context.Context, clause int, v []float64) Result {
	v = slices.Clone(v)
	s.Region.Round(v)
	s.record(clause, v)
	s.dive(clause, s.holding(v), v)
	return s.best
}

// rank returns starts, best first. It switches one more category at a time in the best few.
func (s *validSearch) rank(ctx context.Context, beam int) []start {
	byGuess := func(a, b start) int { return cmp.Compare(a.guess, b.guess) }
	all := s.guess(nil, make([]float64, s.Net.Inputs))
	for layer := all; len(layer) > 0 && ctx.Err() == nil; {
		slices.SortStableFunc(layer, byGuess)
		parents := slices.Clone(layer[:min(beam, len(layer))])
		layer = nil
		for _, parent := range parents {
			for _, sw := range s.Region.Switches() {
				for _, j := range sw.Others {
					if parent.step[sw.Own] != 0 || s.Region.Hi[j] < 1 {
						continue
					}
					step := slices.Clone(parent.step)
					step[sw.Own], step[j] = -1, 1
					seen := slices.ContainsFunc(layer, func(old start) bool { return slices.Equal(old.step, step) })
					if !seen && s.Region.Length(step) < s.best.Length {
						layer = s.guess(layer, step)
					}
				}
			}
		}
		all = append(all, layer...)
	}
	slices.SortStableFunc(all, byGuess)
	return all
}

// guess appends a start for each clause.
func (s *validSearch) guess(starts []start, step []float64) []start {
	scores := s.pass.Forward(s.Net, step)
	for clause, c := range s.Goal {
		worst, margin := c.Worst(scores)
		if margin <= 0 {
			s.record(clause, step)
		}
		s.pass.Backward(s.Net, worst, s.gradient)
		for j := range s.gradient {
			if s.Region.Lattice.InSwitch(j) {
				s.gradient[j] = 0
			}
		}
		// Where nothing else can move, the margin alone orders the starts.
		rest := max(margin, 0) / max(dualNorms[s.Region.Norm].Length(s.gradient), 1e-9)
		starts = append(starts, start{step, clause, orInf(s.Region.Norm.Length([]float64{s.Region.Length(step), rest}))})
	}
	return starts
}

var dualNorms = map[question.Norm]question.Norm{question.L2: question.L2, question.LInf: question.L1, question.L1: question.LInf}

// record keeps a valid step, if the clause holds there and it is the shortest.
func (s *validSearch) record(clause int, v []float64) (holds bool) {
	scores := s.pass.Forward(s.Net, v)
	_, margin := s.Goal[clause].Worst(scores)
	// Whole numbers often land on the boundary itself, where no clause can be proved to hold.
	const tie = 1e-12
	holds = margin <= 0 && (s.stretches(v) || margin < -tie*(1+graph.MaxAbs(scores)))
	if length := s.Region.Length(v); holds && length < s.best.Length {
		s.best = Result{Step: slices.Clone(v), Length: length, Clause: clause}
	}
	return holds
}

// stretches reports whether a step moves a real-valued feature, which can go a little further.
func (s *validSearch) stretches(v []float64) bool {
	for j, x := range v {
		if x != 0 && !s.Region.Lattice.Whole(j) {
			return true
		}
	}
	return false
}

// dive finds the nearest crossing in a box that holds the categories, as if the rest were
// continuous. It then fixes one whole coordinate after another, coarsest first, at the
// better of its two neighbours.
func (s *validSearch) dive(clause int, region question.Region, from []float64) {
	const mostFixed = 16
	v := s.nearest(clause, region, from, s.best.Length)
	for fixed := 0; v != nil && fixed < mostFixed; fixed++ {
		s.roundOutward(clause, region, v)
		j := coarsestFraction(region, v)
		if j < 0 {
			return
		}
		grid, lo, hi := region.Lattice.Grid[j], region.Lo[j], region.Hi[j]
		var best []float64
		for _, k := range [2]float64{math.Floor(v[j] * grid), math.Ceil(v[j] * grid)} {
			region.Lo[j], region.Hi[j] = min(max(k/grid, lo), hi), min(max(k/grid, lo), hi)
			if next := s.nearest(clause, region, v, s.best.Length); next != nil && (best == nil || region.Length(next) < region.Length(best)) {
				best = next
			}
		}
		if v = best; v != nil {
			region.Lo[j], region.Hi[j] = v[j], v[j]
		}
	}
}

// coarsestFraction returns the whole coordinate of widest spacing that is free and not whole at v, or −1.
func coarsestFraction(region question.Region, v []float64) int {
	best := -1
	for j, x := range v {
		if !region.Lattice.Whole(j) || region.Lo[j] == region.Hi[j] {
			continue
		}
		if grid := region.Lattice.Grid; math.Abs(x*grid[j]-math.Round(x*grid[j])) > 1e-9 && (best < 0 || grid[j] < grid[best]) {
			best = j
		}
	}
	return best
}

// roundOutward records the first valid step that crosses, of those nearest to ever longer
// multiples of v.
func (s *validSearch) roundOutward(clause int, region question.Region, v []float64) {
	try := make([]float64, len(v))
	for push := 0.0; push < 64; push = max(3*push, 1e-4) {
		for j, x := range v {
			try[j] = min(max(x*(1+push), region.Lo[j]), region.Hi[j])
		}
		if s.Region.Round(try); s.record(clause, try) || region.Length(try) >= s.best.Length {
			return
		}
	}
}
