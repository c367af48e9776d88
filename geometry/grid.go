package geometry

import (
	"bytes"
	"math/big"
	"slices"
	"time"

	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/zeroset"
	"github.com/tubular/tubular/result"
)

// GridOptions choose a network of Prop 4.11.
type GridOptions struct {
	// Dim is the number of inputs, and Thresholds the even number on each axis.
	Dim        int `json:"dim"`
	Thresholds int `json:"thresholds"`
}

// GridResult is a network of Prop 4.11, and what the theorem says of it.
type GridResult struct {
	result.Header
	Options GridOptions `json:"options"`
	// Width is the number of sigmoid units, and Steepness their spacing.
	Width     int     `json:"width"`
	Steepness float64 `json:"steepness"`
	// Box holds the whole boundary.
	Box result.Box `json:"box"`
	// Components is the number of components of the boundary, and DegreeAtLeast a
	// lower bound on its maximal degree.
	Components    *big.Int `json:"components"`
	DegreeAtLeast *big.Int `json:"degree_at_least"`
	// ONNX is the model's file. Its one float32 output is positive for class 1.
	ONNX []byte `json:"-"`
}

// Within these limits every weight and bias is exact in float32.
const maxGridDim, maxGridWidth = 256, 1 << 16

// Grid builds the one-layer sigmoid network whose boundary has about as many
// components as a network of its width can have.
func Grid(o GridOptions) (*GridResult, error) {
	start, n, m := time.Now(), o.Dim, o.Thresholds
	switch {
	case n < 1 || n > maxGridDim:
		return nil, message.BadOption("`Dim` %d: the number of inputs must be from 1 to %d", n, maxGridDim)
	case m < 0 || m%2 != 0:
		return nil, message.BadOption("`Thresholds` %d: the number of thresholds must be even, and not negative", m)
	case m > maxGridWidth/n-2:
		return nil, message.BadOption("`Thresholds` %d: the network would be wider than the limit of %d units", m, maxGridWidth)
	}
	grid := zeroset.Grid(n, m)
	var file bytes.Buffer
	if err := onnx.Write(&file, grid.Net, onnx.Float32); err != nil {
		return nil, err
	}
	regions := new(big.Int).Exp(big.NewInt(int64(m/2+1)), big.NewInt(int64(n)), nil)
	r := &GridResult{
		Header: request.NewHeader("geometry grid"), Options: o, Width: grid.Net.Units(), Steepness: zeroset.Steepness(n),
		Box: slices.Repeat(result.Box{result.Range(grid.Side)}, n), Components: regions, DegreeAtLeast: new(big.Int).Lsh(regions, 1), ONNX: file.Bytes(),
	}
	if n == 1 {
		r.Components = r.DegreeAtLeast // each region has two ends
	}
	request.Finish(r, start)
	return r, nil
}
