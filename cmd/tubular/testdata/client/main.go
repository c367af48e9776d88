// Client uses the library from another module: it prints the proved distance
// from one iris to the decision boundary of the model it is given.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tubular/tubular"
)

func main() {
	model, err := tubular.Load(os.Args[1], tubular.ModelOptions{})
	if err != nil {
		log.Fatal(err)
	}
	data := &tubular.Data{Rows: [][]float64{{5.8, 2.7, 5.1, 1.9}}}
	result, err := tubular.Distance(context.Background(), model, data, tubular.DistanceOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", result.Rows[0].Lower)
}
