package cli

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// shownDigits is the number of significant digits in text output.
const shownDigits = 4

// down prints a lower end: the decimal shown is never above x.
func down(x float64) string { return outward(x, shownDigits, -1) }

// up prints an upper end: the decimal shown is never below x.
func up(x float64) string { return outward(x, shownDigits, +1) }

// about prints a number that carries no guarantee.
func about(x float64) string { return strconv.FormatFloat(x, 'g', shownDigits, 64) }

// exactly prints the shortest decimal that reads back as x.
func exactly(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// outward prints x to so many significant digits, rounded towards the sign of side.
func outward(x float64, digits, side int) string {
	switch {
	case x == 0:
		return "0"
	case math.IsInf(x, 0) || math.IsNaN(x):
		return strings.ToLower(strings.TrimPrefix(exactly(x), "+"))
	case x < 0:
		return "-" + outward(-x, digits, -side)
	}
	// No float64 has more than 767 significant digits, so this expansion is exact.
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', 767, 64), "e")
	exponent, _ := strconv.Atoi(power)
	all := strings.Replace(mantissa, ".", "", 1)
	kept := all[:digits]
	if side > 0 && strings.Trim(all[digits:], "0") != "" {
		n, _ := new(big.Int).SetString(kept, 10)
		kept = n.Add(n, big.NewInt(1)).String()
		if len(kept) > digits {
			kept, exponent = kept[:digits], exponent+1
		}
	}
	return placePoint(kept, exponent)
}

// placePoint writes d.ddd × 10^exponent, without an exponent where that is short.
func placePoint(digits string, exponent int) string {
	switch {
	case exponent < -4 || exponent > max(6, len(digits)-1):
		return fmt.Sprintf("%se%+03d", strings.TrimSuffix(digits[:1]+"."+digits[1:], "."), exponent)
	case exponent < 0:
		return "0." + strings.Repeat("0", -exponent-1) + digits
	case exponent+1 >= len(digits):
		return digits + strings.Repeat("0", exponent+1-len(digits))
	}
	return digits[:exponent+1] + "." + digits[exponent+1:]
}

// percent prints part/whole to one decimal, rounded down, so that 100% means all.
func percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	tenths := int64(part) * 1000 / int64(whole)
	return fmt.Sprintf("%d.%d%%", tenths/10, tenths%10)
}

// counted prints a number with its noun: "1 row", "2 rows", "3 classes".
func counted(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s") || strings.HasSuffix(noun, "x"):
		return fmt.Sprintf("%d %ses", n, noun)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
