package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestNumberLists(t *testing.T) {
	file := filepath.Join(t.TempDir(), "list")
	if err := os.WriteFile(file, []byte("\ufeff0.5,\r\n\r\n-2 1/4\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"0.5,-2,1/4", "[.5, −2, 0.25]", "5e-1 -2,1 / 4", "sep=;\n0,5;-2;0,25", `"0.5", "-2","0,25"`, "0.5\t-2\t.25", "@" + file} {
		if got, err := parseNumbers(text); err != nil || !slices.Equal(got, []float64{0.5, -2, 0.25}) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "1,,2", "0,05", "0,5\n2\n", "1,250;2", "1/0", "nan", "inf", "1e999", "x", "[]", "@" + file + "x"} {
		if got, err := parseNumbers(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestShardFromTheScheduler(t *testing.T) {
	for _, c := range []struct{ flag, slurm, want string }{
		{"2/3", "", "2/3"}, {"3/3", "", ""}, {"0/0", "", ""}, {"auto", "", ""},
		{"auto", "2 0 3 4", "2/4"}, {"auto", "2 1 4 4", "1/4"},
		{"auto", "2 2 2 1", ""}, {"auto", "2 0 4 3", ""}, {"auto/8", "2 2 2 1", "2/8"},
	} {
		values := strings.Split(c.slurm+"   ", " ")
		for i, name := range []string{"ID", "MIN", "MAX", "COUNT"} {
			t.Setenv("SLURM_ARRAY_TASK_"+name, values[i])
		}
		t.Setenv("JOB_COMPLETION_INDEX", "")
		var f shardFlag
		if err := f.Set(c.flag); f.String() != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%+v: shard %q, error %v", c, f.String(), err)
		}
	}
}

func TestTextNeverBecomesAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", " @SUM(A1)": "' @SUM(A1)", "+x": "'+x", "-1+2": "'-1+2", "\t=1": "'\t=1", "-1": "-1", "a=b": "a=b", "": "",
	} {
		if got := textCell(text); got != want {
			t.Errorf("textCell(%q) = %q", text, got)
		}
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	for _, failure := range []error{nil, errors.New("disk full")} {
		err := writeFile(path, func(w io.Writer) error {
			_, err := io.WriteString(w, map[bool]string{true: "whole", false: "ha"}[failure == nil])
			return errors.Join(err, failure)
		})
		content, _ := os.ReadFile(path)
		files, _ := os.ReadDir(dir)
		if !errors.Is(err, failure) || string(content) != "whole" || len(files) != 1 {
			t.Errorf("error %v, content %q, files %v", err, content, files)
		}
	}
}

func TestRewrittenFileKeepsItsMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(path)
	err := writeFile(path, func(io.Writer) error { return nil })
	if after, _ := os.Stat(path); err != nil || after.Mode() != before.Mode() {
		t.Errorf("error %v, or the mode is no longer %v", err, before.Mode())
	}
}

func TestNamesCannotDriveTheTerminal(t *testing.T) {
	var p page
	p.table(nil, [][]string{{"a\x1b[2Jb\nc"}})
	if got := p.lines[0]; strings.ContainsAny(got, "\x1b\n") {
		t.Errorf("the page holds %q", got)
	}
}
