package bound

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// maxSweep is the most values that a sweep may have.
const maxSweep = 10_000

// Sweep finds the one input that is written as several numbers, and lists them
// in a form that [Evaluate] reads. The name is empty if there is none.
//
//	2..64        whole numbers one by one
//	1e-9..1e-1   reals by factors of ten, or in ten equal steps if they span less than two such factors
//	2..64:2      in steps of 2
//	2..64:x2     by factors of 2
//	1,2,5        these
func Sweep(id string, inputs map[string]string) (name string, values []string, err error) {
	s, err := Lookup(id)
	if err != nil {
		return "", nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(inputs)) {
		in, err := s.input(key)
		if err != nil {
			return "", nil, fmt.Errorf("%s: %w", s.ID, err)
		}
		text := inputs[key]
		if in.step < 0 || !strings.Contains(text, "..") && len(items(text)) < 2 {
			continue
		}
		if name != "" {
			return "", nil, fmt.Errorf("%s: only one input may be a sweep, but %s and %s are", s.ID, name, key)
		}
		if values, err = in.sweep(text); err != nil {
			return "", nil, fmt.Errorf("%s: %s=%s: %w", s.ID, key, excerpt(text), err)
		}
		name = key
	}
	return name, values, nil
}

var errLongSweep = fmt.Errorf("a sweep may have at most %d values; give a step, as in 2..64:2, or a factor, as in 2..64:x2", maxSweep)

func (in Input) sweep(text string) ([]string, error) {
	first, rest, isRange := strings.Cut(text, "..")
	if !isRange {
		return listedValues(text)
	}
	last, stride, _ := strings.Cut(rest, ":")
	lo, errLo := parseRat(first)
	hi, errHi := parseRat(last)
	if errLo != nil || errHi != nil || strings.HasPrefix(last, ".") || lo.Sign() < 0 || lo.Cmp(hi) > 0 {
		return nil, errors.New("expected a sweep LOW..HIGH with 0 ≤ LOW ≤ HIGH, such as 2..64")
	}
	advance, err := in.stride(stride, lo, hi)
	if err != nil {
		return nil, err
	}
	return walk(lo, hi, advance)
}

// walk lists the values from lo to hi, both included.
func walk(lo, hi *big.Rat, advance func(x *big.Rat)) ([]string, error) {
	var points []*big.Rat
	longest := max(lo.Denom().BitLen(), hi.Denom().BitLen()) + 2048
	for x := lo; x.Cmp(hi) < 0; advance(x) {
		if len(points) == maxSweep-1 {
			return nil, errLongSweep
		}
		if x.Denom().BitLen() > longest {
			return nil, errors.New("the exact values of this sweep grow too long; use a larger or rounder step")
		}
		points = append(points, new(big.Rat).Set(x))
	}
	var values []string
	for _, x := range append(points, hi) {
		values = append(values, exactText(x))
	}
	return values, nil
}

func listedValues(text string) ([]string, error) {
	values := items(text)
	switch {
	case len(values) > maxSweep:
		return nil, errLongSweep
	case len(values) == 2 && !strings.ContainsAny(text, "[.eE/ \n"):
		return nil, fmt.Errorf("this could be one number or two; write %s.%s or [%[1]s,%[2]s]", values[0], values[1])
	}
	return values, nil
}

// stride returns the step from one value of a sweep to the next.
func (in Input) stride(text string, lo, hi *big.Rat) (func(x *big.Rat), error) {
	amount, isFactor := strings.CutPrefix(text, "x")
	var by *big.Rat
	switch {
	case text != "":
		var err error
		if by, err = parseRat(amount); err != nil || by.Sign() <= 0 || isFactor && (lo.Sign() == 0 || by.Cmp(big.NewRat(1, 1)) <= 0) {
			return nil, errors.New("expected a step above 0, as in 2..64:2, or a factor above 1 from a start above 0, as in 2..64:x2")
		}
	case in.step > 0:
		by = big.NewRat(int64(in.step), 1)
	case lo.Sign() > 0 && new(big.Rat).Quo(hi, lo).Cmp(big.NewRat(100, 1)) >= 0:
		by, isFactor = big.NewRat(10, 1), true
	default:
		by = new(big.Rat).Sub(hi, lo)
		by.Quo(by, big.NewRat(10, 1))
	}
	if isFactor {
		return func(x *big.Rat) { x.Mul(x, by) }, nil
	}
	return func(x *big.Rat) { x.Add(x, by) }, nil
}

// exactText writes x as a decimal if it is one, with an exponent for many zeros.
func exactText(x *big.Rat) string {
	places, exact := x.FloatPrec()
	if !exact {
		return x.String()
	}
	plain := x.FloatString(places)
	digits := strings.TrimLeft(strings.Replace(plain, ".", "", 1), "0")
	kept := strings.TrimRight(digits, "0")
	exponent := len(digits) - places - 1
	if kept == "" || exponent >= -4 && len(digits)-len(kept) < 6 {
		return plain
	}
	return fmt.Sprintf("%se%d", strings.TrimSuffix(kept[:1]+"."+kept[1:], "."), exponent)
}
