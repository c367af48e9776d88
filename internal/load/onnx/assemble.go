package onnx

import (
	"cmp"
	"slices"

	"github.com/tubular/tubular/internal/graph"
)

// LayerInfo describes a layer of the lowered network.
type LayerInfo struct {
	Units      int
	Activation string   // empty in the last layer
	Operators  []string // the operators that made its affine map
	Weights    int      // those that are not zero
	Sparse     bool
	From       []int // the layers it reads; graph.Input is the input
}

// place is where a source lies in the network.
type place struct{ layer, index int }

// assembler groups units into layers.
type assembler struct {
	*lowering
	places []place // of each source that is placed
	placed []bool
	widths map[int]int
	hidden []graph.Layer
	infos  []LayerInfo
	first  []unit // of the first layer
}

// assemble builds the network that decides the class, and that of the model's
// own scores. The second starts with the hidden layers of the first.
func (l *lowering) assemble(r reading, m *Model) {
	scores, own := l.outputUnits(r.scores), l.outputUnits(r.own)
	sources := l.features + len(l.units)
	a := &assembler{lowering: l, places: make([]place, sources), placed: make([]bool, sources), widths: map[int]int{graph.Input: l.features}}
	for i := range l.features {
		a.places[i], a.placed[i] = place{graph.Input, i}, true
	}
	m.Net, m.Layers = a.network(scores)
	if a.first != nil {
		m.Lattice = l.lattice(a.first)
	}
	if m.Own = m.Net; !slices.EqualFunc(r.scores, r.own, same) {
		m.Own, _ = a.network(own)
	}
}

func (l *lowering) outputUnits(scores []scalar) []unit {
	return mapped(scores, func(a scalar) unit {
		u := unit{arg: l.formFor(a)}
		if a.varies() {
			u.base = l.real(a).base
		}
		return u
	})
}

// network adds the layers that the outputs still need, and returns the whole.
func (a *assembler) network(outputs []unit) (*graph.Graph, []LayerInfo) {
	for _, ids := range a.layers(outputs) {
		k, units := len(a.hidden), mapped(ids, func(id int) unit { return a.units[id] })
		if k == 0 {
			a.first = units
		}
		layer, info := a.buildLayer(units, a.places, a.widths)
		a.hidden, a.infos, a.widths[k] = append(a.hidden, layer), append(a.infos, info), len(ids)
		for i, id := range ids {
			a.places[a.features+id], a.placed[a.features+id] = place{k, i}, true
		}
	}
	layer, info := a.buildLayer(outputs, a.places, a.widths)
	return &graph.Graph{Inputs: a.features, Layers: append(slices.Clone(a.hidden), layer)}, append(slices.Clone(a.infos), info)
}

// layers returns the units that the outputs read, directly or not, and that are in
// no layer yet. They are grouped by depth and activation, in the order of the graph's tensors.
func (a *assembler) layers(outputs []unit) [][]int {
	needed := make([]bool, len(a.placed))
	mark := func(u unit) {
		for _, f := range append([]*form{u.arg}, u.more...) {
			for _, e := range f.entries {
				needed[e.source] = !a.placed[e.source]
			}
		}
	}
	for _, u := range outputs {
		mark(u)
	}
	var ids []int
	for id, u := range slices.Backward(a.units) { // a unit reads only older ones
		if needed[a.features+id] {
			mark(u)
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(i, j int) int {
		u, v := &a.units[i], &a.units[j]
		return cmp.Or(u.depth-v.depth, u.base.serial-v.base.serial, i-j)
	})
	var groups [][]int
	index := map[layerKey]int{}
	for _, id := range ids {
		key := a.units[id].layerKey
		if _, ok := index[key]; !ok {
			if len(groups) == maxLayers {
				refuse("%w: it has more than %d layers", errTooLarge, maxLayers)
			}
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], id)
	}
	return groups
}

// cell is a weight in a matrix.
type cell struct {
	row, column int32
	weight      ball
}

func (l *lowering) buildLayer(units []unit, places []place, widths map[int]int) (graph.Layer, LayerInfo) {
	layer, info := graph.Layer{Act: units[0].act, Op: units[0].op, Dev: units[0].dev}, LayerInfo{Units: len(units)}
	if layer.Act != nil {
		info.Activation = layer.Act.Name()
	} else if layer.Op != nil {
		info.Activation = "product"
	}
	for t, m := 0, len(units); t < len(units[0].more); t++ { // the operands lie end to end
		for _, u := range units[:m] {
			units = append(units, unit{arg: u.more[t], base: u.base})
		}
	}
	counts := map[int]int{}
	for _, u := range units {
		l.budget.final.spend(len(u.arg.entries))
		info.Weights += len(u.arg.entries)
		for _, e := range u.arg.entries {
			if counts[places[e.source].layer]++; counts[places[e.source].layer] == 1 {
				info.From = append(info.From, places[e.source].layer)
			}
		}
		if u.base != nil && u.base.serial > l.features && !slices.Contains(info.Operators, u.base.op) {
			info.Operators = append(info.Operators, u.base.op)
		}
	}
	slices.Sort(info.From)
	for _, from := range info.From {
		l.budget.folding.spend(info.Weights)
		cells := make([]cell, 0, counts[from])
		for row, u := range units {
			for _, e := range u.arg.entries {
				if at := places[e.source]; at.layer == from {
					cells = append(cells, cell{int32(row), int32(at.index), e.weight})
				}
			}
		}
		w := l.matrix(len(units), widths[from], cells)
		layer.Terms, info.Sparse = append(layer.Terms, graph.Term{From: from, W: w}), info.Sparse || !w.IsDense()
	}
	layer.Bias, layer.BiasRad = unpack(len(units), func(i int) (int, ball) { return i, units[i].arg.bias }, len(units))
	return layer, info
}

// A matrix is stored densely if it is small, or at least this share is filled:
// dense kernels are several times faster for each entry.
const (
	smallMatrix = 1 << 12
	denseShare  = 0.25
)

// matrix stores cells that are listed row by row.
func (l *lowering) matrix(rows, cols int, cells []cell) *graph.Matrix {
	if area := rows * cols; area <= smallMatrix || float64(len(cells)) >= denseShare*float64(area) {
		l.budget.final.spend(area - len(cells))
		val, rad := unpack(len(cells), func(i int) (int, ball) {
			return int(cells[i].row)*cols + int(cells[i].column), cells[i].weight
		}, area)
		return graph.Dense(rows, cols, val, rad)
	}
	l.budget.final.spend(rows)
	slices.SortFunc(cells, func(a, b cell) int { return int(cmp.Or(a.row-b.row, a.column-b.column)) })
	start := make([]int32, rows+1)
	for _, c := range cells {
		start[c.row+1]++
	}
	for i := range rows {
		start[i+1] += start[i]
	}
	val, rad := unpack(len(cells), func(i int) (int, ball) { return i, cells[i].weight }, len(cells))
	return graph.Sparse(rows, cols, start, mapped(cells, func(c cell) int32 { return c.column }), val, rad)
}

// unpack lays n balls out in slices of the given length, where item says. The
// radii are nil if all are zero.
func unpack(n int, item func(i int) (at int, b ball), length int) (val, rad []float64) {
	val = make([]float64, length)
	for i := range n {
		at, b := item(i)
		if !b.finite() {
			refuse("its weights overflow when its affine layers are folded together")
		}
		if b.rad != 0 && rad == nil {
			rad = make([]float64, length)
		}
		if val[at] = b.mid; rad != nil {
			rad[at] = b.rad
		}
	}
	return val, rad
}

// maxLattice is the most entries for which lattice data are kept.
const maxLattice = 1 << 22

// lattice returns the stored weights of the first layer, if its true weights
// are those times one real factor for each column.
func (l *lowering) lattice(units []unit) [][]float64 {
	if len(units)*l.features > maxLattice {
		return nil
	}
	columns := make([]*varying, l.features)
	rows := make([][]float64, len(units))
	for k, u := range units {
		if u.gain == nil || u.gain != units[0].gain || u.gain.sign() == 0 || u.base.stored == nil {
			return nil
		}
		rows[k] = make([]float64, l.features)
		for _, s := range u.base.stored {
			e := s.input.flat.entries[0]
			if columns[e.source] == nil {
				columns[e.source] = s.input
			}
			if columns[e.source] != s.input || rows[k][e.source] != 0 || e.weight.interval().Contains(0) {
				return nil
			}
			rows[k][e.source] = s.weight
		}
	}
	return rows
}
