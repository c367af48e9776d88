package tubular

import (
	"testing"

	"github.com/tubular/tubular/internal/testmodel"
)

var fewInputs = map[string]string{"moons": "moons-tanh-16-16", "spiral": "spiral-tanh-32-32", "ring": "ring-sigmoid-8", "iris": "iris-tanh-8"}

func exactRows(t testing.TB, m *Model, data *Data) {
	t.Helper()
	r, err := Distance(t.Context(), m, data, DistanceOptions{Run: Run{Threads: 1}})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range r.Rows {
		if row.Status != "exact" {
			t.Errorf("%+v", row)
		}
	}
}

func TestFewInputsGiveExactDistances(t *testing.T) {
	for table, model := range fewInputs {
		m, data := testmodel.Zoo(t, model, table)
		exactRows(t, m, data)
	}
}

func BenchmarkExactDistances(b *testing.B) {
	for table, model := range fewInputs {
		b.Run(table, func(b *testing.B) {
			m, data := testmodel.Zoo(b, model, table)
			for b.Loop() {
				exactRows(b, m, data)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e3/float64(b.N*len(data.Rows)), "ms/row")
		})
	}
}
