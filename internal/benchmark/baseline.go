//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// zoo has the project's own models, their data, and the baselines.
const zoo = "testdata/zoo"

func readBaselines() ([]baseline, error) {
	content, err := os.ReadFile(filepath.Join(zoo, "baselines.json"))
	if err != nil {
		return nil, err
	}
	var file struct{ Models []baseline }
	return file.Models, json.Unmarshal(content, &file)
}

// locate returns the path of the model, or "" if it is a public one and no folder of those is given.
func (b baseline) locate(public string) string {
	switch name, isPublic := strings.CutPrefix(b.Model, "public/"); {
	case !isPublic:
		return filepath.Join(zoo, b.Model)
	case public != "":
		return filepath.Join(public, name)
	}
	return ""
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
