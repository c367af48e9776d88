package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

func TestTimeLimitEndsAWaitForInput(t *testing.T) {
	t.Parallel()
	cmd := newSite(t).command("tubular", "audit", "model.onnx", "-", "--time-limit", "1ms")
	cmd.Stderr = nil
	if _, err := cmd.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "stopped while loading") {
		t.Fatalf("the program ended with %v and %s", cmd.ProcessState, out)
	}
}

func TestKilledRunResumes(t *testing.T) {
	const rows = 3000
	site, journal := newSite(t), filepath.Join(t.TempDir(), "rows")
	command := func(flags ...string) *exec.Cmd {
		cmd := site.command(append([]string{"tubular", "distance", "model.onnx", "-", "--csv", "--effort", "fast"}, flags...)...)
		cmd.Stdin = strings.NewReader(strings.Repeat("5.8,2.7,5.1,1.9\n5,3,1.5,0.2\n", rows/2))
		return cmd
	}
	lines := func() int {
		text, _ := os.ReadFile(journal)
		return bytes.Count(text, []byte("\n"))
	}
	killed := command("--resume", journal, "--threads", "1")
	if err := killed.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); lines() < 10 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	_ = killed.Process.Kill()
	_ = killed.Wait()
	got, errResumed := command("--resume", journal).Output()
	want, errWhole := command().Output()
	if err := errors.Join(errResumed, errWhole); err != nil || !bytes.Equal(got, want) || lines() != rows+1 {
		t.Errorf("the resumed run differs: its file has %d lines, and the error is %v", lines(), err)
	}
}
