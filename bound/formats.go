package bound

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/tubular/tubular/internal/theorem"
	"github.com/tubular/tubular/pfaffian"
)

var (
	inG      = formatInput("g", "format (α, β, s) of g")
	inOther  = formatInput("h", "format (α', β', s') of h")
	inShared = flag("shared", "whether g and h use one chain")
)

var formatStatements = []Statement{{
	ID: "activation", Kind: Format, Source: "Example 2.3, Table 1",
	Summary: "Format of an activation",
	Formula: "read from its chain, which the command format prints",
	Example: "name=gelu",
	Inputs:  []Input{{Name: "name", Meaning: "the activation", Range: "a name such as tanh", parse: parseActivation, step: -1}},
	evaluate: func(a arguments) (outcome, error) {
		chain := a["name"].chain
		return formatObject(chain.Format(), Field{"autonomous", strconv.FormatBool(chain.Autonomous())})
	},
}, {
	ID: "format-sum", Kind: Format, Source: "Lemma 2.4, Remark 2.5",
	Summary: "Format of g + h",
	Formula: "(max α, max β, s + s'), with length s if the chain is shared",
	Example: "g=[2,1,1] h=[3,1,2]",
	Inputs:  []Input{inG, inOther, inShared},
	evaluate: func(a arguments) (outcome, error) {
		return formatObject(pfaffian.Sum(a.triple("g"), a.triple("h"), a["shared"].flag))
	},
}, {
	ID: "format-product", Kind: Format, Source: "Lemma 2.4, Remark 2.5",
	Summary: "Format of g·h",
	Formula: "(max α, β + β', s + s'), with length s if the chain is shared",
	Example: "g=[2,1,4] h=[2,3,4] shared=true",
	Inputs:  []Input{inG, inOther, inShared},
	evaluate: func(a arguments) (outcome, error) {
		return formatObject(pfaffian.Product(a.triple("g"), a.triple("h"), a["shared"].flag))
	},
}, {
	ID: "format-derivative", Kind: Format, Source: "Lemma 2.4",
	Summary:  "Format of a partial derivative of g",
	Formula:  "(α, α + β − 1, s)",
	Example:  "g=[2,1,1]",
	Inputs:   []Input{inG},
	evaluate: func(a arguments) (outcome, error) { return formatObject(pfaffian.Derivative(a.triple("g"))) },
}, {
	ID: "format-compose", Kind: Format, Source: "Lemma 2.6, Remark 2.7",
	Summary: "Format of h∘g",
	Formula: "((α'+1)β + α − 1, ββ', ms + s'); for autonomous h, (α' + α + β − 1, β', ms + s'); for polynomial h, (α, ββ', ms)",
	Note:    "β counts as at least 1. If g is affine, the format of h itself is valid and smaller.",
	Example: "g=[2,1,1] h=[2,1,1] autonomous=true",
	Inputs: []Input{inG, inOther, whole("m", "components of g; 1 by default", 1, maxCount).optional(),
		flag("autonomous", "whether h is autonomous"), flag("shared", "whether the components of g use one chain")},
	evaluate: func(a arguments) (outcome, error) {
		return formatObject(pfaffian.Compose(a.triple("h"), a.triple("g"),
			pfaffian.Composition{Components: a.intOr("m", 1), Shared: a["shared"].flag, Autonomous: a["autonomous"].flag}))
	},
}, {
	ID: "network-format-autonomous", Kind: Format, Source: "Proposition 4.1",
	Summary: "Format of a network with one autonomous activation",
	Formula: "(ℓ(α+β−1) − β + 1, β, sh); with an output map, (ℓ(α+β−1) + α', β', sh + s'm)",
	Note:    "SiLU, GELU, Mish, Gaussian and arctan are not autonomous: use network-format.",
	Example: "alpha=2 beta=1 s=1 depth=3 h=250",
	Inputs: []Input{inAlpha, whole("beta", inBeta.Meaning, 1, maxCount), whole("s", inS.Meaning, 1, maxCount), inDepth, inH,
		whole("m", "components of the output map", 1, maxCount).optional(), formatInput("output", "format of an autonomous output map").optional()},
	Hypotheses: []Hypothesis{hypothesis("autonomous", "every activation, and any output map, is autonomous")},
	evaluate:   autonomousNetwork,
}, {
	ID: "network-format", Kind: Format, Source: "Proposition 4.1, for any activations",
	Summary:  "Format of a network's logits",
	Formula:  "from A = b = 1 and g = S = 0, for each layer: A = max(A, g + a(b)), b = o(b), g = A + b − 1, S += its chain lengths; then (A, b, S)",
	Note:     "a(b) and o(b) are the top degrees of the layer's derivative polynomials and values at an argument of degree b.",
	Example:  `'layers=[{"silu":3},{"silu":2}]'`,
	Inputs:   []Input{inLayers},
	evaluate: func(a arguments) (outcome, error) { return formatObject(a.networkFormat()) },
}, {
	ID: "softmax-format", Kind: Format, Source: "Examples 4.4 and 4.6, Corollary 4.7",
	Summary: "Format of a difference of softmax outputs",
	Formula: "(2ℓ + 3, 1, h + 2m)",
	Note:    "For sigmoid or tanh units. The logits have the same boundary and a smaller format (X1).",
	Example: "depth=2 h=5 m=3",
	Inputs:  []Input{inDepth, inH, inM},
	evaluate: func(a arguments) (outcome, error) {
		if err := atMost("depth", a.int("depth"), "h", a.int("h")); err != nil {
			return outcome{}, err
		}
		return formatObject(pfaffian.Format{Alpha: 2*a.int("depth") + 3, Beta: 1, S: a.int("h") + 2*a.int("m")})
	},
}}

func autonomousNetwork(a arguments) (outcome, error) {
	err := atMost("depth", a.int("depth"), "h", a.int("h"))
	if a.has("output") && !a.has("m") {
		err = cmp.Or(err, errors.New("missing m (components of the output map), which output needs"))
	}
	if err != nil {
		return outcome{}, err
	}
	f := a.format()
	gradient, length := a.int("depth")*(f.Alpha+f.Beta-1), f.S*a.int("h")
	if !a.has("output") {
		return formatObject(pfaffian.Format{Alpha: gradient - f.Beta + 1, Beta: f.Beta, S: length})
	}
	out := a.triple("output")
	if out.S == 0 && out.Beta > 0 {
		return outcome{}, errors.New("output: a polynomial is not autonomous; leave it out for an affine output")
	}
	return formatObject(pfaffian.Format{Alpha: gradient + out.Alpha, Beta: out.Beta, S: length + out.S*a.int("m")})
}

func (a arguments) networkFormat() pfaffian.Format {
	values, length := theorem.Affine, 0
	for _, layer := range a["layers"].layers {
		var next theorem.Degrees
		for _, u := range layer {
			next = next.Join(values.Activate(u.chain))
			length += u.count * len(u.chain.Links)
		}
		values = next
	}
	return values.Format(length)
}
