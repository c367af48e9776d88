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

// eachPage calls test for the README and every page under docs.
func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	root := testenv.Root(t)
	pages := []string{filepath.Join(root, "README.md")}
	for _, pattern := range []string{"docs/*.md", "docs/*/*.md"} {
		found, err := filepath.Glob(filepath.Join(root, pattern))
		if err != nil || len(found) == 0 {
			t.Fatalf("no pages match %s: %v", pattern, err)
		}
		pages = append(pages, found...)
	}
	for _, path := range pages {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(strings.TrimPrefix(path, root+string(filepath.Separator)), func(t *testing.T) { test(t, path, string(text)) })
	}
}

// TestDocsCommands runs every console block. A page's commands share a folder
// that holds testdata. A line of three dots stands for any lines of output,
// and three dots within a line for any part of it.
func TestDocsCommands(t *testing.T) {
	shell := testenv.Program(t, "sh")
	blocks, prompt := regexp.MustCompile("(?ms)^```console\n(.*?)^```"), regexp.MustCompile(`(?m)^\$ `)
	eachPage(t, func(t *testing.T, _, text string) {
		t.Parallel()
		dir := t.TempDir()
		if err := os.Symlink(testenv.Data(t, ""), filepath.Join(dir, "testdata")); err != nil {
			t.Fatal(err)
		}
		for _, block := range blocks.FindAllStringSubmatch(text, -1) {
			for _, example := range prompt.Split(block[1], -1)[1:] {
				line, shown, _ := strings.Cut(example, "\n")
				cmd := exec.CommandContext(t.Context(), shell, "-c", line)
				cmd.Dir = dir
				out, err := cmd.CombinedOutput()
				// A page may show a failure, but must then show how it ends.
				silentFailure := err != nil && (shown == "" || strings.HasSuffix(shown, "...\n"))
				if silentFailure || !outputPattern(shown).Match(out) {
					t.Errorf("$ %s\n%s(%v)\nbut the page shows:\n%s", line, out, err, shown)
				}
			}
		}
	})
}

func outputPattern(shown string) *regexp.Regexp {
	pattern := `\A`
	for line := range strings.Lines(shown) {
		if line = strings.TrimRight(line, " \n"); strings.TrimSpace(line) == "..." {
			pattern += `(?:.*\n)*?`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`) + ` *\n`
		}
	}
	return regexp.MustCompile(pattern + `\z`)
}

// TestDocsGo holds every go block to be an excerpt of an example that is run.
func TestDocsGo(t *testing.T) {
	examples, err := os.ReadFile(filepath.Join(testenv.Root(t), "example_test.go"))
	if err != nil {
		t.Fatal(err)
	}
	blocks, indent := regexp.MustCompile("(?ms)^```go\n(.*?)^```"), regexp.MustCompile(`(?m)^\t+`)
	eachPage(t, func(t *testing.T, _, text string) {
		for _, block := range blocks.FindAllStringSubmatch(text, -1) {
			excerpt := outputPattern("...\n" + indent.ReplaceAllString(block[1], "") + "...\n")
			if !excerpt.Match(indent.ReplaceAll(examples, nil)) {
				t.Errorf("example_test.go does not have:\n%s", block[1])
			}
		}
	})
}

func TestDocsLinks(t *testing.T) {
	links := regexp.MustCompile(`\]\(([\w./-]+\.\w+)?(?:#([\w-]+))?\)`)
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range links.FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			page, err := os.ReadFile(target)
			if err != nil {
				t.Errorf("broken link: %v", err)
			} else if link[2] != "" && !slices.Contains(anchors(string(page)), link[2]) {
				t.Errorf("broken link: %s has no heading #%s", target, link[2])
			}
		}
	})
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
