package theory_test

import (
	"fmt"
	"log"

	"github.com/tubular/tubular/theory"
)

func ExampleFormat() {
	format, err := theory.Format(theory.FormatOptions{Formula: "tanh(x + y) - x"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(format.Chain), "link:", format.Chain[0].Definition.Plain)
	// Output: 1 link: tanh(x + y)
}
