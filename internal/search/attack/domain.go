package attack

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
)

// insideDomains returns a region, cut short of where the logarithm or root of a
// single feature ends. A walk would stall at such an edge, but slides along the side of a box.
func insideDomains(net *graph.Graph, region question.Region) question.Region {
	own := false
	for _, layer := range net.Hidden() {
		if layer.Act == nil || len(layer.Terms) != 1 || layer.Terms[0].From != graph.Input || activation.Defined(layer.Act, interval.Point(-1)) {
			continue
		}
		for k, z := range layer.Bias {
			i, weight, ok := soleWeight(layer.Terms[0].W.Row(k))
			if !ok || !(z > 0) {
				continue
			}
			if !own {
				region, own = region.Within(math.Inf(1)).Boxed(net.Inputs).Within(region.Radius), true
			}
			if edge := -z * (1 - edgeRoom) / weight; weight > 0 {
				region.Lo[i] = max(region.Lo[i], edge)
			} else {
				region.Hi[i] = min(region.Hi[i], edge)
			}
		}
	}
	return region
}

// soleWeight returns the column and value of a row's one weight that is not 0, if it has just one.
func soleWeight(row graph.Row) (column int, weight float64, ok bool) {
	nonzero := func(w float64) bool { return w != 0 }
	at := slices.IndexFunc(row.Val, nonzero)
	if at < 0 || slices.ContainsFunc(row.Val[at+1:], nonzero) {
		return 0, 0, false
	}
	return int(row.Cols[at]), row.Val[at], true
}
