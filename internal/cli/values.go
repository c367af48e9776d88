package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/phrase"
)

// maxListBytes limits a list given as @FILE.
const maxListBytes = 64 << 20

// parseNumber reads a finite decimal, or a fraction such as 2/255.
func parseNumber(s string) (float64, error) {
	top, bottom, isFraction := strings.Cut(strings.ReplaceAll(s, "−", "-"), "/")
	x, err := strconv.ParseFloat(strings.TrimSpace(top), 64)
	if err == nil && isFraction {
		var y float64
		y, err = strconv.ParseFloat(strings.TrimSpace(bottom), 64)
		x /= y
	}
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%q is not a finite number, such as 0.5, 1e-3 or 2/255", s)
	}
	return x, nil
}

// splitList returns the items of "A,B,..", or of "@FILE", where line ends
// separate items too.
func splitList(s string) ([]string, error) {
	if path, ok := strings.CutPrefix(s, "@"); ok {
		var err error
		if s, err = readList(path); err != nil {
			return nil, err
		}
	}
	var items []string
	for _, line := range strings.FieldsFunc(s, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimRight(strings.TrimSpace(line), ","); line == "" {
			continue
		}
		for item := range strings.SplitSeq(line, ",") {
			if item = strings.TrimSpace(item); item == "" {
				return nil, fmt.Errorf("item %d of the list is empty", len(items)+1)
			}
			items = append(items, item)
		}
	}
	if len(items) == 0 {
		return nil, errors.New("the list is empty")
	}
	return items, nil
}

func readList(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, encoding.BOMOverride(transform.Nop)), maxListBytes+1))
	if len(text) > maxListBytes {
		return "", fmt.Errorf("%s is over the limit of %d MiB for a list", path, maxListBytes>>20)
	}
	return string(text), err
}

// parseNumbers reads a list of numbers. Spaces separate them as commas do, and
// the brackets of a list pasted from Python are dropped.
func parseNumbers(s string) ([]float64, error) {
	items, err := splitList(s)
	if err != nil {
		return nil, err
	}
	var list []float64
	for _, item := range items {
		words := strings.FieldsFunc(item, func(r rune) bool { return unicode.IsSpace(r) || r == '[' || r == ']' })
		if strings.Contains(item, " / ") {
			words = []string{item}
		}
		for _, word := range words {
			x, err := parseNumber(word)
			if err != nil {
				return nil, err
			}
			list = append(list, x)
		}
	}
	if len(list) == 0 {
		return nil, errors.New("the list is empty")
	}
	return list, nil
}

// A numberFlag is a number or a fraction: flags.Var((*numberFlag)(&x), ...).
type numberFlag float64

func (f *numberFlag) Type() string   { return "X" }
func (f *numberFlag) String() string { return phrase.Exactly(float64(*f)) }

func (f *numberFlag) Set(s string) error {
	x, err := parseNumber(s)
	*f = numberFlag(x)
	return err
}

// A numbersFlag is a list of numbers, which grows if the flag is repeated.
type numbersFlag []float64

func (f *numbersFlag) Type() string   { return "X,.." }
func (f *numbersFlag) String() string { return phrase.Joined(*f, ",", phrase.Exactly) }

func (f *numbersFlag) Set(s string) error {
	list, err := parseNumbers(s)
	*f = append(*f, list...)
	return err
}

// A namesFlag is a list of names, which grows if the flag is repeated.
type namesFlag []string

func (f *namesFlag) Type() string   { return "NAME,.." }
func (f *namesFlag) String() string { return strings.Join(*f, ",") }

func (f *namesFlag) Set(s string) error {
	list, err := splitList(s)
	*f = append(*f, list...)
	return err
}

// A boxFlag is LO:HI[,LO:HI..].
type boxFlag tubular.Box

func (f *boxFlag) Type() string { return "LO:HI[,..]" }

func (f *boxFlag) String() string {
	return phrase.Joined(*f, ",", func(r tubular.Range) string { return phrase.Exactly(r.Lo) + ":" + phrase.Exactly(r.Hi) })
}

func (f *boxFlag) Set(s string) error {
	items, err := splitList(s)
	if err != nil {
		return err
	}
	for _, item := range items {
		lo, hi, ok := strings.Cut(item, ":")
		if !ok {
			return fmt.Errorf("%q is not a range LO:HI, such as -1:1", item)
		}
		var r tubular.Range
		if r.Lo, err = parseNumber(lo); err != nil {
			return err
		}
		if r.Hi, err = parseNumber(hi); err != nil {
			return err
		}
		*f = append(*f, r)
	}
	return nil
}
