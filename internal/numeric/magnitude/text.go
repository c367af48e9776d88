package magnitude

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// shownDigits is how many digits of an inexact number are written.
const shownDigits = 15

// Upper writes a decimal that is never below a: a itself if it is an exact integer.
func (a Number) Upper() string { return a.decimal(true) }

// Lower is like [Number.Upper], but never above a.
func (a Number) Lower() string { return a.decimal(false) }

func (a Number) end(up bool) wide {
	if up {
		return a.hi
	}
	return a.lo
}

func (a Number) decimal(up bool) string {
	end := a.end(up)
	switch {
	case end.m == 0:
		return "0"
	case a.exact != nil && a.exact.IsInt():
		return a.exact.Num().String()
	case a.exact != nil:
		return scientific(a.exact, 0, up)
	}
	// Take out powers of ten until the rest fits a fraction. An estimate from a
	// huge exponent is itself inexact, hence the loop.
	power, ten := int64(0), Int(10).lo
	for max(end.e, -end.e) > 1000 {
		k := int64(float64(end.e) * math.Ln2 / math.Ln10)
		if power += k; k > 0 {
			end = end.div(ten.pow(k, !up), up)
		} else {
			end = end.mul(ten.pow(-k, up), up)
		}
	}
	return scientific(end.rat(), power, up)
}

// scientific writes r·10^power, rounded in the given direction.
func scientific(r *big.Rat, power int64, up bool) string {
	const places = 400 // enough to bring every digit wanted before the point
	scaled := new(big.Int).Exp(big.NewInt(10), big.NewInt(places), nil)
	scaled, rest := scaled.QuoRem(scaled.Mul(scaled, r.Num()), r.Denom(), new(big.Int))
	if up && rest.Sign() != 0 {
		scaled.Add(scaled, big.NewInt(1))
	}
	digits := scaled.String()
	return shorten(digits, power+int64(len(digits)-1-places), shownDigits, up)
}

// shorten writes d.ddd·10^exponent with at most keep digits.
func shorten(digits string, exponent int64, keep int, up bool) string {
	if digits = strings.TrimRight(digits, "0"); len(digits) > keep {
		digits = digits[:keep]
		if up {
			digits = strings.TrimRight(digits, "9")
			if last := len(digits) - 1; last >= 0 {
				digits = digits[:last] + string(digits[last]+1)
			} else {
				digits, exponent = "1", exponent+1
			}
		}
		digits = strings.TrimRight(digits, "0")
	}
	switch point := int(exponent) + 1; {
	case exponent < -4 || exponent >= int64(max(keep, 7)):
		return fmt.Sprintf("%se%+03d", strings.TrimSuffix(digits[:1]+"."+digits[1:], "."), exponent)
	case point <= 0:
		return "0." + strings.Repeat("0", -point) + digits
	case point >= len(digits):
		return digits + strings.Repeat("0", point-len(digits))
	default:
		return digits[:point] + "." + digits[point:]
	}
}

// Shorten rounds a decimal from Upper or Lower further, to at most keep digits.
// It returns any other text as it is.
func Shorten(decimal string, keep int, up bool) string {
	mantissa, power, hasPower := strings.Cut(decimal, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	var exponent int64
	if _, err := fmt.Sscanf(power, "%d", &exponent); hasPower && err != nil || digits == "" || strings.Trim(digits, "0123456789") != "" {
		return decimal
	}
	return shorten(digits, exponent+int64(len(digits)-len(fraction)-1), keep, up)
}

// Log10 encloses the common logarithm of a. Its lower end is −Inf if a may be 0.
func (a Number) Log10() interval.I {
	return interval.I{Lo: a.lo.log10().Lo, Hi: a.hi.log10().Hi}
}

func (a wide) log10() interval.I {
	switch {
	case a.m == 0:
		return interval.I{Lo: math.Inf(-1), Hi: math.Inf(-1)}
	case a == wideOne:
		return interval.Point(0)
	}
	fraction := interval.Log(interval.Rounded(float64(a.m) / topBit))
	doublings := interval.Rounded(float64(a.e + 63)).Mul(interval.Rounded(math.Ln2))
	return fraction.Add(doublings).Div(interval.Rounded(math.Ln10))
}

// Written returns a as results hold it: a decimal and a common logarithm, both
// rounded up or both down. The logarithm of 0 is nil.
func (a Number) Written(up bool) (decimal string, log10 *float64) {
	switch log := a.Log10(); {
	case a.end(up).m == 0:
		return "0", nil
	case up:
		return a.Upper(), &log.Hi
	default:
		return a.Lower(), &log.Lo
	}
}
