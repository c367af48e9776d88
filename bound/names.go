package bound

import (
	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/internal/theorem"
	"github.com/tubular/tubular/pfaffian"
)

// Inputs that several statements share.
var (
	inN      = whole("n", "dimension", 1, maxDimension)
	inM      = whole("m", "number of classes", 2, maxCount)
	inAlpha  = whole("alpha", "degree α of the chain", 1, maxCount)
	inBeta   = whole("beta", "degree β of the function", 0, maxCount)
	inS      = whole("s", "length of the chain", 0, maxCount)
	inBetas  = listOf(whole("betas", "degree of each equation", 0, maxCount))
	inK      = whole("k", "variables that the chain uses; all by default", 1, maxDimension).optional()
	inC      = whole("c", "codimension", 1, maxDimension)
	inI      = whole("i", "index of the section", 0, maxDimension)
	inJ      = whole("j", "dimension of the section", 1, maxDimension)
	inRank   = whole("rank", "at least the rank of the map through which f sees x; n is safe", 0, maxDimension)
	inEps    = nonNegative("eps", "radius ε of the tube")
	inRho    = positive("rho", "radius ρ of the ball")
	inT      = positive("t", "threshold of the condition number")
	inSigma  = positive("sigma", "standard deviation σ")
	inSides  = listOf(positive("sides", "side lengths of the box"))
	inZ      = nonNegative("z", "radius over σ")
	inDepth  = whole("depth", "number ℓ of hidden layers", 1, maxCount)
	inH      = whole("h", "number of hidden units", 1, maxCount)
	inWidth  = whole("width", "number w of hidden units", 1, maxCount)
	inWidths = listOf(whole("widths", "units in each hidden layer", 1, maxCount))
	inL      = natural("L", "largest integer weight, over a common denominator")
	inP      = Input{Name: "P", Meaning: "the weights over a common denominator, a row for each unit",
		Range: "rows of whole numbers, such as [[1,0],[1,-2]]", parse: parseMatrix, step: -1}
	inLayers = Input{Name: "layers", Meaning: "units of each activation in each hidden layer",
		Range: `a list such as [{"sigmoid":3},{"tanh":2,"gelu":1}]`, parse: parseLayers, step: -1}
)

func (a arguments) format() pfaffian.Format {
	return pfaffian.Format{Alpha: a.int("alpha"), Beta: a.int("beta"), S: a.int("s")}
}

func (a arguments) shallow() theorem.Shallow {
	return theorem.Shallow{N: a.int("n"), L: a.number("L"), Width: a.intOr("width", 1)}
}

func (a arguments) lattice() *theorem.Lattice { return theorem.NewLattice(a["P"].matrix) }

// u is ε/ρ for a tube, and 1/t for a tail.
func (a arguments) u() magnitude.Number {
	if a.has("t") {
		return magnitude.One.Div(a.number("t"))
	}
	return a.number("eps").Div(a.number("rho"))
}

// pairs counts the boundaries in a union bound: one, unless classes are given.
func (a arguments) pairs() magnitude.Number { return magnitude.Int(theorem.Pairs(a.intOr("m", 2))) }
