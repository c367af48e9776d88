package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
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

// splitList returns the items of "A,B,..", or of "@FILE".
func splitList(s string) ([]string, error) {
	lines, err := splitLines(s)
	return slices.Concat(lines...), err
}

// splitLines returns the items of each line that has any. They may be quoted, and
// set off by semicolons or tabs, as a spreadsheet saves them.
func splitLines(s string) (lines [][]string, err error) {
	if path, ok := strings.CutPrefix(s, "@"); ok {
		if s, err = readList(path); err != nil {
			return nil, err
		}
	}
	in := csv.NewReader(strings.NewReader(strings.ReplaceAll(s, "\r", "\n")))
	in.FieldsPerRecord, in.LazyQuotes = -1, true
	if i := strings.IndexAny(s, ";\t"); i >= 0 && (s[i] == ';' || !strings.Contains(s, ",")) {
		in.Comma = rune(s[i])
	}
	in.TrimLeadingSpace = in.Comma != '\t'
	records, err := in.ReadAll()
	if err != nil {
		return nil, err
	}
	for _, items := range records {
		for i := range items {
			items[i] = strings.TrimSpace(items[i])
		}
		for len(items) > 0 && items[len(items)-1] == "" {
			items = items[:len(items)-1]
		}
		if i := slices.Index(items, ""); i >= 0 {
			return nil, fmt.Errorf("item %d of the list is empty", len(slices.Concat(lines...))+i+1)
		}
		if len(items) > 0 && !strings.HasPrefix(items[0], "sep=") {
			lines = append(lines, items)
		}
	}
	if len(lines) == 0 {
		return nil, errors.New("the list is empty")
	}
	return lines, nil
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

var (
	decimalComma = regexp.MustCompile(`^[-−+]?\d+,\d+([eE][-+]?\d+)?$`)
	thousands    = regexp.MustCompile(`^[-−+]?[1-9]\d{0,2},\d{3}$`)
	paddedDigits = regexp.MustCompile(`^0\d+$`)
)

// checkCommas refuses a list that was split at what look like decimal commas: one
// with 0,05 in it, or a column that has 0,5 and no decimal point.
func checkCommas(lines [][]string) error {
	column, pair := len(lines) > 1, ""
	for _, items := range lines {
		for i := 1; i < len(items); i++ {
			if both := items[i-1] + "," + items[i]; decimalComma.MatchString(both) {
				if pair = both; paddedDigits.MatchString(items[i]) {
					return fmt.Errorf("%q looks like a decimal comma; write a point", pair)
				}
			}
		}
		column = column && len(items) <= 2 && !strings.Contains(strings.Join(items, ""), ".")
	}
	if column && pair != "" {
		return fmt.Errorf("%q could be one number or two; write a decimal point, or one number to a line", pair)
	}
	return nil
}

// parseNumbers reads a list of numbers. Spaces separate them as commas do, and
// the brackets of a list pasted from Python are dropped.
func parseNumbers(s string) ([]float64, error) {
	lines, err := splitLines(s)
	if err == nil {
		err = checkCommas(lines)
	}
	if err != nil {
		return nil, err
	}
	var list []float64
	for _, item := range slices.Concat(lines...) {
		if decimalComma.MatchString(item) && !thousands.MatchString(item) {
			item = strings.Replace(item, ",", ".", 1)
		}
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

func (f *boxFlag) Set(s string) error { return f.add(s, parseNumber) }

func (f *boxFlag) add(s string, parseEnd func(string) (float64, error)) error {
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
		if r.Lo, err = parseEnd(lo); err != nil {
			return err
		}
		if r.Hi, err = parseEnd(hi); err != nil {
			return err
		}
		*f = append(*f, r)
	}
	return nil
}

// A domainFlag is a box whose ends may be infinite.
type domainFlag tubular.Box

func (f *domainFlag) String() string { return (*boxFlag)(f).String() }

func (f *domainFlag) Set(s string) error {
	return (*boxFlag)(f).add(s, func(end string) (float64, error) {
		if x, err := strconv.ParseFloat(strings.TrimSpace(strings.ReplaceAll(end, "−", "-")), 64); err == nil && math.IsInf(x, 0) {
			return x, nil
		}
		return parseNumber(end)
	})
}
