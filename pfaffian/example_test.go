package pfaffian_test

import (
	"fmt"
	"math/big"

	"github.com/tubular/tubular/pfaffian"
)

func Example() {
	tanh := pfaffian.Format{Alpha: 2, Beta: 1, S: 1}
	cubic := pfaffian.Format{Alpha: 1, Beta: 3}
	fmt.Println(pfaffian.Sum(tanh, cubic, false))
	fmt.Println(pfaffian.Product(tanh, tanh, true))
	fmt.Println(pfaffian.Derivative(tanh))
	// Output:
	// (2, 3, 1)
	// (2, 2, 1)
	// (2, 2, 1)
}

func ExampleCompose() {
	tanh := pfaffian.Format{Alpha: 2, Beta: 1, S: 1}
	cubic := pfaffian.Format{Alpha: 1, Beta: 3}
	fmt.Println(pfaffian.Compose(tanh, tanh, pfaffian.Composition{Autonomous: true}))
	fmt.Println(pfaffian.Compose(cubic, tanh, pfaffian.Composition{Components: 2}))
	// Output:
	// (4, 1, 2)
	// (2, 3, 2)
}

func ExampleChain() {
	// SiLU is z·q, where q = sigmoid(z) and q' = q − q².
	one, minusOne := big.NewRat(1, 1), big.NewRat(-1, 1)
	silu := pfaffian.Chain{
		Links: []pfaffian.Link{{
			Formula:    "sigmoid(z)",
			Derivative: pfaffian.Poly{{Coeff: one, Powers: []int{0, 1}}, {Coeff: minusOne, Powers: []int{0, 2}}},
		}},
		Value: pfaffian.Poly{{Coeff: one, Powers: []int{1, 1}}},
	}
	fmt.Println(silu.Format(), silu.Autonomous())
	// Output: (2, 2, 1) false
}
