package dataset

import (
	"cmp"
	"math"
	"slices"
)

// A Move is the change in one feature, or one category, from a row to the boundary.
type Move struct {
	// Feature is the first one of a category.
	Feature int     `json:"feature"`
	Name    string  `json:"name"`
	From    float64 `json:"from"`
	By      float64 `json:"by"` // in the units of the input
	// FromCategory and ToCategory are set for a category, and From and By are then 0.
	FromCategory string `json:"from_category,omitempty"`
	ToCategory   string `json:"to_category,omitempty"`
}

// Moves returns every category that changes from x to point, and the few numbers that change
// most, the largest first. Changes of numbers that are far smaller than the largest are left out.
func (s *Space) Moves(x, point []float64) (moves []Move) {
	const listed, negligible = 3, 0.01
	size := func(j int) float64 {
		switch {
		case s.categorical(j):
			return *s.owner[j].Cost
		case s.scale != nil && s.scale[j] != 0:
			return math.Abs(point[j]-x[j]) / s.scale[j]
		}
		return math.Abs(point[j] - x[j])
	}
	changes := func(j int) bool { return math.Abs(point[j]-x[j]) > 0 }
	var order []int
	for j := range x {
		if changes(j) && !s.categorical(j) {
			order = append(order, j)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(size(j), size(i)) })
	for _, j := range order[:min(len(order), listed)] {
		if size(j) > negligible*size(order[0]) {
			moves = append(moves, Move{Feature: j, Name: s.data.Column(j), From: x[j], By: point[j] - x[j]})
		}
	}
	for _, c := range s.categories {
		if c.Cost != nil && slices.ContainsFunc(c.Features, changes) {
			moves = append(moves, Move{Feature: c.Features[0], Name: c.Name, FromCategory: s.value(c, x), ToCategory: s.value(c, point)})
		}
	}
	slices.SortStableFunc(moves, func(a, b Move) int { return cmp.Compare(size(b.Feature), size(a.Feature)) })
	return moves
}
