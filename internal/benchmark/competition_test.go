//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/tubular/tubular/internal/testenv"
)

func TestScoreCountsContradictionsAndPeers(t *testing.T) {
	const model = "data/zoo/trained/iris-tanh-8.onnx,"
	const short, wide = model + "data/properties/short-petals.vnnlib,", model + "data/properties/wide-petals.vnnlib,"
	folder := t.TempDir()
	for name, text := range map[string]string{
		"instances.csv": short + "60\n" + wide + "60.0\n" + model + "missing.vnnlib,60\n",
		"published.csv": "onnx,vnnlib,verdict,gpu,slow,quick,ruling\n" + wide + "unsat,7,,1,unsat\n" + short + "unsat,7,9,1,unsat\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(testenv.Data(t, ""), filepath.Join(folder, "data")); err != nil {
		t.Fatal(err)
	}
	b, err := readBenchmark(folder)
	if err != nil {
		t.Fatal(err)
	}
	got := (&settings{every: 1}).score(b, regexp.MustCompile(""))
	if got.instances != 3 || got.unsat != 1 || got.sat != 0 || got.wrong != 1 || got.refused != 1 || got.gpuSolved != 2 || got.cpuPeer != "quick" {
		t.Errorf("got %+v", got)
	}
}

func TestOpenRowsContradictNothing(t *testing.T) {
	if agreed, crossed := contradiction("pa?", "?ap", ""), contradiction("pap", "pa?", "?pp"); agreed != -1 || crossed != 1 {
		t.Errorf("got the rows %d and %d", agreed, crossed)
	}
}
