package tubular_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/tubular/tubular"
)

func ExampleDistance() {
	model, err := tubular.Load("testdata/zoo/trained/iris-tanh-8.onnx", tubular.ModelOptions{})
	if err != nil {
		log.Fatal(err)
	}
	data := &tubular.Data{Rows: [][]float64{{5.8, 2.7, 5.1, 1.9}}}
	result, err := tubular.Distance(context.Background(), model, data, tubular.DistanceOptions{})
	if err != nil {
		log.Fatal(err)
	}
	row := result.Rows[0]
	fmt.Printf("%s, about %.2f cm from %s\n", row.ClassName, row.Upper, model.ClassNames()[*row.NearestClass])
	fmt.Println("proved safe at 0.1 cm:", row.Proved(0.1))
	// Output:
	// virginica, about 0.34 cm from versicolor
	// proved safe at 0.1 cm: true
}

func ExampleAudit() {
	model, err := tubular.Load("testdata/zoo/trained/wine-logistic-16.onnx", tubular.ModelOptions{})
	if err != nil {
		log.Fatal(err)
	}
	data, err := tubular.LoadData("testdata/zoo/data/wine.csv", model, tubular.DataOptions{})
	if err != nil {
		log.Fatal(err)
	}
	options := tubular.AuditOptions{Require: []tubular.Requirement{{Eps: 0.1, Share: 0.9}}}
	options.ScaleBy = "std"
	result, err := tubular.Audit(context.Background(), model, data, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("90% proved at a tenth of a standard deviation:", result.Summary.Requirements[0].Met)
	// Output: 90% proved at a tenth of a standard deviation: true
}

func ExampleSolver() {
	model, err := tubular.Load("testdata/zoo/trained/iris-tanh-8.onnx", tubular.ModelOptions{})
	if err != nil {
		log.Fatal(err)
	}
	solver, err := tubular.NewSolver(model, nil, tubular.DistanceOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, flower := range [][]float64{{5.1, 3.5, 1.4, 0.2}, {6.0, 2.7, 4.9, 1.6}} {
		row, err := solver.Solve(context.Background(), flower)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("safe from an error of 0.2 cm:", row.Proved(0.2))
	}
	// Output:
	// safe from an error of 0.2 cm: true
	// safe from an error of 0.2 cm: false
}

func ExampleOptionError() {
	model, err := tubular.Load("testdata/zoo/trained/iris-tanh-8.onnx", tubular.ModelOptions{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = tubular.NewSolver(model, nil, tubular.DistanceOptions{Norm: "3"})
	if bad, ok := errors.AsType[*tubular.OptionError](err); ok {
		fmt.Println("check the field", bad.Option)
	}
	// Output: check the field Norm
}
