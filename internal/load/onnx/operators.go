package onnx

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// newestOpset is the last version of the default operator set that the
// operators were written against.
const newestOpset = 27

// operator is how to run one kind of node.
type operator struct {
	inputs int // the most it takes
	run    func(*call) []*tensor
}

// one makes an operator with a single output.
func one(inputs int, run func(*call) *tensor) operator {
	return operator{inputs, func(c *call) []*tensor { return []*tensor{run(c)} }}
}

const variadic = math.MaxInt

var operators = map[string]operator{
	// Moving elements.
	"Concat":          one(variadic, concat),
	"Constant":        one(0, constant),
	"ConstantOfShape": one(1, constantOfShape),
	"DepthToSpace":    one(1, depthToSpace),
	"Resize":          one(4, resize),
	"Dropout":         one(3, dropout),
	"Expand":          one(2, expand),
	"Flatten":         one(1, flatten),
	"Gather":          one(2, gather),
	"Identity":        one(1, func(c *call) *tensor { return c.in(0) }),
	"OneHot":          one(3, oneHot),
	"Pad":             one(4, pad),
	"Range":           one(3, rangeOp),
	"Reshape":         one(2, reshape),
	"GatherElements":  one(2, gatherElements),
	"GatherND":        one(2, gatherND),
	"ScatterElements": one(3, scatterElements),
	"ScatterND":       one(3, scatterND),
	"Shape":           one(1, shapeOp),
	"Size":            one(1, sizeOp),
	"Slice":           one(5, slice),
	"SpaceToDepth":    one(1, spaceToDepth),
	"Split":           {2, split},
	"Squeeze":         one(2, squeeze),
	"Tile":            one(2, tile),
	"Transpose":       one(1, transpose),
	"Trilu":           one(2, trilu),
	"Unsqueeze":       one(2, unsqueeze),

	// Arithmetic and logic.
	"Add":              one(2, elementwise(opAdd)),
	"Sub":              one(2, elementwise(opSub)),
	"Mul":              one(2, elementwise(opMul)),
	"Div":              one(2, elementwise(opDiv)),
	"Pow":              one(2, elementwise(opPow)),
	"Sum":              one(variadic, elementwise(opAdd)),
	"Max":              one(variadic, elementwise(opMax)),
	"Min":              one(variadic, elementwise(opMin)),
	"Mean":             one(variadic, mean),
	"Mod":              one(2, mod),
	"Cast":             one(1, func(c *call) *tensor { return c.cast(Type(c.int("to", 0))) }),
	"CastLike":         one(2, func(c *call) *tensor { return c.cast(c.in(1).typ) }),
	"Floor":            one(1, rounding(math.Floor)),
	"Ceil":             one(1, rounding(math.Ceil)),
	"Round":            one(1, rounding(math.RoundToEven)),
	"Sign":             one(1, rounding(signOf)),
	"Greater":          one(2, comparison(0, 1, false)),
	"GreaterOrEqual":   one(2, comparison(1, 0, true)),
	"Less":             one(2, comparison(1, 0, false)),
	"LessOrEqual":      one(2, comparison(0, 1, true)),
	"Equal":            one(2, equal),
	"Not":              one(1, not),
	"IsNaN":            one(1, isNaN),
	"Where":            one(3, where),
	"QuantizeLinear":   one(3, quantize),
	"DequantizeLinear": one(3, dequantize),

	// Elementwise functions.
	"Abs":         one(1, abs),
	"Neg":         one(1, neg),
	"Atan":        one(1, pointwise),
	"Celu":        one(1, pointwise),
	"Clip":        one(3, clip),
	"Elu":         one(1, pointwise),
	"Erf":         one(1, pointwise),
	"Exp":         one(1, pointwise),
	"Gelu":        one(1, pointwise),
	"HardSigmoid": one(1, pointwise),
	"HardSwish":   one(1, pointwise),
	"LeakyRelu":   one(1, pointwise),
	"Log":         one(1, pointwise),
	"Mish":        one(1, pointwise),
	"PRelu":       one(2, prelu),
	"Reciprocal":  one(1, pointwise),
	"Relu":        one(1, pointwise),
	"Selu":        one(1, pointwise),
	"Sigmoid":     one(1, pointwise),
	"Sin":         one(1, pointwise),
	"Cos":         one(1, pointwise),
	"Softplus":    one(1, pointwise),
	"Softsign":    one(1, pointwise),
	"Sqrt":        one(1, pointwise),
	"Swish":       one(1, pointwise),
	"Tanh":        one(1, pointwise),

	// Linear maps, pooling and heads.
	"MatMul":                one(2, matMul),
	"Gemm":                  one(3, gemm),
	"Einsum":                one(2, einsum),
	"BatchNormalization":    one(5, batchNorm),
	"LayerNormalization":    one(3, layerNorm),
	"RMSNormalization":      one(2, layerNorm),
	"GroupNormalization":    one(3, groupNorm),
	"InstanceNormalization": one(3, groupNorm),
	"LpNormalization":       one(1, lpNormalization),
	"Conv":                  one(3, conv),
	"ConvTranspose":         one(3, convTranspose),
	"AveragePool":           one(1, averagePool),
	"MaxPool":               one(1, maxPool),
	"GlobalAveragePool":     one(1, globalPool((*call).mean)),
	"GlobalMaxPool":         one(1, globalPool((*call).largest)),
	"ReduceSum":             one(2, reduction(13, (*call).total)),
	"ReduceMean":            one(2, reduction(18, (*call).mean)),
	"ReduceMax":             one(2, reduction(18, folding(opMax))),
	"ReduceMin":             one(2, reduction(18, folding(opMin))),
	"ReduceProd":            one(2, reduction(18, folding(opMul))),
	"ReduceLogSumExp":       one(2, reduction(18, (*call).logSumExp)),
	"ReduceL1":              one(2, reduction(18, (*call).taxicab)),
	"ReduceSumSquare":       one(2, reduction(18, (*call).sumOfSquares)),
	"ReduceL2":              one(2, reduction(18, (*call).length)),
	"ArgMax":                one(1, argExtreme(opMax)),
	"ArgMin":                one(1, argExtreme(opMin)),
	"TopK":                  {2, topOne},
	"Softmax":               one(1, softmax),
	"LogSoftmax":            one(1, softmax),

	// What scikit-learn pipelines use.
	"ai.onnx.ml:ArrayFeatureExtractor": one(2, arrayFeatureExtractor),
	"ai.onnx.ml:CategoryMapper":        one(1, categoryMapper),
	"ai.onnx.ml:LabelEncoder":          one(1, labelEncoder),
	"ai.onnx.ml:OneHotEncoder":         one(1, oneHotEncoder),
	"ai.onnx.ml:Imputer":               one(1, imputer),
	"ai.onnx.ml:LinearClassifier":      {1, linearClassifier},
	"ai.onnx.ml:LinearRegressor":       one(1, linearRegressor),
	"ai.onnx.ml:Normalizer":            one(1, normalizer),
	"ai.onnx.ml:Scaler":                one(1, scaler),
	"ai.onnx.ml:ZipMap":                one(1, zipMap),
}

// What to do about a model that is refused.
const (
	adviceFloat   = "export the floating-point model, before its activations are quantised"
	adviceNumeric = "export the numeric part of the pipeline, and encode the data beforehand"
	adviceLayers  = "rebuild that part from affine layers, pooling, normalisation, products and elementwise activations, or export the model without it"
)

// advice says what to do about unsupported operators, by a part of the name.
var advice = []struct {
	parts []string
	text  string
}{
	{[]string{"Quantize", "QLinear", "Integer"}, "rounded activations make the function jump; " + adviceFloat},
	{[]string{"com.microsoft"}, "it is private to ONNX Runtime; use the model as exported, before ONNX Runtime optimised it"},
	{[]string{"Encoder", "Vectorizer", "String", "Binarizer"}, adviceNumeric},
	{[]string{"Tree"}, "a tree's output jumps, so use a verifier for tree ensembles"},
	{[]string{"SVM"}, "kernel machines are not networks; export a LinearSVC, LogisticRegression or MLPClassifier"},
	{[]string{"Attention"}, "export with operator set 22 or earlier, which spells attention out"},
	{[]string{"LSTM", "GRU", "RNN", "Loop", "Scan", "If"}, "export by tracing, with loops unrolled and shapes fixed"},
}

// checkOperators refuses the first node that has no operator here.
func (g *protoGraph) checkOperators() {
	for _, n := range g.nodes {
		if _, ok := operators[n.operator()]; !ok {
			unsupported("%v: this operator is not supported: %s", n, cmp.Or(adviceFor(n.operator()), adviceLayers))
		}
		if n.opset < 1 {
			refuse("%v: the model does not say which version of the operator it means", n)
		}
	}
}

func adviceFor(op string) string {
	for _, a := range advice {
		for _, part := range a.parts {
			if strings.Contains(op, part) {
				return a.text
			}
		}
	}
	return ""
}

// checkWeights refuses NaN in a weight, and infinity where it is not a bound or a mask.
func (g *protoGraph) checkWeights() {
	checked := map[string]bool{}
	for _, n := range g.nodes {
		bound := slices.Contains([]string{"Clip", "Max", "Min", "Add", "Where"}, n.op) || strings.HasPrefix(n.op, "Cast")
		for _, name := range n.inputs {
			t := g.stored[name]
			if t == nil || checked[name] {
				continue
			}
			checked[name] = true
			for i := range size(t.shape) {
				if a := t.element(i); math.IsNaN(a.x) || math.IsInf(a.x, 0) && !bound {
					refuse("%v: element %d of the weight %q is %v", n, i, name, a.x)
				}
			}
		}
	}
}
