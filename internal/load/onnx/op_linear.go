package onnx

import (
	"maps"
	"slices"
	"strings"
)

// strided copies n elements of data, from first on and step apart, into buf.
func strided(buf, data []scalar, first, step int) []scalar {
	for i := range buf {
		buf[i] = data[first+i*step]
	}
	return buf
}

func matMul(c *call) *tensor {
	a, b := c.real(0), c.packed(1)
	if a.rank() == 0 || b.rank() == 0 {
		refuse("it multiplies a scalar")
	}
	if last := a.rank() - 1; b.rank() == 2 && a.shape[last] == b.shape[0] && c.filters(1, len(a.data)*b.shape[1]) {
		rows := a.reshaped(size(a.shape[:last]), b.shape[0])
		return c.timesFilter(rows, linesOf(rows, false), linesOf(b, true), nil).reshaped(resized(a.shape, last, b.shape[1])...)
	}
	return c.matMul(a, c.in(1))
}

// timesFilter multiplies each of the lines of a by those of input 1, and adds a bias unless that is nil.
func (c *call) timesFilter(a *tensor, rows, cols lines, bias *tensor) *tensor {
	out := c.alloc(a.typ, []int{rows.count, cols.count})
	if c.sized(out, len(out.data)*rows.length) {
		return out
	}
	f := c.filterOf(c.packed(1), "", cols.count, cols.length, func(i, j int) int { return i*cols.apart + j*cols.step })
	a, row := c.condensed(a, len(out.data), len(out.data)*rows.length), make([]scalar, rows.length)
	for r := range rows.count {
		var shifts []scalar
		if bias != nil {
			shifts = mapped(upTo(cols.count), func(k int) scalar { return bias.spread([]int{r, k}) })
		}
		c.filtered(out.data[r*cols.count:][:cols.count], f, strided(row, a.data, r*rows.apart, rows.step), shifts)
	}
	return out
}

// operands prepares the two factors of a sum of products.
func (c *call) operands(a, b *tensor, outputs, work int) (*tensor, *tensor) {
	if c.liveInput(0) && c.liveInput(1) && work > 2*max(len(a.data), len(b.data)) {
		outputs = 0 // each product would repeat its operands' weights
	}
	return c.condensed(a, outputs, work), c.condensed(b, outputs, work)
}

func (c *call) matMul(a, b *tensor) *tensor {
	var rows, cols []int // the axes of the result that are not batch axes
	if a.rank() == 1 {
		a = a.reshaped(1, a.shape[0])
	} else {
		rows = a.shape[a.rank()-2 : a.rank()-1]
	}
	if b.rank() == 1 {
		b = b.reshaped(b.shape[0], 1)
	} else {
		cols = b.shape[b.rank()-1:]
	}
	aBatch, m, k := a.shape[:a.rank()-2], a.shape[a.rank()-2], a.shape[a.rank()-1]
	bBatch, n := b.shape[:b.rank()-2], b.shape[b.rank()-1]
	if b.shape[b.rank()-2] != k {
		refuse("shapes %v and %v cannot be multiplied", a.shape, b.shape)
	}
	batch := broadcast(aBatch, bBatch)
	shape, r := slices.Concat(batch, []int{m, n}), len(batch)
	c.budget.work.spend(size(shape) * k)
	a, b = c.operands(a, b, size(shape), size(shape)*k)
	column := c.alloc(b.typ, []int{k}).data
	return c.build(a.typ, shape, func(pos []int) scalar {
		row := a.data[(spreadOffset(aBatch, pos[:r])*m+pos[r])*k:][:k]
		return c.dot(row, strided(column, b.data, spreadOffset(bBatch, pos[:r])*k*n+pos[r+1], n))
	}).reshaped(slices.Concat(batch, rows, cols)...)
}

// lines describes the rows of a matrix, or its columns.
type lines struct{ count, length, apart, step int }

func linesOf(t *tensor, columns bool) lines {
	if t.rank() != 2 {
		refuse("shape %v is not that of a matrix", t.shape)
	}
	if columns {
		return lines{t.shape[1], t.shape[0], 1, t.shape[1]}
	}
	return lines{t.shape[0], t.shape[1], t.shape[1], 1}
}

func gemm(c *call) *tensor {
	a, b, bias := c.real(0), c.packed(1), c.optional(2)
	rows, cols := linesOf(a, c.flag("transA")), linesOf(b, !c.flag("transB"))
	alpha, beta := number(c.float("alpha", 1)), number(c.float("beta", 1))
	if c.node.opset < 7 {
		c.ignore("broadcast")
	}
	if rows.length != cols.length {
		refuse("shapes %v and %v cannot be multiplied", a.shape, b.shape)
	}
	shape, k := []int{rows.count, cols.count}, rows.length
	if bias == nil {
		bias = c.alloc(a.typ, nil)
	}
	bias.mustSpread(shape)
	if alpha.x == 1 && beta.x == 1 && c.filters(1, size(shape)*k) {
		return c.timesFilter(a, rows, cols, bias)
	}
	c.budget.work.spend(size(shape) * k)
	a, b = c.operands(a, c.in(1), size(shape), size(shape)*k)
	row, col := c.alloc(a.typ, []int{k + 1}).data, c.alloc(a.typ, []int{k + 1}).data
	return c.build(a.typ, shape, func(pos []int) scalar {
		strided(row[:k], a.data, pos[0]*rows.apart, rows.step)
		strided(col[:k], b.data, pos[1]*cols.apart, cols.step)
		if alpha.x != 1 {
			return c.binary(opAdd, c.binary(opMul, alpha, c.dot(row[:k], col[:k])), c.binary(opMul, beta, bias.spread(pos)))
		}
		row[k], col[k] = bias.spread(pos), beta
		return c.dot(row, col)
	})
}

// einsum handles one or two operands.
func einsum(c *call) *tensor {
	operands := []*tensor{c.real(0), {data: []scalar{number(1)}}}
	left, result, explicit := strings.Cut(strings.ReplaceAll(c.string("equation", ""), " ", ""), "->")
	subscripts := strings.Split(left, ",")
	mustCount("equation", subscripts, len(c.inputs))
	if len(c.inputs) == 2 {
		operands[1] = c.real(1)
	} else {
		subscripts = append(subscripts, "")
	}
	sizes, uses, dots := einsumSizes(subscripts, operands)
	if !explicit {
		result = "..."
	}
	result = strings.Replace(result, "...", dots, 1)
	summed := ""
	for _, letter := range slices.Sorted(maps.Keys(sizes)) {
		switch {
		case strings.ContainsRune(result, letter):
		case !explicit && uses[letter] == 1:
			result += string(letter)
		default:
			summed += string(letter)
		}
	}
	letters := []rune(result + summed)
	if len(letters) != len(sizes) {
		refuse("the result %q repeats or invents an index", result)
	}
	all := mapped(letters, func(r rune) int { return sizes[r] })
	shape, inner := all[:len(result)], all[len(result):]
	c.budget.work.spend(size(shape) * size(inner) * len(letters))
	factors := [2][]scalar{c.alloc(0, inner).data, c.alloc(0, inner).data}
	at := make([]int, len(letters))
	return c.build(operands[0].typ, shape, func(pos []int) scalar {
		copy(at, pos)
		for i, rest := range positions(inner) {
			copy(at[len(pos):], rest)
			for o, t := range operands {
				flat := 0
				for axis, letter := range subscripts[o] {
					flat = flat*t.shape[axis] + at[slices.Index(letters, letter)]
				}
				factors[o][i] = t.data[flat]
			}
		}
		return c.dot(factors[0], factors[1])
	})
}

// einsumSizes spells out each ellipsis as the indices dots, in place, and
// returns the size of every index and how often it occurs.
func einsumSizes(subscripts []string, operands []*tensor) (sizes, uses map[rune]int, dots string) {
	const spare = "0123456789!#$%&*" // one for each possible axis
	sizes, uses = map[rune]int{}, map[rune]int{}
	for o, t := range operands {
		named := strings.Replace(subscripts[o], "...", "", 1)
		hidden := t.rank() - len(named)
		if strings.Trim(strings.ToLower(named), "abcdefghijklmnopqrstuvwxyz") != "" || strings.ContainsFunc(named, func(r rune) bool { return r > 'z' }) ||
			hidden < 0 || hidden > 0 && named == subscripts[o] {
			refuse("the subscripts %q do not fit shape %v", subscripts[o], t.shape)
		}
		subscripts[o] = strings.Replace(subscripts[o], "...", spare[maxRank-hidden:], 1)
		dots = spare[maxRank-max(hidden, len(dots)):]
		for axis, letter := range subscripts[o] {
			if uses[letter]++; uses[letter] > 1 && sizes[letter] != t.shape[axis] {
				refuse("one index has the sizes %d and %d", sizes[letter], t.shape[axis])
			}
			sizes[letter] = t.shape[axis]
		}
	}
	return sizes, uses, dots
}
