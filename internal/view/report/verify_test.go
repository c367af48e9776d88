package report

import (
	"strings"
	"testing"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/testenv"
)

func refutedProperty(t testing.TB) *tubular.VerifyResult {
	m := must(tubular.Load(testenv.Data(t, "zoo/trained/iris-tanh-8.onnx"), tubular.ModelOptions{Raw: true}))
	property := must(tubular.LoadProperty(testenv.Data(t, "properties/wide-petals.vnnlib")))
	return must(tubular.Verify(t.Context(), m, property, tubular.VerifyOptions{}))
}

func regressorAudit(t testing.TB) *tubular.AuditResult {
	m := must(tubular.Load(testenv.Data(t, "regressors/petal-width-mlp.onnx"), tubular.ModelOptions{Within: 0.1}))
	data := must(tubular.LoadData(testenv.Data(t, "zoo/data/iris.csv"), m, tubular.DataOptions{Ignore: []string{"petal width (cm)"}}))
	return figuredAudit(t, m, data, tubular.DistanceOptions{Rows: tubular.RowRange{End: 10}})
}

func TestRegressorsPageSpeaksOfOutputs(t *testing.T) {
	r := regressorAudit(t)
	text := render(r, Options{})
	for _, want := range []string{"change their output by less than 0.1", "Distance against output", "--within 0.1", "1 output"} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(text, "keep their class") || strings.Contains(text, "Which classes border") {
		t.Error("the page speaks of classes")
	}
	if strings.Contains(render(r, Options{Redact: true}), `"output":`) {
		t.Error("a redacted page has the outputs")
	}
}
