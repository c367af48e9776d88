package geometry_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/geometry"
)

func ExampleComponents() {
	ovals, err := tubular.ParseFormula("(x^2 - 1)^2 + y^2 - 0.25", 0)
	if err != nil {
		log.Fatal(err)
	}
	found, err := geometry.Components(context.Background(), ovals, geometry.GeometryOptions{Box: tubular.Box{{Lo: -3, Hi: 3}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Closed, "closed curves; complete:", found.Complete)
	// Output: 2 closed curves; complete: true
}
