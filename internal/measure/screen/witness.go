package screen

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A witnessSearch looks for points of another class. Only its use of marginChange and
// Separation is part of the proof.
type witnessSearch struct {
	// By row: the distance to the linearised boundary, its rival, and its unit normal.
	guesses []float64
	rivals  []int
	normals kernel.Mat

	margins []margin // whose rows number the rows of points
	rows    []int
	points  kernel.Mat
}

// linearise records the linearised boundary of a row, given its gradient and the
// margin that it predicts at the row itself.
func (h *witnessSearch) linearise(row int, margin float64, gradient []float64) {
	length := graph.Norm(gradient)
	h.guesses[row] = margin / length
	for j, g := range gradient {
		h.normals.Row(row)[j] = g / length
	}
}

// seekWitnesses lowers Upper for the failed trials of a round, by stepping
// across the linearised boundary and linearising again where that lands.
func (s *Screen) seekWitnesses(out []Bracket, radii kernel.Mat) {
	const tries = 5
	h, x := &s.search, s.at.x
	h.guesses, h.rivals, h.rows = resized(h.guesses, x.Rows), resized(h.rivals, x.Rows), h.rows[:0]
	h.normals.Resize(x.Rows, x.Cols)
	for i := range h.guesses {
		h.guesses[i] = math.Inf(1)
	}
	for p, d := range s.margins {
		scores, gradient := s.at.scores().Row(d.row), s.adjoints.x.Row(p)
		if lead := scores[d.class] - scores[d.rival]; lead < h.guesses[d.row]*graph.Norm(gradient) {
			h.linearise(d.row, lead, gradient)
			h.rivals[d.row] = d.rival
		}
	}
	for _, t := range s.trials {
		if t.failed && h.guesses[t.row] < 4*t.radius {
			h.rows = append(h.rows, t.row)
		}
	}
	for try := 0; try < tries && len(h.rows) > 0; try++ {
		s.step(out, radii)
		s.lineariseAgain(out, radii)
	}
}

// step evaluates one point for each row of the search, and keeps the rows that
// still have an open radius.
func (s *Screen) step(out []Bracket, radii kernel.Mat) {
	h := &s.search
	h.points.Resize(len(h.rows), s.at.x.Cols)
	for i, row := range h.rows {
		// Go to the first open radius past the guess, but not so far as to come out again.
		r := out[row].LargestOpen(radii.Row(row), math.Inf(1))
		for _, other := range radii.Row(row) {
			if other >= h.guesses[row] && other < r && out[row].Open(other) {
				r = other
			}
		}
		x := s.at.x.Row(row)
		step := min(Inner(r)-0x1p-51*graph.Norm(x), 2*h.guesses[row]+r/64)
		copy(h.points.Row(i), x)
		kernel.Axpy(-step, h.normals.Row(row), h.points.Row(i))
	}
	scores := s.ahead.Forward(h.points)
	rows := h.rows
	h.rows, h.margins = h.rows[:0], h.margins[:0]
	for i, row := range rows {
		b := &out[row]
		if -Lead(scores.Row(i), b.Class) > s.marginChange(s.ahead, i, 0) {
			b.Upper = min(b.Upper, Separation(h.points.Row(i), s.at.x.Row(row)))
		}
		if b.LargestOpen(radii.Row(row), math.Inf(1)) > 0 {
			h.rows, h.margins = append(h.rows, row), append(h.margins, margin{i, b.Class, h.rivals[row]})
		}
	}
}

// lineariseAgain linearises at the points last tried, and keeps the rows for which
// another try might settle a radius.
func (s *Screen) lineariseAgain(out []Bracket, radii kernel.Mat) {
	h := &s.search
	s.adjoints.backward(s.ahead, h.margins)
	rows := h.rows
	h.rows = h.rows[:0]
	for p, row := range rows {
		d, gradient, before := h.margins[p], s.adjoints.x.Row(p), h.guesses[row]
		scores := s.ahead.scores().Row(d.row)
		back := kernel.Dot(gradient, s.at.x.Row(row)) - kernel.Dot(gradient, h.points.Row(d.row))
		h.linearise(row, scores[d.class]-scores[d.rival]+back, gradient)
		guess := h.guesses[row]
		if !(guess > 0) {
			h.guesses[row] = before
		} else if guess-math.Abs(guess-before)/2 < out[row].LargestOpen(radii.Row(row), math.Inf(1)) {
			h.rows = append(h.rows, row)
		}
	}
}

// Separation returns an upper bound on the distance between two points.
func Separation(a, b []float64) float64 {
	sum := 0.0
	for i, x := range a {
		sum += (x - b[i]) * (x - b[i])
	}
	return math.Sqrt(sum)*(1+0x1p-52*float64(len(a)+4)) + floorNorm*floorNorm
}
