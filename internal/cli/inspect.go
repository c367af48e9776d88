package cli

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

func (a *app) inspectCommand() *cobra.Command {
	var (
		model modelFlags
		round roundFlags
	)
	cmd := &cobra.Command{
		Use:     "inspect MODEL",
		Short:   "Show how a model was read, and which theorems apply to it",
		Example: "  tubular inspect model.onnx\n  tubular inspect model.onnx --round 8 --ball 1 --eps 1e-6",
		Args:    needs("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := model.load(args[0])
			if err != nil {
				return err
			}
			var o tubular.InspectOptions
			if o.Round, err = round.options(cmd); err != nil {
				return err
			}
			result, err := tubular.Inspect(m, o)
			if err != nil {
				return err
			}
			return a.emit(result, func(p *page) {
				p.model(filepath.Base(args[0]), &result.ModelInfo)
				p.features(result.Features)
				p.theory(&result.ModelInfo)
				p.rounded(o.Round, result.Rounded)
			})
		},
	}
	model.add(cmd)
	round.add(cmd)
	return cmd
}

func (p *page) model(name string, m *tubular.ModelInfo) {
	const mostNames = 20
	names := strings.Join(m.ClassNames[:min(len(m.ClassNames), mostNames)], ", ")
	if len(m.ClassNames) > mostNames {
		names += ", …"
	}
	inputs := phrase.Joined(m.InputShape, " × ", strconv.Itoa) + " of " + m.InputType
	if m.Features != nil {
		inputs = phrase.Counted(m.Inputs, "feature")
	}
	p.heading("%s", name)
	p.table(nil, [][]string{
		{"inputs:", inputs},
		{"classes:", strconv.Itoa(m.Classes) + " (" + names + ")"},
		{"reading:", m.Reading},
		{"rule:", m.Rule},
		{"smooth:", strconv.FormatBool(m.Smooth)},
	})
	source := func(layer int) string {
		if layer < 0 {
			return "input"
		}
		return strconv.Itoa(layer)
	}
	var lines [][]string
	for i, l := range m.Layers {
		weights := strconv.Itoa(l.Weights)
		if l.Sparse {
			weights += " (sparse)"
		}
		lines = append(lines, []string{
			strconv.Itoa(i), phrase.Joined(l.From, ", ", source), strconv.Itoa(l.Units), l.Activation, weights, strings.Join(l.Operators, " "),
		})
	}
	p.heading("Layers")
	p.table([]string{"layer", "reads", "units", "activation", "weights", "from ONNX"}, lines)
}
