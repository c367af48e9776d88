package cli

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/message"
)

// features lists those of a model that encodes or imputes some itself.
func (p *page) features(features []tubular.FeatureInfo) {
	if len(features) == 0 {
		return
	}
	lines := [][]string{{"feature", "type", "missing", "unknown", "categories"}}
	for j, f := range features {
		missing, unknown, categories := "", "", ""
		if f.Imputed {
			missing = "imputed"
		}
		if len(f.Categories) > 0 {
			unknown = map[bool]string{true: "taken", false: "refused"}[f.Unknown]
			categories = fmt.Sprintf("%d: %s", len(f.Categories), message.Abridged(f.Categories))
		}
		lines = append(lines, []string{cmp.Or(f.Name, strconv.Itoa(j)), f.Type, missing, unknown, categories})
	}
	lines = withoutEmptyColumns(lines)
	p.heading("Features")
	p.table(lines[0], lines[1:])
}
