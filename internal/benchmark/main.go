//go:build unix

// Benchmark prints, as Markdown, the tightness and CPU time of distances on the
// baseline models beside the figures of other tools. It fails if a lower end
// exceeds a known upper one. It also runs the competition's instances, and the
// tasks of robustness. Run it from the root of the checkout; see docs/benchmarks.md.
//
//	go run ./internal/benchmark -effort fast -models mnist
//	go run ./internal/benchmark -effort fast -crown FOLDER/crown.json
//	go run ./internal/benchmark -competition FOLDER -limit 30s -models acasxu -every 4
//	go run ./internal/benchmark -tasks FOLDER/tasks.json -effort full -limit 300s
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"syscall"
	"time"

	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/schedule"
)

type settings struct {
	public, effort, models, peer, profile string
	folder, tasks, crown                  string
	rows, every, threads                  int
	limit                                 time.Duration
	maxNorm, domain, each, check          bool
}

func main() {
	var s settings
	flag.StringVar(&s.public, "public", "", "also run the public MNIST networks in this `folder`")
	flag.StringVar(&s.effort, "effort", "normal", "fast, normal or max; with -tasks also full")
	flag.StringVar(&s.models, "models", "", "run only the models, instances or tasks that match this `regexp`")
	flag.StringVar(&s.folder, "competition", "", "verify the instances in this `folder`, which has VNN-COMP's layout")
	flag.StringVar(&s.tasks, "tasks", "", "audit the tasks in this JSON `file`")
	flag.StringVar(&s.crown, "crown", "", "measure the convolutional models in this JSON `file`, and ResNet-20")
	flag.DurationVar(&s.limit, "limit", 0, "the `time` for each instance or task (default: an instance's own)")
	flag.IntVar(&s.every, "every", 1, "run every `n`-th instance of each benchmark")
	flag.IntVar(&s.threads, "threads", 0, "the threads for an instance or task (default: every core)")
	flag.StringVar(&s.peer, "peer", "", "run CROWN with this `python`, which must find auto_LiRPA, instead of quoting its stored figures")
	flag.StringVar(&s.profile, "cpuprofile", "", "write a profile to this `file`")
	flag.IntVar(&s.rows, "rows", 20, "how many rows of each model")
	flag.BoolVar(&s.maxNorm, "inf", false, "use the maximum norm")
	flag.BoolVar(&s.domain, "domain", false, "keep inside the model's pixel box")
	flag.BoolVar(&s.each, "each", false, "also print every row, to standard error")
	flag.BoolVar(&s.check, "check", false, "set the time to check each proof beside the time to find it")
	flag.Parse()
	if err := s.run(); err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func (s *settings) run() error {
	chosen, err := regexp.Compile(s.models)
	if err != nil {
		return err
	}
	if s.every < 1 {
		return errors.New("-every must be at least 1")
	}
	if s.profile != "" {
		out, err := os.Create(s.profile)
		if err == nil {
			err = pprof.StartCPUProfile(out)
		}
		if err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	switch {
	case s.folder != "":
		return s.competition(chosen)
	case s.tasks != "":
		return s.robustness(chosen)
	case s.crown != "":
		return s.convolutions(chosen)
	}
	return s.distances(chosen)
}

// distances runs the chosen baseline models on one core.
func (s *settings) distances(chosen *regexp.Regexp) error {
	runtime.GOMAXPROCS(1)
	baselines, err := readBaselines()
	if err != nil {
		return err
	}
	var lines []line
	if s.check {
		printCheckHeading()
	} else {
		printHeading()
	}
	for _, b := range baselines {
		if !chosen.MatchString(b.Model) && !chosen.MatchString(b.Data) || s.domain && b.Domain == "" || b.locate(s.public) == "" {
			continue
		}
		l, err := s.measure(b)
		if err != nil {
			return fmt.Errorf("%s: %w", b.Model, err)
		}
		if lines = append(lines, l); s.check {
			l.replays.print(b.Model, l.seconds)
		} else {
			l.print()
		}
	}
	if !s.check {
		printMeans(lines)
	}
	return nil
}

// boundedEffort returns the effort asked for, which must be one that needs no time limit.
func (s *settings) boundedEffort() (schedule.Effort, error) {
	effort, ok := map[string]schedule.Effort{"fast": schedule.Fast, "normal": schedule.Normal, "max": schedule.Max}[s.effort]
	if !ok {
		return 0, errors.New("the effort must be fast, normal or max")
	}
	return effort, nil
}

func (s *settings) measure(b baseline) (line, error) {
	effort, err := s.boundedEffort()
	if err != nil {
		return line{}, err
	}
	l := line{baseline: b.forRegion(s.maxNorm, s.domain)}
	start := cpuSeconds()
	model, err := onnx.Load(b.locate(s.public))
	if err != nil {
		return l, err
	}
	options := schedule.Options{Effort: effort}
	if s.maxNorm {
		options.Norm = question.LInf
	}
	box := ""
	if s.domain {
		box = b.Domain
		if options.Lo, options.Hi, err = b.box(model.Net.Inputs); err != nil {
			return l, err
		}
	}
	solver := schedule.New(model.Net, options).NewSolver()
	l.setUp = cpuSeconds() - start

	rows, err := readRows(filepath.Join(zoo, b.Data), model)
	if err != nil {
		return l, err
	}
	// Some tables are built on first use. The peer is timed after its first passes too.
	start = cpuSeconds()
	if _, err := solver.Solve(context.Background(), rows[len(rows)-1], nil); err != nil {
		return l, err
	}
	l.setUp += cpuSeconds() - start
	runtime.GC()
	for i, x := range rows[:min(s.rows, len(b.Class))] {
		start = cpuSeconds()
		r, err := solver.Solve(context.Background(), x, l.replays.log(s.check))
		l.results, l.seconds = append(l.results, r), append(l.seconds, cpuSeconds()-start)
		if err == nil && s.check {
			err = l.replays.add(solver.Problem.Problem, x, r)
		}
		if err != nil {
			return l, err
		}
		if r.Class != b.Class[i] || r.Lower > r.Upper || l.Upper != nil && r.Lower > l.Upper[i] {
			return l, fmt.Errorf("row %d is unsound: class %d, from %v to %v", i, r.Class, r.Lower, r.Upper)
		}
		if s.each {
			l.printRow(i)
		}
	}
	if s.peer != "" && l.Crown != nil {
		err = s.timePeer(&l.baseline, b.locate(s.public), rows[:len(l.results)], regionFlags(s.maxNorm, box)...)
	}
	return l, err
}

func (l *line) printRow(i int) {
	r := l.results[i]
	fmt.Fprintf(os.Stderr, "%2d %-8s %.7g %.7g %.1f ms\n", i, r.Status, r.Lower, r.Upper, 1000*l.seconds[i])
}

func readRows(path string, model *onnx.Model) ([][]float64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	t, err := table.Read(file, table.Options{Shape: []int{model.Net.Inputs}})
	if err != nil {
		return nil, err
	}
	return t.All()
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err)
	}
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
