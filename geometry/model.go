package geometry

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/structure"
	"github.com/tubular/tubular/internal/subdivide"
)

// AllClasses is the one entry of Classes that asks [Components] for a model's whole
// decision boundary.
const AllClasses = "all"

// maxAllClasses limits that, since each pair and each triple takes a search.
const maxAllClasses = 32

func (z *zeroSet) setModel(ctx context.Context, m *model.Model, o *GeometryOptions, can scope) error {
	if err := model.NeedNumericClassifier(m); err != nil {
		return err
	}
	z.net = model.Graph(m)
	if err := z.chooseClasses(m, o, can); err != nil {
		return err
	}
	ranges, err := z.proveDefined(ctx, o)
	if err != nil {
		return message.InFile(model.Files(m)[0].Name, err)
	}
	z.summary = structure.OfNetworkOn(z.net, model.Source(m).Lattice, sides(o.Box), ranges)
	return nil
}

func (z *zeroSet) chooseClasses(m *model.Model, o *GeometryOptions, can scope) (err error) {
	names, pair := m.ClassNames(), [2]int{1, 0}
	all := len(o.Classes) == 1 && strings.EqualFold(o.Classes[0], AllClasses)
	switch {
	case len(names) == 2 && (all || len(o.Classes) == 0):
	case all && can.allClasses && len(names) > maxAllClasses:
		return message.BadOption("`Classes: all` takes at most %d classes, and the model has %d", maxAllClasses, len(names))
	case all && can.allClasses:
		z.all, o.Classes = true, []string{AllClasses}
		return nil
	case len(o.Classes) != 2 && can.allClasses:
		return message.BadOption("choose two of the model's classes (%s) with `Classes` I,J, or the whole boundary with `Classes: all`", message.Abridged(names))
	case len(o.Classes) != 2:
		return message.BadOption("choose two of the model's classes (%s) with `Classes` I,J", message.Abridged(names))
	default:
		for i, name := range o.Classes {
			if pair[i], err = model.Class(m, name); err != nil {
				return message.BadOption("`Classes`: %w", err)
			}
		}
	}
	if pair[0] == pair[1] {
		return message.BadOption("`Classes`: the two classes must differ")
	}
	z.pair, o.Classes = graph.Margin{Plus: pair[0], Minus: pair[1]}, []string{names[pair[0]], names[pair[1]]}
	return nil
}

// margins returns the network whose outputs are the score of a class less that of
// each tied class, and then less that of each other class.
func (z *zeroSet) margins(class int, tied ...int) *graph.Graph {
	var margins []graph.Margin
	for _, other := range tied {
		margins = append(margins, graph.Margin{Plus: class, Minus: other})
	}
	for other := range z.net.Classes() {
		if other != class && !slices.Contains(tied, other) {
			margins = append(margins, graph.Margin{Plus: class, Minus: other})
		}
	}
	return subdivide.WithMargins(z.net, margins...)
}

// proveDefined refuses a network that may jump, or be undefined in the box. It
// returns the range of each pre-activation that has to stay in a domain. With too
// many inputs for that proof, a search leaves any such place undecided.
func (z *zeroSet) proveDefined(ctx context.Context, o *GeometryOptions) (map[int][]interval.I, error) {
	ranges := map[int][]interval.I{}
	for l := range z.net.Hidden() {
		switch layer := &z.net.Layers[l]; {
		case layer.Dev != 0:
			return nil, message.Unsupported("layer %d is only within %.1e of a known activation and may jump, so nothing can be proved of its zeros", l+1, layer.Dev)
		case structure.NeedsDomain(layer) && z.inputs <= subdivide.MaxDim:
			if ranges[l] = z.analyticRanges(ctx, l, o); ranges[l] == nil && ctx.Err() == nil {
				return nil, message.BadOption("layer %d applies %s, whose argument is not proved to stay inside its domain on all of the box; choose a `Box` on which it does",
					l+1, layer.Act.Name())
			}
		case jumps(layer):
			return nil, message.Unsupported("layer %d applies %s, which jumps, so nothing can be proved of its zeros", l+1, layer.Act.Name())
		}
	}
	return ranges, nil
}

func jumps(layer *graph.Layer) bool {
	return layer.Act != nil && !structure.NeedsDomain(layer) && slices.ContainsFunc(layer.Act.Kinks(), func(at float64) bool {
		return math.IsInf(layer.Act.Bounds(at, at)[1], 1)
	})
}

// domainCells limits the proof that one layer is analytic. A layer that is takes hundreds.
const domainCells = 1 << 15

// analyticRanges encloses the pre-activations of layer l over the box, or returns
// nil unless its activation is proved analytic at them all.
func (z *zeroSet) analyticRanges(ctx context.Context, l int, o *GeometryOptions) []interval.I {
	head, act := &graph.Graph{Inputs: z.inputs, Layers: slices.Clone(z.net.Layers[:l+1])}, z.net.Layers[l].Act
	head.Output().Act = nil
	judge := func(_ subdivide.Box, jets []subdivide.Jet) (subdivide.Verdict, []interval.I) {
		values := make([]interval.I, len(jets))
		for k := range jets {
			if values[k] = jets[k].Value; !structure.Analytic(act, jets[k].At) {
				return subdivide.GiveUp, nil
			} else if !structure.Analytic(act, values[k]) {
				return subdivide.Split, nil
			}
		}
		return subdivide.Keep, values
	}
	lim := o.limits()
	lim.Cells = domainCells
	out := subdivide.Walk(ctx, subdivide.Network(head), o.cell(), lim, func(subdivide.Encloser) subdivide.Judge[[]interval.I] { return judge })
	if len(out.Undecided) > 0 {
		return nil
	}
	for _, values := range out.Found {
		for k, v := range values {
			out.Found[0][k] = out.Found[0][k].Hull(v)
		}
	}
	return out.Found[0]
}
