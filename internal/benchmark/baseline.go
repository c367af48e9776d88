//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

// A baseline holds what other tools reach on one model, row by row.
type baseline struct {
	Model, Data, Domain string
	Smooth              bool
	Class               []int
	Upper, Reference    []float64
	Crown               []float64
	CrownInf            []float64 `json:"crown_inf"`
	CrownInfDomain      []float64 `json:"crown_inf_domain"`
	CrownSeconds        float64   `json:"crown_cpu_s"`
}

func readBaselines(shared string) ([]baseline, error) {
	content, err := os.ReadFile(filepath.Join(shared, "baselines", "distances.json"))
	if err != nil {
		return nil, err
	}
	var file struct{ Models []baseline }
	return file.Models, json.Unmarshal(content, &file)
}

// forRegion keeps the figures that apply to a norm and a domain.
func (b baseline) forRegion(maxNorm, domain bool) baseline {
	switch {
	case maxNorm && domain:
		b.Crown = b.CrownInfDomain
	case maxNorm:
		b.Crown = b.CrownInf
	case !domain:
		return b
	}
	b.Upper, b.Reference, b.CrownSeconds = nil, nil, 0
	return b
}

func (b baseline) box(inputs int) (lo, hi []float64, err error) {
	var from, to float64
	_, err = fmt.Sscanf(b.Domain, "%g:%g", &from, &to)
	return slices.Repeat([]float64{from}, inputs), slices.Repeat([]float64{to}, inputs), err
}

// timePeer returns CROWN's CPU seconds a row on this machine.
func (s *settings) timePeer(b baseline) (float64, error) {
	args := []string{
		"-B", filepath.Join(s.shared, "baselines", "crown.py"),
		filepath.Join(s.shared, "zoo", b.Model), filepath.Join(s.shared, "zoo", b.Data), strconv.Itoa(len(b.Class)), "2",
	}
	if s.maxNorm {
		args[len(args)-1] = "inf"
		if s.domain {
			args = append(args, b.Domain)
		}
	}
	return peerSeconds(exec.Command(s.peer, args...))
}

func peerSeconds(peer *exec.Cmd) (float64, error) {
	out, err := peer.Output()
	if err != nil {
		return 0, fmt.Errorf("running the peer: %w", err)
	}
	var timed struct {
		Seconds float64 `json:"cpu_s_per_row"`
	}
	err = json.Unmarshal(out, &timed)
	return timed.Seconds, err
}
