package bound

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/internal/theorem"
	"github.com/tubular/tubular/pfaffian"
)

// Input is one input of a statement.
type Input struct {
	Name     string `json:"name"`
	Meaning  string `json:"meaning"`
	Range    string `json:"range"` // the values it takes, in words
	Optional bool   `json:"optional"`

	parse func(text string) (argument, error)
	step  int // of a sweep over whole numbers; 0 for reals, and −1 if there can be none
}

func (in Input) optional() Input {
	in.Optional = true
	return in
}

// Limits that keep every formula quick and every exponent in range.
const (
	maxDimension = 200_000 // also the length of a list
	maxCount     = 1_000_000_000
	maxDigits    = 10_000 // in a number, and in its power of ten
)

// An argument is a parsed input; its Input determines which field is set.
type argument struct {
	numbers []*big.Rat
	flag    bool
	chain   pfaffian.Chain
	layers  [][]units
	matrix  theorem.Matrix
}

type units struct {
	chain pfaffian.Chain
	count int
}

type arguments map[string]argument

func (a arguments) has(name string) bool {
	_, ok := a[name]
	return ok
}

func (a arguments) int(name string) int { return a.ints(name)[0] }

func (a arguments) intOr(name string, fallback int) int {
	if !a.has(name) {
		return fallback
	}
	return a.int(name)
}

func (a arguments) ints(name string) []int {
	list := make([]int, len(a[name].numbers))
	for i, r := range a[name].numbers {
		list[i] = int(r.Num().Int64())
	}
	return list
}

func (a arguments) number(name string) magnitude.Number { return magnitude.Rat(a[name].numbers[0]) }

func (a arguments) list(name string) []magnitude.Number {
	list := make([]magnitude.Number, len(a[name].numbers))
	for i, r := range a[name].numbers {
		list[i] = magnitude.Rat(r)
	}
	return list
}

func (a arguments) triple(name string) pfaffian.Format {
	f := a.ints(name)
	return pfaffian.Format{Alpha: f[0], Beta: f[1], S: f[2]}
}

// atMost checks an input against a limit that other inputs set.
func atMost(name string, value int, limitName string, limit int) error {
	if value > limit {
		return fmt.Errorf("%s is %d, but may be at most %s = %d", name, value, limitName, limit)
	}
	return nil
}

var decimalPattern = regexp.MustCompile(`^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE]([-+]?\d+))?$`)

// parseRat reads a decimal, or a fraction of two, exactly.
func parseRat(text string) (*big.Rat, error) {
	top, bottom, isFraction := strings.Cut(text, "/")
	r, err := parseDecimal(top)
	if err != nil || !isFraction {
		return r, err
	}
	divisor, err := parseDecimal(bottom)
	if err != nil {
		return nil, err
	}
	if divisor.Sign() == 0 {
		return nil, errors.New("division by zero")
	}
	return r.Quo(r, divisor), nil
}

func parseDecimal(text string) (*big.Rat, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "−", "-"))
	match := decimalPattern.FindStringSubmatch(text)
	if match == nil {
		return nil, errors.New("expected a number, such as 3, 1e-9 or 2/255")
	}
	power, _ := strconv.Atoi(match[1]) // 0 if absent, and the largest int if too long
	r, ok := new(big.Rat), len(text) <= maxDigits && -maxDigits <= power && power <= maxDigits
	if ok {
		_, ok = r.SetString(text)
	}
	if !ok {
		return nil, fmt.Errorf("a number may have at most %d digits, and a power of ten up to that size", maxDigits)
	}
	return r, nil
}

func scalar(name, meaning, values string, step int, valid func(*big.Rat) bool) Input {
	return Input{Name: name, Meaning: meaning, Range: values, step: step, parse: func(text string) (argument, error) {
		r, err := parseRat(text)
		if err == nil && !valid(r) {
			err = errors.New("expected " + values)
		}
		return argument{numbers: []*big.Rat{r}}, err
	}}
}

func within(r *big.Rat, lo, hi int) bool {
	return r.IsInt() && r.Num().IsInt64() && int64(lo) <= r.Num().Int64() && r.Num().Int64() <= int64(hi)
}

func whole(name, meaning string, lo, hi int) Input {
	return scalar(name, meaning, fmt.Sprintf("a whole number from %d to %d", lo, hi), 1, func(r *big.Rat) bool { return within(r, lo, hi) })
}

func natural(name, meaning string) Input {
	return scalar(name, meaning, "a whole number ≥ 0", 1, func(r *big.Rat) bool { return r.IsInt() && r.Sign() >= 0 })
}

func nonNegative(name, meaning string) Input {
	return scalar(name, meaning, "a number ≥ 0", 0, func(r *big.Rat) bool { return r.Sign() >= 0 })
}

func positive(name, meaning string) Input {
	return scalar(name, meaning, "a number > 0", 0, func(r *big.Rat) bool { return r.Sign() > 0 })
}

// items splits "[a, b]", "(a, b)" or "a,b". Spaces and line ends separate too.
func items(text string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Trim(text, "[]()"), ",", " "))
}

// listOf turns an input into a list of such values.
func listOf(item Input) Input {
	in := Input{Name: item.Name, Meaning: item.Meaning, Range: "a list, each " + item.Range, step: -1}
	in.parse = func(text string) (argument, error) {
		words := items(text)
		if len(words) == 0 || len(words) > maxDimension {
			return argument{}, fmt.Errorf("expected a list of 1 to %d numbers, such as [1,3]", maxDimension)
		}
		var list argument
		for i, word := range words {
			a, err := item.parse(word)
			if err != nil {
				return a, fmt.Errorf("item %d: %w", i+1, err)
			}
			list.numbers = append(list.numbers, a.numbers...)
		}
		return list, nil
	}
	return in
}

func formatInput(name, meaning string) Input {
	const values = "a format [alpha,beta,s] with alpha ≥ 1"
	list := listOf(whole(name, meaning, 0, maxCount))
	return Input{Name: name, Meaning: meaning, Range: values, step: -1, parse: func(text string) (argument, error) {
		a, err := list.parse(text)
		if err == nil && (len(a.numbers) != 3 || a.numbers[0].Sign() == 0) {
			err = errors.New("expected " + values)
		}
		return a, err
	}}
}

// flag is an optional input that is false unless given.
func flag(name, meaning string) Input {
	return Input{Name: name, Meaning: meaning, Range: "true or false", Optional: true, step: -1, parse: func(text string) (argument, error) {
		value, err := strconv.ParseBool(text)
		if err != nil {
			err = errors.New("expected true or false")
		}
		return argument{flag: value}, err
	}}
}

func chainOf(name string) (pfaffian.Chain, error) {
	f, ok := activation.ByName(strings.ToLower(name))
	if !ok {
		return pfaffian.Chain{}, fmt.Errorf("unknown activation %.40q%s", name, suggestion(name, activation.Names()))
	}
	chain, ok := f.Chain()
	if !ok {
		return chain, fmt.Errorf("%s is not analytic, so it has no Pfaffian format", name)
	}
	return chain, nil
}

func parseActivation(text string) (argument, error) {
	chain, err := chainOf(strings.Trim(text, `"`))
	return argument{chain: chain}, err
}

// layerPattern finds names, with or without the quotes that a shell may have removed.
var layerPattern = regexp.MustCompile(`["']?([A-Za-z_]\w*)["']?\s*:`)

func parseLayers(text string) (argument, error) {
	var layers []map[string]int
	if json.Unmarshal([]byte(layerPattern.ReplaceAllString(text, `"$1":`)), &layers) != nil || len(layers) > maxLayers {
		return argument{}, fmt.Errorf(`expected a list of up to %d layers, such as [{"sigmoid":3},{"tanh":2,"gelu":1}]`, maxLayers)
	}
	var a argument
	total, names := 0, 0
	for i, counts := range layers {
		var layer []units
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			chain, err := chainOf(name)
			if err != nil {
				return a, fmt.Errorf("layer %d: %w", i+1, err)
			}
			count := counts[name]
			if total += min(count, maxCount) * len(chain.Links); count < 1 || count > maxCount || total > maxCount {
				return a, fmt.Errorf("layer %d: counts must be positive, and the chain at most %d long", i+1, maxCount)
			}
			layer = append(layer, units{chain, count})
		}
		if layer == nil {
			return a, fmt.Errorf("layer %d is empty", i+1)
		}
		a.layers, names = append(a.layers, layer), names+len(layer)
	}
	if names != strings.Count(text, ":") {
		return a, errors.New("a layer names one activation twice")
	}
	return a, nil
}

const maxLayers = 10_000
