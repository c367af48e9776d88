package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// groupedBy matches a number whose thousands are set off by the key.
	groupedBy = map[byte]*regexp.Regexp{
		',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`),
		'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`),
	}
	groupedBySpace = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([ '’\x{a0}\x{202f}]\d{3})+([.,]\d*)?$`)

	missingWords = []string{"", "nan", "na", "n/a", "<na>", "#n/a", "null", "none", "?", "-", "--", "."}
)

// A numeral is a cell read both ways. Its value is NaN under a decimal mark
// with which it cannot be read.
type numeral struct {
	point, comma float64
}

func readNumeral(cell string) numeral {
	switch strings.ToLower(cell) {
	case "true":
		return numeral{1, 1}
	case "false":
		return numeral{0, 0}
	}
	cell = strings.Replace(cell, "−", "-", 2)
	if groupedBySpace.MatchString(cell) {
		cell = strings.NewReplacer(" ", "", "'", "", "’", "", "\u00a0", "", "\u202f", "").Replace(cell)
	}
	return numeral{point: readWithMark(cell, '.', ','), comma: readWithMark(cell, ',', '.')}
}

func readWithMark(cell string, mark, group byte) float64 {
	if strings.IndexByte(cell, group) >= 0 {
		if !groupedBy[group].MatchString(cell) {
			return math.NaN()
		}
		cell = strings.ReplaceAll(cell, string(group), "")
	}
	if x, ok := plainNumber(strings.Replace(cell, string(mark), ".", 1)); ok {
		return x
	}
	return math.NaN()
}

// plainNumber reads a finite decimal with a point, and none of Go's other spellings.
func plainNumber(cell string) (float64, bool) {
	x, err := strconv.ParseFloat(cell, 64)
	return x, err == nil && math.Abs(x) <= math.MaxFloat64 && !strings.ContainsAny(cell, "xX_")
}

// mark returns the decimal mark that the numeral proves, or 0 if both would do or neither.
func (n numeral) mark() byte {
	switch {
	case math.IsNaN(n.point) == math.IsNaN(n.comma):
		return 0
	case math.IsNaN(n.comma):
		return '.'
	}
	return ','
}

// anyNumber reads a cell with either decimal mark. It returns NaN if neither will do.
func anyNumber(cell string) float64 {
	if x, ok := plainNumber(cell); ok {
		return x
	}
	n := readNumeral(cell)
	if math.IsNaN(n.point) {
		return n.comma
	}
	return n.point
}

func isNumber(cell string) bool { return !math.IsNaN(anyNumber(cell)) }

func isMissing(cell string) bool { return slices.Contains(missingWords, strings.ToLower(cell)) }

// isText reports whether a cell is neither a number, finite or not, nor a missing one.
func isText(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return errors.Is(err, strconv.ErrSyntax) && !isMissing(cell) && !isNumber(cell)
}

// A numberReader reads the cells of one file, which has one decimal mark.
type numberReader struct {
	mark  byte // 0 until a cell has proved it
	told  bool // the user gave the mark, so the other one groups thousands
	usual byte // what an ambiguous cell means until then; 0 if nothing is usual
}

// learn sets the mark to the one that most of these cells prove.
func (r *numberReader) learn(records []record, columns []int) {
	votes := map[byte]int{}
	for _, rec := range records {
		for _, j := range columns {
			if cell := rec.cell(j); strings.ContainsAny(cell, ".,") && votes['.']+votes[','] < 1000 {
				votes[readNumeral(cell).mark()]++
			}
		}
	}
	switch {
	case r.told:
	case votes[','] > votes['.']:
		r.mark = ','
	case votes['.'] > 0:
		r.mark = '.'
	}
}

func (r *numberReader) read(cell string) (float64, error) {
	if r.mark == '.' || !strings.Contains(cell, ".") {
		if x, ok := plainNumber(cell); ok {
			return x, nil
		}
	}
	n := readNumeral(cell)
	switch proved := n.mark(); {
	case math.IsNaN(n.point) && math.IsNaN(n.comma):
		return 0, notANumber(cell)
	case n.point == n.comma:
		return n.point, nil
	case proved != 0 && r.mark == 0:
		r.mark = proved
	case proved != 0 && proved != r.mark:
		return 0, fmt.Errorf("%s does not fit the decimal mark %q of the other cells", quote(cell), r.mark)
	case proved == 0 && !r.told:
		// 1,234 has one mark: it is read only as a decimal mark that the file bears out.
		if r.mark == 0 && strings.IndexByte(cell, r.usual) >= 0 {
			r.mark = r.usual
		}
		if r.mark == 0 || strings.IndexByte(cell, r.mark) < 0 {
			return 0, fmt.Errorf("%s could be %g or %g: give `Decimal: point` or `Decimal: comma`", quote(cell), n.point, n.comma)
		}
	}
	if r.mark == ',' {
		return n.comma, nil
	}
	return n.point, nil
}

func notANumber(cell string) error {
	switch {
	case cell == "":
		return errors.New("the value is missing")
	case isMissing(cell):
		return fmt.Errorf("the value is missing (%s)", quote(cell))
	case isText(cell):
		return fmt.Errorf("%s is not a number", quote(cell))
	}
	return fmt.Errorf("%s is not a finite number", quote(cell))
}

// quote shows the start of users' text in a message.
func quote(s string) string {
	const shown = 40
	if r := []rune(s); len(r) > shown {
		s = string(r[:shown]) + "…"
	}
	return strconv.Quote(s)
}
