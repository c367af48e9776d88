package main

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/tubular/tubular"
)

func TestInterruptWritesThePartialResult(t *testing.T) {
	const rows = 10000
	cmd := newSite(t).command("tubular", "distance", "model.onnx", "-", "--json", "--threads", "1")
	var out bytes.Buffer
	cmd.Stdout = &out
	in, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	// This is more than a pipe holds, so once it is written the program is under way.
	_, _ = io.WriteString(in, strings.Repeat("5.8,2.7,5.1,1.9\n", rows))
	_ = cmd.Process.Signal(os.Interrupt)
	_ = in.Close()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Fatalf("the program ended with %v", err)
	}
	result, err := tubular.ReadResult(&out)
	if err != nil {
		t.Fatal(err)
	}
	if r := result.(*tubular.DistanceResult); !r.Partial || len(r.Rows) != rows || r.Rows[rows-1].Status != tubular.StatusNotRun {
		t.Errorf("partial is %v, with %d rows", r.Partial, len(r.Rows))
	}
}

func TestInterruptEndsAWaitForInput(t *testing.T) {
	t.Parallel()
	cmd := newSite(t).command("tubular", "distance", "model.onnx", "-")
	in, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(in, strings.Repeat("5.8,2.7,5.1,1.9\n", 10000))
	_ = cmd.Process.Signal(os.Interrupt)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Fatalf("the program ended with %v", err)
	}
}
