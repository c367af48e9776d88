package dataset

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/model"
)

func variables(t testing.TB, n int) model.Subject {
	f, err := model.ParseFormula("x1", n)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestRowsOnDemandAreThoseInMemory(t *testing.T) {
	const text = "a,g,b\n1,x,0.5\n?,y,2\n3,x,-4\n"
	var both [2]*Data
	for i := range both {
		var err error
		both[i], err = ReadData("t", strings.NewReader(text), variables(t, 2), DataOptions{Keep: []string{"g"}, SkipBadRows: true, OnDemand: i == 1})
		if err != nil {
			t.Fatal(err)
		}
		defer both[i].Close()
		if groups, err := Text(both[i], "g"); err != nil || !slices.Equal(groups, []string{"x", "y", "x"}) {
			t.Errorf("groups %q, error %v", groups, err)
		}
		want := []Feature{{Min: 1, Max: 3, Deviation: 1, Whole: true}, {Min: -4, Max: 0.5, Deviation: 2.25}}
		if got := Profile(both[i], 2); !slices.Equal(got, want) {
			t.Errorf("profile %v", got)
		}
	}
	for i, want := range both[0].Rows {
		if got, err := both[1].Row(i); err != nil || !reflect.DeepEqual(got, want) || Readable(both[1], i) != (want != nil) {
			t.Errorf("row %d is %v, want %v; error %v", i, got, want, err)
		}
	}
	if both[1].Rows != nil || both[1].Len() != 3 || !reflect.DeepEqual(Files(both[0]), Files(both[1])) {
		t.Errorf("on demand: %+v", both[1])
	}
}

func TestHeaderIsMatchedToVariables(t *testing.T) {
	f, err := model.ParseFormula("x-2*y", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"y,x\n2,1\n", "x,y,id\n1,2,3\n", "a,b,y\n1,2,0\n"} {
		if d, err := ReadData("t", strings.NewReader(text), f, DataOptions{}); err != nil || !slices.Equal(d.Rows[0], []float64{1, 2}) {
			t.Errorf("%q: %v, %v", text, d, err)
		}
	}
}

func TestDeviationAtEveryScale(t *testing.T) {
	for _, unit := range []float64{0x1p-1070, 1e-200, 1, 1e200, 1.9e307} {
		d := &Data{}
		for _, v := range []float64{2, 4, 4, 4, 5, 5, 7, 9} { // their deviation is 2
			d.Rows = append(d.Rows, []float64{v * unit, unit})
		}
		if got := deviations(d, 2); math.Abs(got[0]/unit-2) > 1e-14 || got[1] != 0 {
			t.Errorf("in units of %g: %v", unit, got)
		}
	}
}

func TestPixelsGetNoWarningOfSpread(t *testing.T) {
	const pixels = 64
	d := &Data{Rows: [][]float64{make([]float64, pixels), slices.Repeat([]float64{1}, pixels)}}
	d.Rows[1][0] = 0.001 // a corner
	if warnings := spreadWarning(Metric{}, d, pixels, new(Space).categorical); warnings != nil {
		t.Errorf("an image: %q", warnings)
	}
	d.Columns = append([]string{"rate"}, make([]string, pixels-1)...)
	if warnings := spreadWarning(Metric{}, d, pixels, new(Space).categorical); len(warnings) != 1 || !strings.Contains(warnings[0], "1000 times") {
		t.Errorf("a table: %q", warnings)
	}
}

// BenchmarkOpenArray checks, hashes and profiles an NPY file of a million values.
func BenchmarkOpenArray(b *testing.B) {
	const side = 1000
	var points table.Points
	for i := range side {
		points.Values = append(points.Values, slices.Repeat([]float64{0, float64(i%256) / 255}, side/2))
	}
	var file bytes.Buffer
	path := filepath.Join(b.TempDir(), "x.npy")
	if table.WriteNPY(&file, points) != nil || os.WriteFile(path, file.Bytes(), 0o600) != nil {
		b.Fatal("cannot write", path)
	}
	for s := variables(b, side); b.Loop(); {
		if d, err := LoadData(path, s, DataOptions{OnDemand: true}); err != nil || d.Close() != nil {
			b.Fatal(err)
		}
	}
}
