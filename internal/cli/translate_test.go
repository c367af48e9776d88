package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testenv"
)

func TestWithFlags(t *testing.T) {
	got := withFlags("`MaxCells` 3: add `ScaleBy: std`, `ID` or `T`, but not `x`")
	if want := "--max-cells 3: add --scale std, --id or --t, but not `x`"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// libraryStrings visits each string in the source of the library.
func libraryStrings(t *testing.T, visit func(place token.Position, text string)) {
	t.Helper()
	files, outside := token.NewFileSet(), []string{"cmd", "cli", "view", "benchmark", "asmgen", "testdata", ".ci", ".git"}
	err := filepath.WalkDir(testenv.Root(t), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains(outside, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if s, ok := node.(*ast.BasicLit); ok && s.Kind == token.STRING {
				visit(files.Position(s.Pos()), s.Value[1:len(s.Value)-1])
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestLibraryNamesNoFlag(t *testing.T) {
	flag := regexp.MustCompile(`(?:^|[\s(])--[a-z]`)
	libraryStrings(t, func(place token.Position, text string) {
		if flag.MatchString(text) {
			t.Errorf("%v: %q names a flag; name its option, as package message describes", place, text)
		}
	})
}
