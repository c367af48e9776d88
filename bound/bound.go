// Package bound computes every formula of the paper "Tubular Neighbourhoods of
// Pfaffian Sets and Applications to Neural Networks", and of our extensions to
// it, by id. docs/bounds.md lists the ids.
//
// Integers of up to a thousand digits are exact. Every other value is rounded
// to the safe side, which is upward for all but break-even.
package bound

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Kind says what a statement's value means.
type Kind string

// The kinds of statement.
const (
	Probability Kind = "probability" // an upper bound on one, vacuous from 1 up
	Count       Kind = "count"       // an upper bound on a number of points or components
	Format      Kind = "format"      // a Pfaffian format
	Quantity    Kind = "quantity"    // a constant or a construction, not a bound
	Conjecture  Kind = "conjecture"  // unproved, and never a bound
)

// Statement is one formula.
type Statement struct {
	ID         string       `json:"id"`
	Kind       Kind         `json:"kind"`
	Source     string       `json:"source"` // its number in the paper, or "ours" and its number in docs/extensions.md
	Summary    string       `json:"summary"`
	Formula    string       `json:"formula"`
	Note       string       `json:"note,omitempty"`
	Example    string       `json:"example"` // inputs, as typed on a command line
	Inputs     []Input      `json:"inputs"`
	Hypotheses []Hypothesis `json:"hypotheses,omitempty"`

	evaluate func(arguments) (outcome, error)
}

// Ours reports whether the statement is one of our unrefereed extensions.
func (s Statement) Ours() bool { return strings.HasPrefix(s.Source, "ours") }

var registry = slices.Concat(formatStatements, countStatements, tubeStatements, shallowStatements,
	tailStatements, extensionStatements, lipschitzStatements, conjectureStatements)

// Statements lists every statement: the paper's, then ours, then the conjectures.
func Statements() []Statement {
	all := make([]Statement, len(registry))
	for i, s := range registry {
		all[i] = s.clone()
	}
	return all
}

func (s Statement) clone() Statement {
	s.Inputs, s.Hypotheses = slices.Clone(s.Inputs), slices.Clone(s.Hypotheses)
	return s
}

// Lookup returns the statement with this id. Its error suggests a similar id.
func Lookup(id string) (Statement, error) {
	ids := make([]string, len(registry))
	for i, s := range registry {
		if strings.EqualFold(s.ID, id) {
			return s.clone(), nil
		}
		ids[i] = s.ID
	}
	return Statement{}, fmt.Errorf("unknown bound %.60q%s", id, suggestion(id, ids))
}

// Evaluate computes the statement with this id. Each input is written as on the
// command line: "2", "1e-9", "2/255", "tanh", "[1,3]" or `[{"sigmoid":3}]`.
// Decimals mean their exact value. Every hypothesis is marked as assumed.
func Evaluate(id string, inputs map[string]string) (Applied, error) {
	s, err := Lookup(id)
	if err != nil {
		return Applied{}, err
	}
	args, err := s.read(inputs)
	if err != nil {
		return Applied{}, fmt.Errorf("%s: %w", s.ID, err)
	}
	out, err := s.evaluate(args)
	if err != nil {
		return Applied{}, fmt.Errorf("%s: %w", s.ID, err)
	}
	return s.applied(out), nil
}

// input finds an input by its name in any letter case.
func (s Statement) input(name string) (Input, error) {
	var names []string
	for _, in := range s.Inputs {
		if strings.EqualFold(in.Name, name) {
			return in, nil
		}
		names = append(names, in.Name)
	}
	return Input{}, fmt.Errorf("unknown input %.40q (its inputs are %s)%s", name, strings.Join(names, ", "), suggestion(name, names))
}

func (s Statement) read(inputs map[string]string) (arguments, error) {
	args := arguments{}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		in, err := s.input(name)
		if err != nil {
			return nil, err
		}
		if args.has(in.Name) {
			return nil, fmt.Errorf("%s is given twice", in.Name)
		}
		if args[in.Name], err = in.parse(strings.TrimSpace(inputs[name])); err != nil {
			return nil, fmt.Errorf("%s=%s: %w", in.Name, excerpt(inputs[name]), err)
		}
	}
	var missing []string
	for _, in := range s.Inputs {
		if !in.Optional && !args.has(in.Name) {
			missing = append(missing, fmt.Sprintf("%s (%s)", in.Name, in.Meaning))
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("missing %s\nExample: %s %s", strings.Join(missing, ", "), s.ID, s.Example)
	}
	return args, nil
}

func excerpt(text string) string {
	if short := fmt.Sprintf("%.40s", text); short != text {
		return short + "…"
	}
	return text
}

// suggestion proposes the nearest of the known words, if one is near.
func suggestion(word string, known []string) string {
	word = strings.ToLower(excerpt(word))
	best, least := "", len(word)/3+1
	for _, k := range known {
		d := editDistance(word, strings.ToLower(k))
		if len(word) > 2 && len(k) > 2 && (strings.HasPrefix(k, word) || strings.HasPrefix(word, k)) {
			d = min(d, len(word)/3+1)
		}
		if d < len(word) && (d < least || d == least && best == "") {
			best, least = k, d
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
