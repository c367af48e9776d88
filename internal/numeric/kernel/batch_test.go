package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// wholeNumbers returns a matrix with spare columns, on which all sums here are exact.
func wholeNumbers(rng *rand.Rand, rows, cols int) Mat {
	m := NewMat(rows, cols+3)
	for i := range m.Data {
		m.Data[i] = float64(rng.IntN(19) - 9)
	}
	m.Cols = cols
	return m
}

func randomLinks(rng *rand.Rand, n, of int) (links []Link) {
	for _, row := range rng.Perm(of)[:n] {
		links = append(links, Link{rng.Int32N(int32(of)), int32(row)})
	}
	return links
}

func TestAddLinked(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for trial := range 140 {
			const n = 110
			cols := BatchLanes * (1 + trial%7)
			c, b, w := wholeNumbers(rng, n, cols), wholeNumbers(rng, n, cols), wholeNumbers(rng, n, n)
			to, from := randomLinks(rng, trial%10, n), randomLinks(rng, rng.IntN(n), n)
			want := slices.Clone(c.Data)
			for _, f := range from {
				for _, t := range to {
					for j, x := range b.Row(int(f.Row)) {
						want[int(t.Row)*c.Stride+j] += w.Row(int(f.Weights))[t.Weights] * x
					}
				}
			}
			if AddLinked(&c, to, &w, &b, from); !slices.Equal(c.Data, want) {
				t.Fatalf("%d rows to %d, of %d columns", len(from), len(to), cols)
			}
		}
	})
}

func TestBySign(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		lines := []Line{{1, 2}, {3, 4}, {-5, 6}, {7, -8}, {0, 9}, {2, 0}}
		for trial := range 64 {
			a := wholeNumbers(rng, rng.IntN(9), max(1, trial%8*BatchLanes))
			index, sum := make([]int32, a.Rows), wholeNumbers(rng, 1, a.Cols).Row(0)
			want, wantSum := slices.Clone(a.Data), slices.Clone(sum)
			for i := range index {
				index[i] = rng.Int32N(3)
				for j, x := range a.Row(i) {
					line := lines[2*index[i]]
					if math.Signbit(x) {
						line = lines[2*index[i]+1]
					}
					want[i*a.Stride+j], wantSum[j] = x*line.Slope, wantSum[j]+x*line.Shift
				}
			}
			if BySign(a, index, lines, sum); !slices.Equal(a.Data, want) || !slices.Equal(sum, wantSum) {
				t.Fatalf("%d rows of %d columns", a.Rows, a.Cols)
			}
		}
	})
}

func TestBatchesRefuseAnIndexOutOfRange(t *testing.T) {
	a, w, inside := NewMat(2, BatchLanes), NewMat(2, 2), []Link{{1, 1}}
	for name, call := range map[string]func(){
		"row of c":    func() { AddLinked(&a, []Link{{0, 2}}, &w, &a, inside) },
		"column of w": func() { AddLinked(&a, []Link{{-1, 0}}, &w, &a, inside) },
		"row of w":    func() { AddLinked(&a, inside, &w, &a, []Link{{2, 0}}) },
		"line":        func() { BySign(a, []int32{0, 1}, make([]Line, 3), make([]float64, BatchLanes)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() != badView {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}
