package tubular

import "testing"

func TestOnlyTheNearestPointsAreKept(t *testing.T) {
	const distances = 2 * figuredRows
	var nearest nearestPoints
	rows := make([]Row, 2*distances) // each distance twice
	for i := range rows {
		rows[i] = Row{Row: i, Upper: Limit(7 * i % distances), point: []float64{float64(i)}}
		nearest.take(&rows[i])
	}
	nearest.giveBack(rows)
	for _, r := range rows {
		if kept := r.point != nil; kept != (r.Upper < figuredRows/2) || kept && r.point[0] != float64(r.Row) {
			t.Errorf("row %d at %v has the point %v", r.Row, r.Upper, r.point)
		}
	}
}
