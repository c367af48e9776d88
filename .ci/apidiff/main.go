// Command apidiff fails if the public API of a checkout is incompatible with
// that of a release:
//
//	go run . RELEASE_FOLDER CHECKOUT_FOLDER
//
// It is golang.org/x/exp/apidiff with one step added. That library takes a type
// that has moved to another package, behind an alias, for a different type, and
// does not look inside it. Here such a type is compared with what it was.
package main

import (
	"fmt"
	"go/types"
	"log"
	"os"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: apidiff RELEASE_FOLDER CHECKOUT_FOLDER")
	}
	broken := 0
	for _, released := range load(os.Args[1], "./...") {
		if released.Name() == "main" || strings.Contains(released.Path(), "/internal/") {
			continue
		}
		// Each is loaded afresh, since adopt changes the packages that it imports.
		current := load(os.Args[2], released.Path())[0]
		adopt(released, current)
		for _, change := range apidiff.Changes(released, current).Changes {
			if !change.Compatible {
				fmt.Printf("%s: %s\n", released.Path(), change.Message)
				broken++
			}
		}
	}
	if broken > 0 {
		log.Fatalf("incompatible changes: %d", broken)
	}
}

func load(folder, pattern string) (list []*types.Package) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes, Dir: folder}, pattern)
	if err != nil {
		log.Fatal(err)
	}
	if packages.PrintErrors(loaded) > 0 || len(loaded) == 0 {
		log.Fatalf("cannot load %s in %s", pattern, folder)
	}
	for _, p := range loaded {
		list = append(list, p.Types)
	}
	return list
}

// adopt makes current the home of each type that released defined, and that current only names.
func adopt(released, current *types.Package) {
	for _, name := range released.Scope().Names() {
		was, _ := released.Scope().Lookup(name).(*types.TypeName)
		is, _ := current.Scope().Lookup(name).(*types.TypeName)
		if was == nil || is == nil || was.IsAlias() || !is.IsAlias() {
			continue
		}
		if moved, ok := types.Unalias(is.Type()).(*types.Named); ok {
			*moved.Obj() = *types.NewTypeName(is.Pos(), current, name, moved)
		}
	}
}
