package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testenv"
)

// TestImportsPointDown holds every package to the order of the table in
// docs/architecture.md.
func TestImportsPointDown(t *testing.T) {
	root := testenv.Root(t)
	page, err := os.ReadFile(filepath.Join(root, "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	const module = "github.com/tubular/tubular"
	var order []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([\\w./]+)` \\|").FindAllSubmatch(page, -1) {
		order = append(order, strings.TrimSuffix(module+"/"+string(row[1]), "/."))
	}
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = root
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		rank := slices.Index(order, fields[0])
		if rank < 0 {
			t.Errorf("%s is not in the table", fields[0])
		}
		for _, imported := range fields[1:] {
			if strings.HasPrefix(imported, module) && slices.Index(order, imported) < rank {
				t.Errorf("%s imports %s, which is above it", fields[0], imported)
			}
		}
	}
}
