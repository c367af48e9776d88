//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tubular/tubular"
)

// A task is one audit of the first rows at one radius. Release and Peer have a letter
// for each row: p if it is proved, a if attacked or misclassified, and ? if open.
type task struct {
	Name, Model, Data, Labels string
	Norm                      tubular.Norm
	Eps                       float64
	Domain                    string
	Release, Peer             string
}

// robustness runs the chosen tasks of a tasks.json, and prints their table.
func (s *settings) robustness(chosen *regexp.Regexp) error {
	text, err := os.ReadFile(s.tasks)
	if err != nil {
		return err
	}
	var tasks []task
	if err := json.Unmarshal(text, &tasks); err != nil {
		return fmt.Errorf("%s: %w", s.tasks, err)
	}
	fmt.Println("| task | proved | attacked | open | proved by the first release | by α,β-CROWN | seconds | CPU seconds |")
	fmt.Println("|---" + strings.Repeat("|--:", 7) + "|")
	var all task
	var letters string
	began, cpu := time.Now(), cpuSeconds()
	for _, t := range tasks {
		if !chosen.MatchString(t.Name) {
			continue
		}
		began, cpu := time.Now(), cpuSeconds()
		own, err := s.audit(t)
		if err != nil {
			return fmt.Errorf("%s: %w", t.Name, err)
		}
		fmt.Fprintf(os.Stderr, "%s %s\n", own, t.Name)
		t.print(own, began, cpu)
		if row := contradiction(own, t.Release, t.Peer); row >= 0 {
			return fmt.Errorf("%s: row %d contradicts a known proof or witness", t.Name, row)
		}
		all.Release, all.Peer, letters = all.Release+t.Release, all.Peer+t.Peer, letters+own
	}
	all.Name = "all"
	all.print(letters, began, cpu)
	return nil
}

// audit returns a letter for each of the task's rows.
func (s *settings) audit(t task) (string, error) {
	ctx, folder := context.Background(), filepath.Dir(s.tasks)
	if s.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.limit)
		defer cancel()
	}
	m, err := tubular.Load(filepath.Join(folder, t.Model), tubular.ModelOptions{})
	if err != nil {
		return "", err
	}
	data, err := tubular.LoadData(filepath.Join(folder, t.Data), m, tubular.DataOptions{Labels: filepath.Join(folder, t.Labels)})
	if err != nil {
		return "", err
	}
	o := tubular.AuditOptions{Eps: []float64{t.Eps}, Decide: true}
	o.Norm, o.Effort, o.Threads, o.Rows = t.Norm, tubular.Effort(s.effort), s.threads, tubular.RowRange{End: len(t.Release)}
	if t.Domain != "" {
		o.Domain = make(tubular.Box, 1)
		if _, err := fmt.Sscanf(t.Domain, "%g:%g", &o.Domain[0].Lo, &o.Domain[0].Hi); err != nil {
			return "", fmt.Errorf("the domain %q: %w", t.Domain, err)
		}
	}
	r, err := tubular.Audit(ctx, m, data, o)
	if err != nil {
		return "", err
	}
	letters := []byte(strings.Repeat("?", len(t.Release)))
	for _, row := range r.Rows {
		if row.Proved(t.Eps) {
			letters[row.Row] = 'p'
		} else if row.Attacked(t.Eps) {
			letters[row.Row] = 'a'
		}
	}
	return string(letters), nil
}

// contradiction returns the first row that is proved here and attacked elsewhere, or the reverse, or −1.
func contradiction(own string, others ...string) int {
	for _, other := range others {
		for row := range min(len(own), len(other)) {
			if own[row] != '?' && other[row] != '?' && own[row] != other[row] {
				return row
			}
		}
	}
	return -1
}

func (t task) print(own string, began time.Time, cpu float64) {
	peer := "–"
	if t.Peer != "" {
		peer = fmt.Sprint(strings.Count(t.Peer, "p"))
	}
	fmt.Printf("| %s | %d | %d | %d | %d | %s | %.0f | %.0f |\n", t.Name, strings.Count(own, "p"), strings.Count(own, "a"),
		strings.Count(own, "?"), strings.Count(t.Release, "p"), peer, time.Since(began).Seconds(), cpuSeconds()-cpu)
}
