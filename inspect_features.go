package tubular

import (
	"slices"

	"github.com/tubular/tubular/internal/model"
)

// FeatureInfo describes a feature of a model that encodes or imputes some itself.
type FeatureInfo struct {
	Name string `json:"name,omitempty"` // if it is an input of its own
	Type string `json:"type"`
	// Categories is nil for a number. A row gives text by its index here, and a code as it is.
	Categories []string `json:"categories,omitempty"`
	// Unknown is set if the model also takes a category that is not listed.
	Unknown bool `json:"unknown,omitempty"`
	// Imputed is set if the value may be missing, which a row gives as NaN.
	Imputed bool `json:"imputed,omitempty"`
}

func describeFeatures(m *Model) (infos []FeatureInfo) {
	names := model.FeatureNames(m)
	for j, f := range model.Features(m) {
		infos = append(infos, FeatureInfo{Type: f.Type.String(), Categories: slices.Clone(f.Categories), Unknown: f.Open, Imputed: f.Imputed})
		if names != nil {
			infos[j].Name = names[j]
		}
	}
	return infos
}
