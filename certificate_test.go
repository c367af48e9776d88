package tubular

import (
	"testing"

	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/testmodel"
	"github.com/tubular/tubular/result"
)

// These files are never regenerated: users keep theirs too.
func TestStoredCertificatesGoOnProving(t *testing.T) {
	for _, c := range []struct{ stored, model, table string }{
		{"1/certified-audit", "wine-logistic-16", "wine"},
		{"1/certified-distance", "moons-tanh-16-16", "moons"},
	} {
		m, data := testmodel.Zoo(t, c.model, c.table)
		claimed := must(result.LoadUnchecked(testenv.Data(t, "stored/"+c.stored+".json")))
		r, err := Check(t.Context(), claimed, m, data, CheckOptions{Certificates: []string{testenv.Data(t, "stored/"+c.stored+".cert")}})
		if err != nil || !r.Valid {
			t.Errorf("%s: %+v, %v", c.stored, r, err)
		}
	}
}
