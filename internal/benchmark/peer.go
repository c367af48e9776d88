//go:build unix

package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

//go:embed crown.py
var crownScript string

// timePeer runs CROWN on some rows, and puts its radii and its time in place of the stored ones.
func (s *settings) timePeer(b *baseline, model string, rows [][]float64, flags ...string) error {
	input, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	peer := exec.Command(s.peer, slices.Concat([]string{"-B", "-c", crownScript, model}, flags)...)
	var complaints bytes.Buffer
	peer.Stdin, peer.Stderr = bytes.NewReader(input), &complaints
	out, err := peer.Output()
	if err != nil {
		return fmt.Errorf("running the peer: %w\n%s", err, &complaints)
	}
	var timed struct {
		Lower   []float64
		Seconds float64 `json:"cpu_s_per_row"`
	}
	err = json.Unmarshal(out, &timed)
	b.Crown, b.CrownSeconds = timed.Lower, timed.Seconds
	return err
}

// regionFlags tells the peer of the maximum norm, and of a box LO:HI if there is one.
func regionFlags(maxNorm bool, box string) []string {
	switch {
	case !maxNorm:
		return nil
	case box == "":
		return []string{"--norm", "inf"}
	}
	return append([]string{"--norm", "inf", "--box"}, strings.Split(box, ":")...)
}
