// Package phrase puts numbers and results into words, so that the terminal and
// the HTML page say the same. Lower ends are rounded down and upper ends up.
package phrase

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Digits is the number of significant digits shown.
const Digits = 4

// Down prints a lower end: the decimal shown is never above x.
func Down(x float64) string { return Outward(x, Digits, -1) }

// Up prints an upper end: the decimal shown is never below x.
func Up(x float64) string { return Outward(x, Digits, +1) }

// About prints a number that carries no guarantee.
func About(x float64) string { return strconv.FormatFloat(x, 'g', Digits, 64) }

// Exactly prints the shortest decimal that reads back as x.
func Exactly(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// Outward prints x to so many significant digits, rounded towards the sign of side.
func Outward(x float64, digits, side int) string {
	switch {
	case x == 0:
		return "0"
	case math.IsInf(x, 0) || math.IsNaN(x):
		return strings.ToLower(strings.TrimPrefix(Exactly(x), "+"))
	case x < 0:
		return "-" + Outward(-x, digits, -side)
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

// Percent prints part/whole to one decimal, rounded down, so that 100% means all.
func Percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	tenths := int64(part) * 1000 / int64(whole)
	return fmt.Sprintf("%d.%d%%", tenths/10, tenths%10)
}

// PercentUp is percent, rounded up.
func PercentUp(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return Percent((1000*part+whole-1)/whole, 1000)
}

// Counted prints a number with its noun: "1 row", "2 rows", "3 classes".
func Counted(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s") || strings.HasSuffix(noun, "x"):
		return fmt.Sprintf("%d %ses", n, noun)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Radius prints an ε in full if it was typed as a decimal, and shortens 2/255.
func Radius(eps float64) string {
	const longest = 10
	if text := Exactly(eps); len(text) <= longest {
		return text
	}
	return Down(eps) + "…"
}

// Sentence capitalises a phrase and ends it.
func Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	return strings.ToUpper(phrase[:1]) + phrase[1:] + "."
}

// Joined prints each item with show, and puts sep between them.
func Joined[T any](items []T, sep string, show func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = show(item)
	}
	return strings.Join(words, sep)
}
