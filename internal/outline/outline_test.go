package outline

import (
	"math"
	"math/rand/v2"
	"testing"
)

// area is signed, so that holes subtract.
func area(rings [][]Point) (sum float64) {
	for _, ring := range rings {
		for k, p := range ring {
			q := ring[(k+1)%len(ring)]
			sum += (p[0]*q[1] - q[0]*p[1]) / 2
		}
	}
	return sum
}

func disc(x, y, radius float64) Scores {
	return func(p Point) []float64 { return []float64{0, radius - math.Hypot(p[0]-x, p[1]-y)} }
}

func TestDiscAndHole(t *testing.T) {
	rings, want := Trace(disc(0.5, 0.45, 0.3), 12, 9, nil), math.Pi*0.09
	if len(rings[0]) != 2 || len(rings[1]) != 1 || math.Abs(area(rings[1])-want) > 1e-3 || math.Abs(area(rings[0])-1+want) > 1e-3 {
		t.Errorf("%d and %d rings, of areas %g and %g", len(rings[0]), len(rings[1]), area(rings[0]), area(rings[1]))
	}
}

func TestSeedFindsAnIsland(t *testing.T) {
	island := disc(0.375, 0.375, 0.08)
	if rings := Trace(island, 4, 4, nil); rings[1] != nil {
		t.Fatal("the island should lie between the first samples")
	}
	if rings := Trace(island, 4, 4, []Point{{0.3, 0.375}}); len(rings[1]) != 1 {
		t.Errorf("%d islands", len(rings[1]))
	}
}

func TestRegionsTileTheSquare(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		noise := func(Point) []float64 { return []float64{rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64()} }
		total := 0.0
		for _, rings := range Trace(noise, 3, 2, nil) {
			total += area(rings)
		}
		if math.Abs(total-1) > 1e-9 {
			t.Fatalf("the regions cover %g of the square", total)
		}
	}
}
