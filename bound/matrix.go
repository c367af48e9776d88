package bound

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/tubular/tubular/internal/theorem"
)

// An integerList holds up to millions of integers, nearly all of them short.
type integerList struct {
	short []int64
	long  map[int]*big.Int // by position; short has 0 there
}

func (l *integerList) add(word string) bool {
	k, err := strconv.Atoi(word)
	if err != nil {
		r, err := parseDecimal(word)
		if err != nil || !r.IsInt() {
			return false
		}
		k, l.long[len(l.short)] = 0, r.Num()
	}
	l.short = append(l.short, int64(k))
	return true
}

func (l *integerList) get(at int, dst *big.Int) {
	if dst.SetInt64(l.short[at]); l.short[at] == 0 && l.long[at] != nil {
		dst.Set(l.long[at])
	}
}

// appendWords appends what lies between the commas and spaces of a line. It runs
// over megabytes, so it allocates nothing of its own.
func appendWords(words []string, line string) []string {
	start := 0
	for i := 0; i <= len(line); i++ {
		if i < len(line) && line[i] > ' ' && line[i] != ',' {
			continue
		}
		if i > start {
			words = append(words, line[start:i])
		}
		start = i + 1
	}
	return words
}

// parseMatrix reads rows of integers, each ended by "]" or, if there are no
// brackets, by a line end.
func parseMatrix(text string) (argument, error) {
	end := "]"
	if !strings.Contains(text, end) {
		end = "\n"
	}
	entries := integerList{make([]int64, 0, strings.Count(text, ",")+1), map[int]*big.Int{}}
	var m theorem.Matrix
	var row []string
	for line := range strings.SplitSeq(text, end) {
		row = appendWords(row[:0], strings.Trim(strings.TrimLeft(line, "[, \t\r\n"), "()"))
		if len(row) == 0 {
			continue
		}
		if m.Rows++; m.Rows == 1 {
			m.Cols = len(row)
		}
		if len(row) != m.Cols || len(row) > maxDimension {
			return argument{}, fmt.Errorf("row %d has length %d; each needs that of the first, at most %d", m.Rows, len(row), maxDimension)
		}
		for j, word := range row {
			if !entries.add(word) {
				return argument{}, fmt.Errorf("row %d, entry %d: %.20q is not a whole number", m.Rows, j+1, word)
			}
		}
	}
	if m.Rows == 0 {
		return argument{}, errors.New("expected rows of whole numbers, such as [[1,0],[1,-2]]")
	}
	m.Entry = func(i, j int, dst *big.Int) { entries.get(i*m.Cols+j, dst) }
	return argument{matrix: m}, nil
}
