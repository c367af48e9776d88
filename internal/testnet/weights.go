package testnet

import "github.com/tubular/tubular/internal/graph"

// Loosen gives the weights of a dense term these radii, row by row.
func Loosen(t *graph.Term, radii ...float64) {
	t.W = graph.Dense(t.W.Rows, t.W.Cols, t.W.Mat().Data, radii)
}

// Sparsely returns the same matrix, stored as a sparse one is.
func Sparsely(w *graph.Matrix) *graph.Matrix {
	rows := make([]graph.Row, w.Rows)
	for i := range rows {
		rows[i] = w.Row(i)
	}
	return graph.FromRows(w.Cols, rows)
}
