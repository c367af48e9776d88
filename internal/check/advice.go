package check

import (
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// An advice is what an advisor proposed during one step, in the order of asking.
type advice struct {
	// source is the search's advisor. A replay has none, and reads the lists instead.
	source relax.Advisor
	keep   bool

	thorough            bool
	slopes, eigenvalues []float64
}

// from starts afresh, to pass on what a search proposes and perhaps to keep it.
func (a *advice) from(source relax.Advisor, keep bool) *advice {
	*a = advice{source, keep, source.Eigenvalue != nil, a.slopes[:0], a.eigenvalues[:0]}
	return a
}

func codeAdvice(c *codec, a **advice) {
	if c.reading {
		*a = new(advice)
	}
	c.flag(&(*a).thorough)
	list(c, &(*a).slopes, 8, c.float)
	list(c, &(*a).eigenvalues, 8, c.float)
}

func (a *advice) advisor() relax.Advisor {
	if a.source.Slopes != nil && !a.keep {
		return a.source
	}
	advisor := relax.Advisor{Slopes: a.nextSlopes}
	if a.thorough {
		advisor.Eigenvalue = a.nextEigenvalue
	}
	return advisor
}

func (a *advice) nextSlopes(dst []float64, layer int, over []relax.Span) {
	if a.source.Slopes != nil {
		a.source.Slopes(dst, layer, over)
		a.slopes = append(a.slopes, dst...)
		return
	}
	n := copy(dst, a.slopes)
	clear(dst[n:])
	a.slopes = a.slopes[n:]
}

func (a *advice) nextEigenvalue(m kernel.Mat) (value float64) {
	if a.source.Eigenvalue != nil {
		value = a.source.Eigenvalue(m)
		a.eigenvalues = append(a.eigenvalues, value)
	} else if len(a.eigenvalues) > 0 {
		value, a.eigenvalues = a.eigenvalues[0], a.eigenvalues[1:]
	}
	return value
}
