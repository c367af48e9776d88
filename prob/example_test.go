package prob_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/prob"
)

func ExampleTube() {
	circle, err := tubular.ParseFormula("x^2 + y^2 - 1", 0)
	if err != nil {
		log.Fatal(err)
	}
	tube, err := prob.Tube(context.Background(), circle, prob.TubeOptions{
		Eps:      []float64{0.1},
		Sampling: prob.Sampling{Distribution: prob.Distribution{Ball: 2}, Samples: 1000},
	})
	if err != nil {
		log.Fatal(err)
	}
	level := tube.Results[0]
	fmt.Printf("proved: about %.3f; %s: at most %.5s\n", level.Proved.Upper, level.Bounds[0].ID, level.Bounds[0].Value.Number)
	// Output: proved: about 0.100; tube-free: at most 0.215
}
