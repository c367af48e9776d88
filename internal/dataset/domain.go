package dataset

import (
	"cmp"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/result"
)

// everything is the domain of a feature that has none. The largest float stands for an
// infinite end, since no input lies beyond it.
var everything = result.Range{Lo: -math.MaxFloat64, Hi: math.MaxFloat64}

func finite(r result.Range) (result.Range, error) {
	clamped := result.Range{Lo: max(r.Lo, everything.Lo), Hi: min(r.Hi, everything.Hi)}
	if !(clamped.Lo <= clamped.Hi) {
		return r, message.BadOption("`Domain` %g:%g holds no number: LO must be at most HI", r.Lo, r.Hi)
	}
	return clamped, nil
}

// applyDomain makes the box hold the effect of the constraints, and keeps a side for each feature.
func (s *Space) applyDomain(box *result.Box, c *Constraints, from *Data) (err error) {
	given, n := slices.Clone(*box), len(s.names)
	if given == nil && c.DomainBy == "" && len(c.Ranges) == 0 {
		return nil
	}
	if given != nil && len(given) != 1 && len(given) != n {
		return message.BadOption("`Domain` has %d ranges for %d features: give one LO:HI for each, or one for all", len(given), n)
	}
	for k := range given {
		if given[k], err = finite(given[k]); err != nil {
			return err
		}
	}
	s.domain = slices.Repeat(result.Box{everything}, n)
	if given != nil {
		s.domain = slices.Repeat(given, n/len(given))
	}
	s.required = slices.Clone(s.domain)
	if err := cmp.Or(s.domainFromData(c.DomainBy, cmp.Or(from, s.data)), s.domainByName(c)); err != nil {
		return err
	}
	for j := range s.owner {
		s.domain[j], s.required[j] = everything, everything
	}
	if *box = given; c.DomainBy != "" || len(c.Ranges) > 0 {
		*box = s.domain
	}
	return nil
}

func (s *Space) domainFromData(by string, d *Data) error {
	switch {
	case by == "":
		return nil
	case by != "data":
		return message.BadOption("`DomainBy: %s`: give data", by)
	case d.Len() == 0:
		return message.BadOption("`DomainBy: data` needs data: give `ScaleFrom` FILE")
	}
	if err := checkSpread(d, len(s.names)); err != nil {
		return err
	}
	for j, f := range Profile(d, len(s.names)) {
		if s.domain[j], s.required[j] = everything, everything; f.Min <= f.Max {
			s.domain[j] = result.Range{Lo: f.Min, Hi: f.Max}
		}
	}
	return nil
}

func (s *Space) domainByName(c *Constraints) error {
	c.Ranges = slices.Clone(c.Ranges)
	for k, named := range c.Ranges {
		features, err := s.selected("Domain", named.Columns)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(features, func(j int) bool { return !s.categorical(j) }) {
			return message.BadOption("`Domain`: %q is a category, which has no range", named.Columns)
		}
		if c.Ranges[k].Range, err = finite(named.Range); err != nil {
			return err
		}
		for _, j := range features {
			s.domain[j], s.required[j] = c.Ranges[k].Range, c.Ranges[k].Range
		}
	}
	return nil
}
