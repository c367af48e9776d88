package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tubular": main})
}

// TestScript runs testdata/script. There, $ZOO and $SMALL are the repository's
// testdata/zoo and testdata/small.
func TestScript(t *testing.T) {
	zoo, err := filepath.Abs("../../testdata/zoo")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ZOO", zoo)
			env.Setenv("SMALL", filepath.Join(zoo, "..", "small"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": cmdExits,
			"json":  cmdJSON,
		},
	})
}

// cmdExits is "exits CODE PROGRAM ARG...": exec, with the exit code checked.
func cmdExits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	if strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("the program panicked")
	}
}

// cmdJSON is "json PATH VALUE" or "json PATH LO HI", about the last standard
// output. A path reads rows.0.lower, and rows.len is the length of rows.
func cmdJSON(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) != 2 && len(args) != 3 {
		ts.Fatalf("usage: json PATH VALUE | json PATH LO HI")
	}
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		var ok bool
		if value, ok = member(value, key); !ok {
			ts.Fatalf("%s: no %q", args[0], key)
		}
	}
	text, err := json.Marshal(value)
	ts.Check(err)
	match := string(text) == args[1] || value == args[1]
	if len(args) == 3 {
		var lo, hi float64
		_, err := fmt.Sscan(args[1]+" "+args[2], &lo, &hi)
		ts.Check(err)
		x, isNumber := value.(float64)
		match = isNumber && lo <= x && x <= hi
	}
	if match == neg {
		ts.Fatalf("%s is %s", args[0], text)
	}
}

func member(value any, key string) (any, bool) {
	switch v := value.(type) {
	case map[string]any:
		m, ok := v[key]
		return m, ok
	case []any:
		if key == "len" {
			return float64(len(v)), true
		}
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(v) {
			return v[i], true
		}
	}
	return nil, false
}
