package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Header says whether a table has one.
type Header uint8

// The answers. GuessHeader takes it from the file.
const (
	GuessHeader Header = iota
	HasHeader
	NoHeader
)

// A layout divides the first records of a file.
type layout struct {
	titles []record
	header record // without cells if there is none
	body   []record
	// numbered is set if the header is mostly numbers, so that it could be a row.
	numbered bool
}

// findHeader divides the first records. A line that may be a damaged row stays data.
func findHeader(sample []record, o Options) layout {
	width := usualWidth(sample)
	numbers := min(len(where(o.features(), func(k int) bool { return o.kind(k) != Category })), width) // in a whole row
	wide := func(r record) bool { return len(r.cells) >= width-1 && r.count(isEmpty) <= len(r.cells)/2 }
	start := slices.IndexFunc(sample, func(r record) bool {
		return wide(r) && 2*r.count(isNumber) >= numbers && !namesColumns(r, o)
	})
	if start < 0 {
		start = len(sample)
	}
	if found := textHeader(sample[:start], wide, o); found >= 0 && o.Header != NoHeader {
		return layout{titles: sample[:found], header: sample[found], body: sample[found+1:]}
	}
	if start < len(sample) && o.Header != NoHeader {
		first, below := sample[start], sample[start+1:]
		if o.Header == HasHeader || numbersColumns(first, below) || headsLabels(first, below) {
			return layout{titles: sample[:start], header: first, body: below, numbered: true}
		}
	}
	titles := 0
	for titles < start && len(sample[titles].cells) < width && !wide(sample[titles]) && sample[titles].count(isText) > 0 {
		titles++
	}
	return layout{titles: sample[:titles], body: sample[titles:]}
}

// textHeader returns, of the lines above the data, the first of the widest that
// could be the header, or −1.
func textHeader(above []record, wide func(record) bool, o Options) int {
	found := -1
	for i, r := range above {
		isHeader := wide(r) && (namesColumns(r, o) || 2*r.count(isText) > len(r.cells)-r.count(isEmpty))
		afterComment := found >= 0 && strings.HasPrefix(above[found].cells[0], "#")
		if isHeader && (found < 0 || afterComment || namesColumns(r, o) || len(r.cells) > len(above[found].cells)) {
			found = i
		}
	}
	return found
}

// usualWidth is the commonest number of cells, the larger in a tie.
func usualWidth(sample []record) int {
	seen, best := map[int]int{}, 0
	for _, r := range sample {
		n := len(r.cells)
		if seen[n]++; seen[n] > seen[best] || seen[n] == seen[best] && n > best {
			best = n
		}
	}
	return best
}

// namesColumns reports whether a line holds the name of a column that is asked
// for, or those of all the model's inputs.
func namesColumns(r record, o Options) bool {
	asked := slices.Concat([]string{"label", o.Label, o.ID}, o.Ignore, o.Keep)
	if o.Inputs != nil && r.count(isText) > 0 && !slices.Contains(locate(r.cells, indices(len(r.cells)), o.Inputs), -1) {
		return true
	}
	return slices.ContainsFunc(r.cells, func(cell string) bool {
		return slices.ContainsFunc(asked, func(name string) bool { return strings.EqualFold(cell, name) }) && isText(cell)
	})
}

// numbersColumns recognises 0,1,2,..., which pandas writes for unnamed columns, and
// 1,2,3,... Names may stand on either side, and the count starts again at 0 where
// frames were joined. A short run could be data, unless enough rows below it are
// not whole numbers.
func numbersColumns(r record, below []record) bool {
	const beyondChance, leastBeforeRestart = 8, 3
	names := func(j int) bool { return !isNumber(r.cells[j]) && !isMissing(r.cells[j]) && !recurs(r, below, j) }
	lo, hi := 0, len(r.cells)
	for lo < hi && (r.cells[lo] == "" || names(lo)) {
		lo++
	}
	for lo < hi && names(hi-1) {
		hi--
	}
	cells := r.cells[lo:hi]
	for longest := 0; len(cells) > 0; {
		run := 1
		for run < len(cells) && cells[run] != "0" {
			run++
		}
		longest = max(longest, run)
		if !countsUp(run, func(j int) string { return cells[j] }) || run < len(cells) && longest < leastBeforeRestart {
			return false
		}
		cells = cells[run:]
	}
	if hi > lo && r.cells[0] == "" || hi-lo >= beyondChance {
		return len(below) > 0
	}
	fractional := len(where(len(below), func(i int) bool { return below[i].count(isWhole) < below[i].count(isNumber) }))
	return hi-lo > 1 && fractional*(hi-lo) >= beyondChance && 2*fractional > len(below)
}

// recurs reports whether cell j of r is also found below it, as a label is.
func recurs(r record, below []record, j int) bool {
	return slices.ContainsFunc(below, func(b record) bool { return strings.EqualFold(b.cell(j), r.cells[j]) })
}

// headsLabels reports whether a line of numbers, such as wavelengths, also names
// the label column. A lone y could mean yes, unless numbers stand below it.
func headsLabels(r record, below []record) bool {
	j := slices.IndexFunc(r.cells, labelName.MatchString)
	return j >= 0 && len(below) > 0 && !recurs(r, below, j) && (len(r.cells[j]) > 1 || every(below, j, isNumber))
}

// notes says what in the layout could have been read otherwise.
func (l layout) notes(o Options) (notes []string) {
	for _, title := range l.titles {
		if l.header.cells == nil && !strings.HasPrefix(title.cells[0], "#") || title.count(isNumber) > 1 {
			notes = append(notes, fmt.Sprintf("line %d is taken for a title, not for a row", title.line))
		}
	}
	switch {
	case o.Header != GuessHeader:
	case l.numbered && !headsLabels(l.header, l.body):
		notes = append(notes, fmt.Sprintf("line %d only numbers the columns, and is taken for the header; if it is a row, give `Header: no`", l.header.line))
	case l.header.cells == nil && len(l.body) > 1:
		if doubt := headerDoubt(l.body[0], l.body[1:]); doubt != "" {
			notes = append(notes, fmt.Sprintf("line %d is taken for a row, but %s; if it is a header, give `Header: yes`", l.body[0].line, doubt))
		}
	}
	return notes
}

// headerDoubt says why a first line of numbers may be a header, or returns "".
func headerDoubt(first record, below []record) string {
	const longRun = 8 // numbers, which rise by chance once in 40,320
	x := first.numbers()
	rises := func(r record) bool { return strictlyMonotone(r.numbers()) }
	switch {
	case len(first.cells) > 2 && countsUp(len(first.cells), first.cell), evenlySpaced(x):
		return "its numbers are evenly spaced"
	case evenlySpaced(logarithms(x)):
		return "its numbers grow by one factor"
	case len(x) >= longRun && rises(first) && !slices.ContainsFunc(below, rises):
		return "its numbers alone are in order"
	case farFromTheRest(first, below):
		return "its numbers are far from the others"
	case aloneWhole(first, below):
		return "it has whole numbers where the other lines have fractions"
	}
	return ""
}

// numbers returns the values of the cells that have one.
func (r record) numbers() (x []float64) {
	for _, cell := range r.cells {
		if v := anyNumber(cell); !math.IsNaN(v) {
			x = append(x, v)
		}
	}
	return x
}

func strictlyMonotone(x []float64) bool {
	for j := 1; j < len(x); j++ {
		if (x[j]-x[j-1])*(x[1]-x[0]) <= 0 {
			return false
		}
	}
	return true
}

func evenlySpaced(x []float64) bool {
	const least, tolerance = 4, 1e-9
	for j := 2; j < len(x); j++ {
		if step := x[1] - x[0]; !(math.Abs(x[j]-x[j-1]-step) < tolerance*math.Abs(step)) {
			return false
		}
	}
	return len(x) >= least
}

func logarithms(x []float64) (logs []float64) {
	for _, v := range x {
		logs = append(logs, math.Log(v))
	}
	return logs
}

// farFromTheRest reports whether, in most columns, the first line lies further
// outside the range of the others than that range is wide.
func farFromTheRest(first record, below []record) bool {
	const enough = 8 // rows, for a range to mean something
	far := where(len(first.cells), func(j int) bool {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, r := range below {
			if v := anyNumber(r.cell(j)); !math.IsNaN(v) {
				lo, hi = min(lo, v), max(hi, v)
			}
		}
		x := anyNumber(first.cells[j])
		return lo < hi && max(lo-x, x-hi) > hi-lo
	})
	return len(below) >= enough && 2*len(far) > first.count(isNumber)
}

// aloneWhole reports whether the first line is whole numbers, at least half of them distinct,
// written without a decimal mark, and the lines below make that unlikely for a row.
func aloneWhole(first record, below []record) bool {
	const unlikely = 1e-3
	bare := func(cell string) bool { return isWhole(cell) && !strings.ContainsAny(cell, ".eE") }
	x := first.numbers()
	if first.count(bare) < len(x) || 2*len(slices.Compact(slices.Sorted(slices.Values(x)))) < max(len(x), 3) {
		return false
	}
	chance := 1.0
	for j, cell := range first.cells {
		if bare(cell) {
			alike := where(len(below), func(i int) bool { return bare(below[i].cell(j)) })
			chance *= float64(len(alike)+1) / float64(len(below)+1)
		}
	}
	return chance < unlikely
}

// columnNames returns a name, perhaps empty, for each column of the data.
func columnNames(header record, body []record) []string {
	width := usualWidth(body)
	names := slices.Clone(header.cells)
	if len(names) > 0 && strings.HasPrefix(names[0], "#") { // numpy.savetxt
		if name := strings.TrimSpace(names[0][1:]); name != "" {
			names[0] = name
		} else if len(names) > width {
			names = names[1:]
		}
	}
	if header.width == width-1 && len(names) > 1 && len(body) > 1 && distinct(body, 0) {
		return append([]string{""}, names...) // R gives its row names no heading
	}
	return append(names, make([]string, max(0, width-len(names)))...)
}

// distinct reports whether column j holds text or whole numbers that never repeat.
func distinct(body []record, j int) bool {
	seen := map[string]bool{}
	return every(body, j, func(cell string) bool {
		fresh := !seen[cell]
		seen[cell] = true
		return fresh && (isText(cell) || isWhole(cell))
	})
}
