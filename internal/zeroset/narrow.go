package zeroset

import (
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// narrowFrom is the least number of variables in which narrowing pays for itself.
const narrowFrom = 5

// A linearRow says that rest + slope·(x − centre) holds 0 at every root x of a cell.
type linearRow struct {
	slope [maxDim]interval.I
	rest  interval.I
}

// linearRows returns the equations' linear models, and then their preconditioned combinations.
func linearRows(cell subdivide.Box, jets []subdivide.Jet, y *[maxDim][maxDim]float64) (rows [2 * maxDim]linearRow) {
	n := cell.N
	for k := range n {
		slope, rest := jets[k].Linear(cell)
		rows[k].rest = rest
		for a, s := range slope[:n] {
			rows[k].slope[a] = interval.Point(s)
		}
		for i := range n {
			combined := &rows[n+i]
			combined.rest = combined.rest.Add(rest.Scale(y[i][k]))
			for a := range n {
				combined.slope[a] = combined.slope[a].Add(rows[k].slope[a].Scale(y[i][k]))
			}
		}
	}
	return rows
}

// narrow returns a part of the cell that holds all its roots, by the interval
// Gauss–Seidel method, or false if it has none.
func narrow(cell subdivide.Box, rows []linearRow) (subdivide.Box, bool) {
	var offset [maxDim]interval.I
	centre := cell.Centre()
	for a, x := range cell.X[:cell.N] {
		offset[a] = x.Shift(-centre[a])
	}
	for _, row := range rows {
		var after [maxDim + 1]interval.I // the sums of the terms from each axis on
		for a := cell.N - 1; a >= 0; a-- {
			after[a] = after[a+1].Add(row.slope[a].Mul(offset[a]))
		}
		before := row.rest
		for a := range cell.N {
			if offset[a] = offset[a].Meet(before.Add(after[a+1]).Neg().Div(row.slope[a])); offset[a].Empty() {
				return cell, false
			}
			before = before.Add(row.slope[a].Mul(offset[a]))
		}
	}
	for a, x := range cell.X[:cell.N] {
		// The margin keeps the sides of like length, as Krawczyk's test needs.
		cell.X[a] = x.Meet(offset[a].Shift(centre[a]).Add(interval.Ball(0, x.Width()/16)))
	}
	return cell, true
}

// judgeAndNarrow is judge, but also narrows a cell that is to be split.
func (s *solver) judgeAndNarrow(cell *subdivide.Box, jets []subdivide.Jet) (subdivide.Verdict, Root) {
	if s.set.excludedOn(jets) {
		return subdivide.Drop, Root{}
	}
	s.system(&s.eqs, *cell, jets)
	y := s.eqs.preconditioner(cell.N)
	rows := linearRows(*cell, jets, &y)
	part, ok := narrow(*cell, rows[:2*cell.N])
	if !ok {
		return subdivide.Drop, Root{}
	}
	verdict, root := s.judge(*cell, jets)
	if verdict == subdivide.Split {
		*cell = part
	}
	return verdict, root
}
