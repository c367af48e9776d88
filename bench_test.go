package tubular

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/testenv"
)

// BenchmarkAudit shows how an audit of MNIST rows scales with rows and threads.
func BenchmarkAudit(b *testing.B) {
	m, err := Load(testenv.Data(b, "zoo/trained/mnist-tanh-128.onnx"), ModelOptions{})
	if err != nil {
		b.Fatal(err)
	}
	images, err := LoadData(testenv.Data(b, "zoo/data/mnist-test-200.npy"), m, DataOptions{})
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct{ rows, threads int }{{1000, 1}, {1000, 2}, {10000, 1}, {10000, 2}} {
		b.Run(fmt.Sprintf("rows=%d/threads=%d", c.rows, c.threads), func(b *testing.B) {
			data := *images
			data.Rows = nil
			for i := range c.rows {
				data.Rows = append(data.Rows, slices.Clone(images.Rows[i%len(images.Rows)]))
			}
			var o AuditOptions
			o.Threads = c.threads
			for b.Loop() {
				if _, err := Audit(b.Context(), m, &data, o); err != nil {
					b.Fatal(err)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(b.Elapsed().Seconds()*1e3/float64(b.N*c.rows), "ms/row")
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}
