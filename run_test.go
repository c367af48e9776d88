package tubular

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tubular/tubular/internal/testmodel"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// planeRows returns n labelled rows for the plane model, of which a few are misclassified.
func planeRows(n int) *Data {
	rng, data := rand.New(rand.NewPCG(5, 6)), &Data{Columns: []string{"a", "b"}}
	for range n {
		x := []float64{rng.NormFloat64(), float64(rng.IntN(4))}
		data.Rows, data.Truth = append(data.Rows, x), append(data.Truth, min(1, rng.IntN(9)))
	}
	return data
}

func TestSelectionAgreesWithMarkingEachRow(t *testing.T) {
	const n = 30
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var list []RowRange
		var marked [n]bool
		for range 1 + rng.IntN(5) {
			r := RowRange{Start: rng.IntN(n)}
			if rng.IntN(8) > 0 {
				r.End = r.Start + 1 + rng.IntN(6)
			}
			for i := r.Start; i < n && (r.End == 0 || i < r.End); i++ {
				marked[i] = true
			}
			list = append(list, r)
		}
		count := 1 + rng.IntN(7)
		want, dealt := make([][]int, count), 0
		for i, chosen := range marked {
			if chosen {
				want[dealt%count] = append(want[dealt%count], i)
				dealt++
			}
		}
		for k := range count {
			if got := slices.Collect(must(choose(RowRange{}, list, n)).rows(Shard{Index: k, Count: count})); !slices.Equal(got, want[k]) {
				t.Fatalf("%v, shard %d/%d: %v, want %v", list, k, count, got, want[k])
			}
		}
	}
}

func TestStreamedAuditIsTheHeldOne(t *testing.T) {
	m, data := testmodel.Plane(t, ModelOptions{}), planeRows(batchRows+50)
	o := AuditOptions{By: []string{"b"}}
	o.Effort = EffortFast
	held := must(Audit(t.Context(), m, data, o))
	var rows []Row
	o.Stream = func(_ Result, batch []Row) error {
		rows = append(rows, batch...)
		return nil
	}
	streamed := must(Audit(t.Context(), m, data, o))
	for _, number := range streamed.Summary.Fragile {
		if len(streamed.Rows) != fragileRows || findRow(streamed.Rows, number) == nil {
			t.Fatalf("of the fragile rows %v, %d were kept", streamed.Summary.Fragile, len(streamed.Rows))
		}
	}
	if streamed.Rows = rows; testmodel.Timeless(t, streamed) != testmodel.Timeless(t, held) {
		t.Error("the streamed audit differs")
	}
	nearest := slices.DeleteFunc(rows, func(r Row) bool { return !*r.Correct })
	slices.SortStableFunc(nearest, func(a, b Row) int { return cmp.Compare(a.Upper, b.Upper) })
	if want := converted(nearest[:fragileRows], func(r Row) int { return r.Row }); !slices.Equal(held.Summary.Fragile, want) {
		t.Errorf("fragile rows %v, want %v", held.Summary.Fragile, want)
	}
}

func TestFailedStreamEndsTheCall(t *testing.T) {
	o := DistanceOptions{Stream: func(Result, []Row) error { return io.ErrShortWrite }}
	if _, err := Distance(t.Context(), testmodel.Plane(t, ModelOptions{}), planeRows(2), o); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("error %v", err)
	}
}

func TestErrorsCanBeToldApart(t *testing.T) {
	m, data := testmodel.Plane(t, ModelOptions{}), &Data{Rows: [][]float64{{1, 1}, {3, 4}}}
	_, err := Load("absent.onnx", ModelOptions{})
	if e, ok := errors.AsType[*FileError](err); !ok || e.Name != "absent.onnx" || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %#v", err)
	}
	_, err = Distance(t.Context(), m, data, DistanceOptions{Center: []float64{1}})
	if e, ok := errors.AsType[*OptionError](err); !ok || e.Option != "Center" {
		t.Errorf("a bad option gives %#v", err)
	}
	_, err = Distance(t.Context(), m, data, DistanceOptions{Domain: Box{{Lo: 0, Hi: 2}}})
	if e, ok := errors.AsType[*RowError](err); !ok || e.Row != 1 {
		t.Errorf("a row outside the domain gives %#v", err)
	}
	if _, err = Merge(must(Distance(t.Context(), m, data, DistanceOptions{}))); !isMismatch(err) {
		t.Errorf("a result that is no shard gives %#v", err)
	}
}

func isMismatch(err error) bool {
	_, is := errors.AsType[*MismatchError](err)
	return is
}

func TestStoppedRunAccountsForLaterBatches(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := DistanceOptions{Effort: EffortFast, Stream: func(Result, []Row) error {
		cancel()
		time.Sleep(2 * grace)
		return nil
	}}
	r := must(Distance(ctx, testmodel.Plane(t, ModelOptions{}), planeRows(batchRows+3), o))
	if !r.Partial || len(r.Skipped) != 3 || r.Skipped[0].Row != batchRows {
		t.Errorf("partial is %v, with the skipped rows %v", r.Partial, r.Skipped)
	}
}
