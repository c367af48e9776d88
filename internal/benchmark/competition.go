//go:build unix

package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tubular/tubular"
)

// An instance is one line of a benchmark's instances.csv, with what was published about it.
type instance struct {
	model, property string
	timeout         time.Duration
	ruling          tubular.Answer
	// solvedBy says, for each peer, whether it gave the ruling in time.
	solvedBy []bool
}

// A benchmark is a folder in the competition's layout. Its first peer is the one with a GPU.
type benchmark struct {
	folder    string
	instances []instance
	peers     []string
}

// A score sums up a benchmark's instances.
type score struct {
	name, cpuPeer                  string
	instances, sat, unsat, refused int
	wrong, gpuSolved, cpuSolved    int
	seconds                        []float64 // of the solved ones, by the clock
}

// competition runs every chosen benchmark in the folder, or the folder itself if it is one.
func (s *settings) competition(chosen *regexp.Regexp) error {
	lists, _ := filepath.Glob(filepath.Join(s.folder, "instances.csv"))
	if lists == nil {
		lists, _ = filepath.Glob(filepath.Join(s.folder, "*", "instances.csv"))
	}
	if lists == nil {
		return fmt.Errorf("neither %s nor any folder in it has an instances.csv", s.folder)
	}
	var scores []score
	for _, list := range lists {
		b, err := readBenchmark(filepath.Dir(list))
		if err != nil {
			return err
		}
		if score := s.score(b, chosen); score.instances > 0 {
			scores = append(scores, score)
		}
	}
	if wrong := printScores(scores).wrong; wrong > 0 {
		return fmt.Errorf("%d answers contradict a published ruling", wrong)
	}
	return nil
}

func readCSV(path string) ([][]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	records, err := csv.NewReader(f).ReadAll()
	if err != nil || len(records) == 0 || len(records[0]) < 3 {
		return nil, errors.Join(fmt.Errorf("%s is not a table of at least three columns", path), err)
	}
	return records, nil
}

func readBenchmark(folder string) (benchmark, error) {
	b := benchmark{folder: folder}
	records, err := readCSV(filepath.Join(folder, "instances.csv"))
	if err != nil {
		return b, err
	}
	for _, record := range records {
		seconds, err := strconv.ParseFloat(strings.TrimSpace(record[2]), 64)
		if err != nil {
			return b, fmt.Errorf("%s: a time-out in instances.csv: %w", folder, err)
		}
		b.instances = append(b.instances, instance{model: record[0], property: record[1], timeout: time.Duration(seconds * float64(time.Second))})
	}
	return b, b.readPublished()
}

// readPublished reads the columns onnx, vnnlib, verdict, one of seconds for each peer, and ruling.
func (b *benchmark) readPublished() error {
	records, err := readCSV(filepath.Join(b.folder, "published.csv"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	last := len(records[0]) - 1
	b.peers = records[0][min(3, last):last]
	for i := range b.instances {
		in := &b.instances[i]
		if at := slices.IndexFunc(records, func(r []string) bool { return r[0] == in.model && r[1] == in.property }); at >= 0 {
			in.ruling = tubular.Answer(records[at][last])
			for peer := range b.peers {
				in.solvedBy = append(in.solvedBy, records[at][3+peer] != "")
			}
		}
	}
	return nil
}

// score runs the chosen instances, and prints a line for each to standard error.
func (s *settings) score(b benchmark, chosen *regexp.Regexp) score {
	total, solved := score{name: filepath.Base(b.folder)}, make([]int, len(b.peers))
	for i, in := range b.instances {
		name := fmt.Sprintf("%s/%d %s %s", total.name, i, filepath.Base(in.model), filepath.Base(in.property))
		if i%s.every != 0 || !chosen.MatchString(name) {
			continue
		}
		began, cpu := time.Now(), cpuSeconds()
		answer, err := s.verify(b.folder, in)
		seconds := time.Since(began).Seconds()
		remark := total.add(answer, in.ruling, seconds, err)
		fmt.Fprintf(os.Stderr, "%-7s %6.2f s %6.2f cpu  published %-7s  %s%s\n", answer, seconds, cpuSeconds()-cpu, in.ruling, name, remark)
		for peer, did := range in.solvedBy {
			if did {
				solved[peer]++
			}
		}
		runtime.GC()
	}
	for peer, n := range solved {
		if peer == 0 {
			total.gpuSolved = n
		} else if n > total.cpuSolved {
			total.cpuPeer, total.cpuSolved = b.peers[peer], n
		}
	}
	return total
}

// verify counts loading against the time limit, as the competition does.
func (s *settings) verify(folder string, in instance) (tubular.Answer, error) {
	limit := in.timeout
	if s.limit > 0 {
		limit = s.limit
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	m, err := tubular.Load(orGzipped(filepath.Join(folder, in.model)), tubular.ModelOptions{Raw: true})
	if err != nil {
		return "error", err
	}
	property, err := tubular.LoadProperty(orGzipped(filepath.Join(folder, in.property)))
	if err != nil {
		return "error", err
	}
	r, err := tubular.Verify(ctx, m, property, tubular.VerifyOptions{Run: tubular.Run{Threads: s.threads}})
	if err != nil {
		return "error", err
	}
	if r.Answer == tubular.AnswerUnknown && !r.Partial {
		return r.Answer, errors.New(r.Reason)
	}
	return r.Answer, nil
}

func orGzipped(path string) string {
	if _, err := os.Stat(path); err != nil {
		return path + ".gz"
	}
	return path
}

// add counts an answer, and returns any remark for its line.
func (t *score) add(answer, ruling tubular.Answer, seconds float64, err error) (remark string) {
	t.instances++
	switch {
	case err != nil:
		if answer != tubular.AnswerUnknown {
			t.refused++
		}
		return ": " + err.Error()
	case answer == tubular.AnswerUnknown:
		return ""
	case answer != ruling && (ruling == tubular.AnswerSat || ruling == tubular.AnswerUnsat):
		t.wrong++
		return "  CONTRADICTS THE RULING"
	case answer == tubular.AnswerSat:
		t.sat++
	default:
		t.unsat++
	}
	t.seconds = append(t.seconds, seconds)
	return ""
}

func printScores(scores []score) score {
	fmt.Println("| benchmark | instances | solved | unsat | sat | refused | wrong | median s | α,β-CROWN | best CPU tool |")
	fmt.Println("|---" + strings.Repeat("|--:", 9) + "|")
	all := score{name: "all"}
	for _, t := range scores {
		t.print()
		all.instances, all.sat, all.unsat, all.refused = all.instances+t.instances, all.sat+t.sat, all.unsat+t.unsat, all.refused+t.refused
		all.wrong, all.gpuSolved, all.cpuSolved = all.wrong+t.wrong, all.gpuSolved+t.gpuSolved, all.cpuSolved+t.cpuSolved
		all.seconds = append(all.seconds, t.seconds...)
	}
	all.print()
	return all
}

func (t *score) print() {
	middle, peer := "–", ""
	if len(t.seconds) > 0 {
		middle = fmt.Sprintf("%.2f", median(t.seconds))
	}
	if t.cpuPeer != "" {
		peer = " (" + t.cpuPeer + ")"
	}
	fmt.Printf("| %s | %d | %d | %d | %d | %d | %d | %s | %d | %d%s |\n",
		t.name, t.instances, t.sat+t.unsat, t.unsat, t.sat, t.refused, t.wrong, middle, t.gpuSolved, t.cpuSolved, peer)
}
