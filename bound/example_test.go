package bound_test

import (
	"fmt"
	"log"

	"github.com/tubular/tubular/bound"
)

func ExampleEvaluate() {
	// The share of the unit disc within 0.001 of a conic.
	b, err := bound.Evaluate("tube", map[string]string{
		"n": "2", "alpha": "1", "beta": "2", "s": "0", "eps": "0.001", "rho": "1",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(b.Value, b.Source, b.Assumes)
	// Output: 0.07218 Theorem 3.6 [smooth bounded]
}

func ExampleSweep() {
	inputs := map[string]string{"n": "2", "L": "1", "width": "2..8:x2"}
	name, values, err := bound.Sweep("bkk", inputs)
	if err != nil {
		log.Fatal(err)
	}
	for _, inputs[name] = range values {
		b, err := bound.Evaluate("bkk", inputs)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(inputs[name], b.Value)
	}
	// Output:
	// 2 64
	// 4 256
	// 8 1024
}

func ExampleLookup() {
	_, err := bound.Lookup("khovansky")
	fmt.Println(err)
	// Output: unknown bound "khovansky"; did you mean khovanskii?
}
