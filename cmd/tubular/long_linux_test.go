package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/testmodel"
)

// BenchmarkMillionRows audits noisy copies of the iris rows at the effort fast,
// and gives the program's processor time and its peak memory.
func BenchmarkMillionRows(b *testing.B) {
	const rows, noise = 1_000_000, 0.1
	m, iris := testmodel.Zoo(b, "iris-tanh-8", "iris")
	rng, path := rand.New(rand.NewPCG(1, 2)), filepath.Join(b.TempDir(), "rows.csv")
	text := []byte(strings.Join(iris.Columns, ",") + ",label\n")
	for i := range rows {
		k := i % len(iris.Rows)
		for _, x := range iris.Rows[k] {
			text = fmt.Appendf(text, "%.3f,", x+noise*rng.NormFloat64())
		}
		text = fmt.Appendln(text, m.ClassNames()[iris.Truth[k]])
	}
	if err := os.WriteFile(path, text, 0o600); err != nil {
		b.Fatal(err)
	}
	for _, flag := range []string{"--json=false", "--json"} {
		b.Run(flag, func(b *testing.B) {
			for b.Loop() {
				cmd := exec.CommandContext(b.Context(), "tubular", "audit", testenv.Data(b, "zoo/trained/iris-tanh-8.onnx"), path, "--effort", "fast", flag)
				cmd.Stdout = io.Discard
				if err := cmd.Run(); err != nil {
					b.Fatal(err)
				}
				b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
				b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1000, "MB")
			}
		})
	}
}
