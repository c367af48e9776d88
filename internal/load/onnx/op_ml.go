package onnx

import (
	"cmp"
	"slices"
)

// The operators of this file belong to the domain ai.onnx.ml.

// table returns the first input as a matrix with one row for each sample.
func (c *call) table() *tensor {
	t := c.in(0)
	if t.typ == typeString || t.rank() < 1 || t.rank() > 2 {
		refuse("its input, %v %v, is not a table of numbers", t.typ, t.shape)
	}
	return t.reshaped(size(t.shape[:t.rank()-1]), t.shape[t.rank()-1])
}

// perFeature returns a list attribute that has one value, or one for each feature.
func (c *call) perFeature(name string, features int, otherwise float64) func(int) scalar {
	t := c.attr(name, Float32)
	switch {
	case t == nil:
		return func(int) scalar { return number(otherwise) }
	case len(t.data) == 1:
		return func(int) scalar { return t.data[0] }
	}
	mustCount(name, t.data, features)
	return func(i int) scalar { return t.data[i] }
}

func scaler(c *call) *tensor {
	t := c.table()
	shift, scale := c.perFeature("offset", t.shape[1], 0), c.perFeature("scale", t.shape[1], 1)
	return c.build(Float32, t.shape, func(pos []int) scalar {
		return c.binary(opMul, c.binary(opSub, t.at(pos), shift(pos[1])), scale(pos[1]))
	}).reshaped(c.in(0).shape...)
}

func normalizer(c *call) *tensor {
	var out *tensor
	switch by := c.string("norm", "MAX"); by {
	case "L1":
		out = c.normalise(c.table(), 1, normL1)
	case "L2":
		out = c.overNorm(c.table(), 1, (*call).length)
	default:
		unsupported("runtimes differ on the norm %q; normalise the data beforehand and export the rest", by)
	}
	out = out.reshaped(c.in(0).shape...)
	out.typ = Float32
	return out
}

func arrayFeatureExtractor(c *call) *tensor {
	t, indices := c.in(0), c.in(1)
	if t.rank() < 2 {
		t = t.reshaped(1, len(t.data))
	}
	return c.take(t, indices.reshaped(len(indices.data)), t.rank()-1)
}

// classLabels returns the list of integer or string labels, of which there must be n.
func (c *call) classLabels(integers string, n int) *tensor {
	labels := cmp.Or(c.attr(integers, typeInt64), c.attr("classlabels_strings", typeString), &tensor{})
	mustCount("classlabels", labels.data, n)
	return labels
}

func zipMap(c *call) *tensor {
	t := c.table()
	t.labels = c.classLabels("classlabels_int64s", t.shape[1]).data
	return t
}

// linearClassifier returns the label and the scores.
func linearClassifier(c *call) []*tensor {
	c.ignore("multi_class") // how the model was trained
	t, weights, intercepts := c.table(), c.attr("coefficients", Float32), c.attr("intercepts", Float32)
	if weights == nil || intercepts == nil || len(intercepts.data) == 0 {
		refuse("it needs coefficients and an intercept for each class, as skl2onnx writes them")
	}
	if len(intercepts.data) == 1 {
		return c.oneRowClassifier(t, weights, intercepts.data[0])
	}
	rows, features, classes := t.shape[0], t.shape[1], len(intercepts.data)
	mustCount("coefficients", weights.data, classes*features)
	labels := c.classLabels("classlabels_ints", classes)
	c.budget.work.spend(rows * len(weights.data))
	line := func(k int) []scalar {
		return append(slices.Clone(weights.data[k*features:][:features]), intercepts.data[k])
	}
	// A binary model stores (−w, w). Saying so lets the head be read as one logit.
	mirrored := classes == 2 && slices.EqualFunc(line(0), line(1), func(a, b scalar) bool { return a.x == -b.x })
	scores, winners := c.alloc(Float32, []int{rows, classes}), c.alloc(typeInt64, []int{rows})
	for r := range rows {
		x, z := append(slices.Clone(t.data[r*features:][:features]), number(1)), scores.data[r*classes:][:classes]
		for k := range z {
			z[k] = c.dot(x, line(k))
		}
		if mirrored {
			z[0] = c.binary(opSub, number(0), z[1])
		}
		winners.data[r] = c.argmax(z)
	}
	switch transform := c.string("post_transform", "NONE"); transform {
	case "NONE":
	case "SOFTMAX":
		scores = c.normalise(scores, 1, normSoftmax)
	case "LOGISTIC":
		scores = c.apply(Float32, scores, func(a scalar) scalar { return c.unary(function{name: "Sigmoid"}, a) })
	default:
		refuse("the post_transform %q is not supported", transform)
	}
	return []*tensor{c.take(labels.reshaped(classes), winners, 0), scores}
}

// oneRowClassifier gives the second label where its one score is positive. Runtimes
// differ on the two scores that they make of it, so those are not supported.
func (c *call) oneRowClassifier(t, weights *tensor, intercept scalar) []*tensor {
	c.ignore("post_transform")
	features, labels := t.shape[1], c.classLabels("classlabels_ints", 2)
	mustCount("coefficients", weights.data, features)
	if len(c.node.outputs) > 1 && c.node.outputs[1] != "" {
		unsupported("runtimes differ on the scores of a classifier with one row of coefficients; keep its label alone")
	}
	winners := c.build(typeInt64, t.shape[:1], func(pos []int) scalar {
		return c.argmax([]scalar{number(0), c.binary(opAdd, c.dot(t.data[pos[0]*features:][:features], weights.data), intercept)})
	})
	return []*tensor{c.take(labels.reshaped(2), winners, 0)}
}

func linearRegressor(c *call) *tensor {
	t, weights, targets := c.table(), c.attr("coefficients", Float32), c.int("targets", 1)
	if transform := c.string("post_transform", "NONE"); transform != "NONE" {
		refuse("the post_transform %q is not supported", transform)
	}
	if weights == nil || targets < 1 {
		refuse("it needs coefficients for at least one target")
	}
	rows, features := t.shape[0], t.shape[1]
	mustCount("coefficients", weights.data, targets*features)
	intercepts := cmp.Or(c.attr("intercepts", Float32), c.alloc(Float32, []int{targets}))
	mustCount("intercepts", intercepts.data, targets)
	c.budget.work.spend(rows * len(weights.data))
	return c.build(Float32, []int{rows, targets}, func(pos []int) scalar {
		sum := c.dot(t.data[pos[0]*features:][:features], weights.data[pos[1]*features:][:features])
		return c.binary(opAdd, sum, intercepts.data[pos[1]])
	})
}
