//go:build !amd64 || purego

package kernel

// Set names the kernels in use: "avx2" or "portable".
func Set() string { return "portable" }

func (s *strip) run()                           { s.runGo() }
func packWhole(dst []float64, b Mat)            { packWholeGo(dst, b) }
func transpose(dst, src Mat)                    { transposeGo(dst, src) }
func dot(x, y []float64) float64                { return dotGo(x, y) }
func absSum(x []float64) float64                { return absSumGo(x) }
func axpy(alpha float64, x, y []float64)        { axpyGo(alpha, x, y) }
func mulVec(y []float64, a Mat, x []float64)    { mulVecGo(y, a, x) }
func addRows(y, data []float64, rows *rowSum)   { rows.addEach(y, data, len(rows.start)) }
func exp(dst, x []float64)                      { expGo(dst, x) }
func tanh(dst, x []float64)                     { tanhGo(dst, x) }
func sigmoid(dst, x []float64)                  { sigmoidGo(dst, x) }
func piecewise(h, d, x []float64, p *Piecewise) { piecewiseGo(h, d, x, p) }
