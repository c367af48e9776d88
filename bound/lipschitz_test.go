package bound

import (
	"strconv"
	"strings"
	"testing"
)

// The values are mpmath's, at 30 digits.
func TestLipschitzBounds(t *testing.T) {
	const sampled = " eps=0.1 sigma=0.1 samples=20000 confidence=0.999"
	for command, want := range map[string]float64{
		"tube-concentration means=[8,12] L=[10,11] eps=0.1 sigma=0.1":                     2.289734845693228e-11,
		"tube-concentration means=[8,12] L=[10,11] eps=0.1 sigma=0.1 radius=0.8 units=64": 1.867133540743192e-10,
		"tube-concentration means=[0,12] L=[10,11] eps=0.1 sigma=0.1":                     1.0,
		"tube-isoperimetric least=[6,9] L=[10,11]" + sampled:                              2.956853378609531e-17,
		"tube-isoperimetric least=[2,9] L=[10,11] radius=0.55 units=64" + sampled:         0.0004412532146561552,
		"tube-isoperimetric least=[1] L=[10]" + sampled:                                   1.0,
		"tube-isoperimetric least=[30] L=[10]" + sampled:                                  1.710120859071911e-230,
	} {
		words, inputs := strings.Fields(command), map[string]string{}
		for _, word := range words[1:] {
			name, value, _ := strings.Cut(word, "=")
			inputs[name] = value
		}
		a, err := Evaluate(words[0], inputs)
		got, _ := strconv.ParseFloat(a.Value.Number, 64)
		slack := 1e-9
		if want < 1e-200 {
			slack = 0.002 // Mills' bound
		}
		if err != nil || got < want*(1-1e-14) || got > want*(1+slack) || (a.Confidence != 0) != (inputs["samples"] != "") {
			t.Errorf("%s: %+v, %v; want %g", command, a, err, want)
		}
	}
}
