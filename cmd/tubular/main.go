// Tubular tells how close a classifier's inputs are to its decision boundary,
// with proof. Run "tubular demo" to see an audit, and "tubular help" for the rest.
package main

import (
	"os"

	"github.com/tubular/tubular/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
