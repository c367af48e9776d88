package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An Axis is a range of values with its ticks.
type Axis struct {
	Label    string
	Min, Max float64

	ticks func(most int) []plot.Tick
	named bool
}

// Linear returns an axis with round ticks.
func Linear(label string, lo, hi float64) Axis {
	const largest = 1e300
	lo, hi = max(lo, -largest), min(hi, largest)
	if !(hi-lo > 1e-12*math.Abs(lo)+1/largest) {
		lo, hi = lo-1e-11*math.Abs(lo)-1, hi+1e-11*math.Abs(lo)+1
	}
	return Axis{Label: label, Min: lo, Max: hi, ticks: func(most int) []plot.Tick {
		step := RoundStep((hi - lo) / float64(most))
		digits := 2 + int(math.Log10(max(-lo, hi, step)/step))
		return multiples(lo, hi, step, func(x float64) string { return strconv.FormatFloat(x, 'g', max(digits, 6), 64) })
	}}
}

// Percent returns an axis of shares from 0 to 1.
func Percent(label string) Axis {
	return Axis{Label: label, Max: 1, ticks: func(int) []plot.Tick {
		return multiples(0, 1, 0.25, func(x float64) string { return strconv.Itoa(int(100*x)) + "%" })
	}}
}

// Log returns an axis whose values are logarithms to base 10, so that it can
// reach far beyond the range of a float.
func Log(label string, lo, hi float64) Axis {
	a := Linear(label, lo, hi)
	lo, hi = a.Min, a.Max
	a.ticks = func(most int) []plot.Tick {
		if hi-lo > 1.7 || max(-lo, hi) > 6 {
			show := Power
			if lo > -4 && hi < 5 {
				show = func(k float64) string { return strconv.FormatFloat(math.Pow10(int(k)), 'f', -1, 64) }
			}
			return multiples(lo, hi, max(1, RoundStep((hi-lo)/float64(most+1))), show)
		}
		var ticks []plot.Tick
		for k := math.Floor(lo); k <= hi; k++ {
			for _, digit := range []float64{1, 2, 5} {
				if at := k + math.Log10(digit); at >= lo && at <= hi {
					ticks = append(ticks, plot.Tick{Value: at, Label: strconv.FormatFloat(digit*math.Pow10(int(k)), 'f', max(0, -int(k)), 64)})
				}
			}
		}
		return ticks
	}
	return a
}

// Names returns an axis on which name i stands at i.
func Names(label string, names []string) Axis {
	return Axis{Label: label, Min: -0.5, Max: float64(max(1, len(names))) - 0.5, named: true, ticks: func(int) []plot.Tick {
		ticks := make([]plot.Tick, len(names))
		for i, name := range names {
			ticks[i] = plot.Tick{Value: float64(i), Label: Shorten(name, 14)}
		}
		return ticks
	}}
}

// Shorten cuts a name down to so many characters, on one line.
func Shorten(name string, most int) string {
	letters := []rune(strings.Join(strings.Fields(name), " "))
	if len(letters) > most {
		letters = append(letters[:most-1], '…')
	}
	return string(letters)
}

// RoundStep returns the least of 1, 2, 5, 10 and so on that is at least x.
func RoundStep(x float64) float64 {
	decade := math.Pow10(int(math.Floor(math.Log10(x))))
	for _, digit := range []float64{1, 2, 5} {
		if digit*decade >= x {
			return digit * decade
		}
	}
	return 10 * decade
}

func multiples(lo, hi, step float64, show func(float64) string) (ticks []plot.Tick) {
	const slack, most = 1e-9, 20
	for k := math.Ceil(lo/step - slack); k <= hi/step+slack && len(ticks) < most; k++ {
		x := k*step + 0 // never −0
		ticks = append(ticks, plot.Tick{Value: min(max(x, lo), hi), Label: strings.Replace(show(x), "-", "−", 1)})
	}
	return ticks
}

const plainDigits, raisedDigits = "-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"

// Power writes 10 to a whole power.
func Power(k float64) string {
	if k == 0 || k == 1 {
		return strconv.Itoa(1 + 9*int(k))
	}
	return "10" + translate(strconv.FormatFloat(k, 'f', 0, 64), plainDigits, raisedDigits)
}

// translate replaces each character of s, which is one of from, by its match in to.
func translate(s, from, to string) string {
	return strings.Map(func(r rune) rune { return []rune(to)[slices.Index([]rune(from), r)] }, s)
}

// apply sets up one of gonum's axes for a chart of that width.
func (a *Axis) apply(to *plot.Axis, width float64, upright bool) {
	const pixelsPerTick = 64
	ticks := a.ticks(max(4, int(width/pixelsPerTick)))
	to.Min, to.Max, to.Padding = a.Min, a.Max, 0
	to.Label.Text, to.Label.Padding = a.Label, 8
	to.Label.TextStyle = lettering("label", draw.XCenter, draw.YBottom)
	to.LineStyle, to.Tick.LineStyle, to.Tick.Length = pen(""), pen(""), 6
	to.Tick.Marker, to.Tick.Label = plot.ConstantTicks(ticks), lettering("tick", draw.XCenter, draw.YTop)
	crowded := func(t plot.Tick) bool { return to.Tick.Label.Width(t.Label) > vg.Length(0.7*width/float64(len(ticks))) }
	switch {
	case upright:
		to.Tick.Label, to.Tick.Length = lettering("tick", draw.XRight, draw.YCenter), 4
	case !a.named:
		to.LineStyle = pen("axis")
	case slices.ContainsFunc(ticks, crowded):
		to.Tick.Label = lettering("tick", draw.XRight, draw.YCenter)
		to.Tick.Label.Rotation = math.Pi / 4
	}
}
