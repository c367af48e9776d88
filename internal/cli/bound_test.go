package cli

import (
	"bytes"
	"encoding/json"
	"math"
	"math/big"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testenv"
)

type referenceCase struct {
	ID     string
	Inputs map[string]json.RawMessage
	Kind   string
	Value  any
}

type boundAnswer struct {
	Value any
	Log10 *float64
}

func TestReferenceValues(t *testing.T) {
	text, err := os.ReadFile(testenv.Data(t, "reference.json"))
	if err != nil {
		t.Fatal(err)
	}
	var reference struct{ Cases []referenceCase }
	if err := json.Unmarshal(text, &reference); err != nil || len(reference.Cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, c := range reference.Cases {
		args := []string{"bound", c.ID, "--json"}
		for name, value := range c.Inputs {
			args = append(args, name+"="+string(value))
		}
		var stdout, stderr bytes.Buffer
		var got boundAnswer
		if code := Main(args, nil, &stdout, &stderr); code != 0 || json.Unmarshal(stdout.Bytes(), &got) != nil {
			t.Errorf("%.200s: exit %d: %s", strings.Join(args, " "), code, &stderr)
		} else if !c.matches(got) {
			t.Errorf("%.200s = %v, want %s %v", strings.Join(args, " "), got.Value, c.Kind, c.Value)
		}
	}
}

func (c referenceCase) matches(got boundAnswer) bool {
	want, _ := c.Value.(string)
	value, _ := got.Value.(string)
	side := 1.0
	if c.ID == "break-even" {
		side = -1
	}
	switch {
	case c.Kind == "int" || c.Kind == "object" || want == "inf":
		return reflect.DeepEqual(got.Value, c.Value)
	case c.Kind == "log10": // the reference is itself rounded to 15 digits
		log, _ := strconv.ParseFloat(want, 64)
		excess := side * (*got.Log10 - log) / math.Abs(log)
		return -5e-15 <= excess && excess <= 1e-12
	}
	exact, _ := new(big.Rat).SetString(want)
	ours, ok := new(big.Rat).SetString(value)
	if !ok || exact.Sign() == 0 {
		return value == "0" && got.Log10 == nil
	}
	size, _ := exact.Float64()
	excess, _ := ours.Quo(ours.Sub(ours, exact), exact).Float64()
	return 0 <= side*excess && side*excess <= 1e-12 && math.Abs(*got.Log10-math.Log10(size)) < 1e-12
}
