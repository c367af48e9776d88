package prob

import (
	"math"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// A subject is a model or, if set is not nil, formulas that are proved analytic
// wherever their zeros can matter.
type subject struct {
	model.Subject
	set *expr.Set
}

// admit proves formulas analytic within reach of every point of the distribution.
func (o *Sampling) admit(s model.Subject, reach float64) (subject, error) {
	f, isFormula := s.(*model.Formula)
	if !isFormula {
		return subject{Subject: s}, nil
	}
	set, err := model.FormulaOn(f, o.domain(s.Inputs(), reach))
	switch {
	case err == nil:
		return subject{s, set}, nil
	case o.Distribution.Gauss != 0:
		return subject{}, message.BadOption("a Gaussian reaches every point, so give a `Ball` or a `Box` on which the formula is defined: %v", err)
	}
	return subject{}, message.BadOption("the formula must be defined within %.4g of every point of the distribution: %v", reach, err)
}

// domain returns an open set that holds every point within reach of the distribution.
func (o *Sampling) domain(n int, reach float64) expr.Domain {
	d, centre := &o.Distribution, o.Distribution.center(n)
	// The padding opens the set. It also exceeds the rounding of the sides, which moves a ball's centre.
	pad := 1e-9
	for _, j := range o.free(n) {
		if d.Ball != 0 {
			pad = max(pad, 0x1p-48*float64(n)*math.Abs(centre[j])/(o.unit(j)*d.Ball))
		}
	}
	domain := expr.Domain{Ball: d.Ball != 0}
	for j, x := range centre {
		side := interval.Whole()
		if d.Ball != 0 {
			side = interval.Ball(0, interval.Up(d.Ball+reach)).Scale(1 + pad)
		} else if d.Box != nil {
			side = interval.I{Lo: d.side(j).Lo, Hi: d.side(j).Hi}.Add(interval.Ball(0, reach*(1+pad)))
		}
		if side = side.Scale(o.unit(j)).Shift(x); o.unit(j) == 0 {
			domain.Box = append(domain.Box, interval.Point(x))
		} else {
			domain.Box = append(domain.Box, interval.I{Lo: interval.Down(side.Lo), Hi: interval.Up(side.Hi)})
		}
	}
	return domain
}
