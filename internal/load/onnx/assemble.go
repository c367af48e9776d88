package onnx

import (
	"cmp"
	"maps"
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
	read   map[*block][]int        // the layers that each block reads
	taken  map[rescaledKey]*filter // the parts of filters that layers use
	first  []*unit                 // of the first layer
}

// assemble builds the network that decides the class, and that of the model's
// own scores. The second starts with the hidden layers of the first.
func (l *lowering) assemble(r reading, m *Model) {
	scores, own := l.outputUnits(r.scores), l.outputUnits(r.own)
	sources := l.features + len(l.units)
	a := &assembler{
		lowering: l, places: make([]place, sources), placed: make([]bool, sources),
		widths: map[int]int{graph.Input: l.features}, read: map[*block][]int{}, taken: map[rescaledKey]*filter{},
	}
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

func (l *lowering) outputUnits(scores []scalar) []*unit {
	return mapped(scores, func(a scalar) *unit {
		u := &unit{arg: l.formFor(a)}
		if a.varies() {
			u.base = l.real(a).base
		}
		return u
	})
}

// network adds the layers that the outputs still need, and returns the whole.
func (a *assembler) network(outputs []*unit) (*graph.Graph, []LayerInfo) {
	for _, ids := range a.layers(outputs) {
		k, units := len(a.hidden), mapped(ids, func(id int) *unit { return a.units[id] })
		if k == 0 {
			a.first = units
		}
		layer, info := a.buildLayer(units)
		a.hidden, a.infos, a.widths[k] = append(a.hidden, layer), append(a.infos, info), len(ids)
		for i, id := range ids {
			a.places[a.features+id], a.placed[a.features+id] = place{k, i}, true
		}
	}
	layer, info := a.buildLayer(outputs)
	return &graph.Graph{Inputs: a.features, Layers: append(slices.Clone(a.hidden), layer)}, append(slices.Clone(a.infos), info)
}

// needed returns the units that the outputs read, directly or not, and that are in no layer yet.
func (a *assembler) needed(outputs []*unit) (ids []int) {
	needed, seen := make([]bool, len(a.placed)), map[*block]bool{}
	markForm := func(f *form) {
		for _, e := range f.entries {
			needed[e.source] = true
		}
		for _, p := range f.parts {
			if !seen[p.block] {
				seen[p.block] = true
				for _, source := range p.block.sources {
					needed[source] = true
				}
			}
		}
	}
	for _, u := range outputs {
		markForm(u.arg)
	}
	for id := len(a.units) - 1; id >= 0; id-- { // a unit reads only older ones
		if needed[a.features+id] && !a.placed[a.features+id] {
			ids = append(ids, id)
			markForm(a.units[id].arg)
			for _, f := range a.units[id].more {
				markForm(f)
			}
		}
	}
	slices.Reverse(ids)
	return ids
}

// layers groups those units by depth and activation, in the order of the graph's tensors.
func (a *assembler) layers(outputs []*unit) [][]int {
	type ranked struct{ depth, serial, id int }
	order := mapped(a.needed(outputs), func(id int) ranked { return ranked{a.units[id].depth, a.units[id].base.serial, id} })
	slices.SortFunc(order, func(u, v ranked) int { return cmp.Or(u.depth-v.depth, u.serial-v.serial, u.id-v.id) })
	var groups [][]int
	index := map[layerKey]int{}
	for _, u := range order {
		key := a.units[u.id].layerKey
		at, ok := index[key]
		if !ok {
			if len(groups) == maxLayers {
				refuse("%w: it has more than %d layers", errTooLarge, maxLayers)
			}
			at, index[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], u.id)
	}
	return groups
}

func (a *assembler) buildLayer(units []*unit) (graph.Layer, LayerInfo) {
	layer, info := graph.Layer{Act: units[0].act, Op: units[0].op, Dev: units[0].dev}, LayerInfo{Units: len(units)}
	switch layer.Op.(type) {
	case graph.Product:
		info.Activation = "product"
	case graph.Maximum:
		info.Activation = "maximum"
	}
	if layer.Act != nil {
		info.Activation = layer.Act.Name()
	}
	forms := mapped(units, func(u *unit) *form { return u.arg })
	for t := range units[0].more { // the operands lie end to end
		forms = append(forms, mapped(units, func(u *unit) *form { return u.more[t] })...)
	}
	for _, u := range units {
		if u.base != nil && u.base.serial > a.features && !slices.Contains(info.Operators, u.base.op) {
			info.Operators = append(info.Operators, u.base.op)
		}
	}
	terms := a.terms(forms)
	info.From = slices.Sorted(maps.Keys(terms))
	for _, from := range info.From {
		w, weights := a.matrix(terms[from], len(forms), from)
		layer.Terms, info.Weights, info.Sparse = append(layer.Terms, graph.Term{From: from, W: w}), info.Weights+weights, info.Sparse || !w.IsDense()
	}
	layer.Bias, layer.BiasRad = unpack(len(forms), func(i int) (int, ball) { return i, forms[i].bias }, len(forms))
	return layer, info
}

// maxLattice is the most entries for which lattice data are kept.
const maxLattice = 1 << 22

// lattice returns the stored weights of the first layer, if its true weights
// are those times one real factor for each column.
func (l *lowering) lattice(units []*unit) [][]float64 {
	if len(units)*l.features > maxLattice {
		return nil
	}
	columns := make([]*varying, l.features)
	rows := make([][]float64, len(units))
	for k, u := range units {
		stored := u.base.storedWeights()
		if u.gain == nil || u.gain != units[0].gain || u.gain.sign() == 0 || len(stored) == 0 {
			return nil
		}
		rows[k] = make([]float64, l.features)
		for _, s := range stored {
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

// storedWeights returns the file's weights, if the base is exactly those times rescaled inputs.
func (b *base) storedWeights() []storedWeight {
	if b.row == nil || b.row.block.stored == nil {
		return b.stored
	}
	weights := make([]storedWeight, 0, len(b.row.block.inputs))
	for j, x := range b.row.block.inputs {
		if v, ok := x.s.(*varying); ok && len(v.flat.entries) == 1 {
			weights = append(weights, storedWeight{v, b.row.block.stored.at(b.row.row, j).mid})
		}
	}
	return weights
}
