package onnx

import (
	"cmp"
	"math"
	"slices"
)

// The operators of this file encode categories and impute missing values.

// keyOf returns the text by which a constant is looked up.
func keyOf(a scalar) string {
	switch a.s.(type) {
	case nil:
		return number(a.x + 0).label() // −0 is 0
	case text:
		return a.label()
	}
	unsupported("it looks up a computed value, so the function jumps; only an input, or another encoder's result, can be encoded")
	return ""
}

// places returns the place of each key, which must be of the same kind as the input.
func (c *call) places(keys *tensor) map[string]int {
	if keys == nil || len(keys.data) == 0 || (keys.typ == typeString) != (c.in(0).typ == typeString) {
		refuse("it has no categories for an input of type %v", c.in(0).typ)
	}
	places := make(map[string]int, len(keys.data))
	for k, key := range keys.data {
		if _, twice := places[keyOf(key)]; twice {
			refuse("it lists the category %q twice, and runtimes differ on which counts", key.label())
		}
		places[keyOf(key)] = k
	}
	return places
}

// indicators returns on where an element of t has the place that a new axis counts, and off elsewhere.
func (c *call) indicators(t *tensor, axis, n int, values *tensor, place func(scalar) int) *tensor {
	found := c.apply(typeInt64, t, func(a scalar) scalar { return number(float64(place(a))) })
	return c.build(values.typ, slices.Insert(slices.Clone(t.shape), axis, n), func(pos []int) scalar {
		return c.each(found.at(slices.Concat(pos[:axis], pos[axis+1:])), func(k scalar) scalar {
			return values.data[int(truth(int(k.x) == pos[axis]).x)]
		})
	})
}

func oneHotEncoder(c *call) *tensor {
	keys, open := cmp.Or(c.attr("cats_int64s", typeInt64), c.attr("cats_strings", typeString)), c.int("zeros", 1) != 0
	places := c.places(keys)
	t := lookedUp(c.in(0), keys.data, open)
	return c.indicators(t, t.rank(), len(places), &tensor{typ: Float32, data: []scalar{number(0), number(1)}}, func(a scalar) int {
		if a.s == nil {
			a.x = math.Trunc(a.x)
		}
		k, known := places[keyOf(a)]
		if !known && !open {
			refuse("it fails on the category %q, which another part of the graph takes", a.label())
		} else if !known {
			return -1
		}
		return k
	})
}

func oneHot(c *call) *tensor {
	depth, values := c.in(1).single().index(), c.in(2)
	mustCount("values", values.data, 2)
	t := c.indexing(c.in(0), depth)
	return c.indicators(t, wrap(c.int("axis", -1), t.rank()+1), depth, values, func(a scalar) int {
		if keyOf(a); a.x < 0 && c.node.opset >= 11 {
			return int(a.x) + depth
		}
		return int(a.x)
	})
}

// indexing notes that the features in t are indices below n. It returns t without them.
func (c *call) indexing(t *tensor, n int) *tensor {
	if !slices.ContainsFunc(t.data, isTraced) {
		return t
	}
	if n < 1 || n > maxFeatures {
		refuse("%w: an input has %d categories, and the limit is %d", errTooLarge, n, maxFeatures)
	}
	return lookedUp(t, c.intList(upTo(n)).data, false)
}

// mapping returns the value at each element's key, or else otherwise.
func (c *call) mapping(keys, values *tensor, otherwise scalar) *tensor {
	places := c.places(keys)
	if values == nil {
		refuse("it has no values")
	}
	mustCount("values", values.data, len(keys.data))
	return c.apply(values.typ, lookedUp(c.in(0), keys.data, !math.IsNaN(otherwise.x)), func(a scalar) scalar {
		if k, known := places[keyOf(a)]; known {
			return values.data[k]
		}
		return otherwise
	})
}

// fallback returns an encoder's value of that type for an unknown key.
func (c *call) fallback(typ Type) scalar {
	c.ignore("default_int64", "default_float", "default_string")
	given, usual := c.attr("default_int64", typeInt64), number(-1)
	if typ == typeString {
		given, usual = c.attr("default_string", typeString), word("_Unused")
	} else if typ.IsFloat() {
		given, usual = c.attr("default_float", Float32), number(0)
	}
	if given = cmp.Or(c.attr("default_tensor", typ), given); given != nil {
		return given.single()
	}
	return usual
}

func labelEncoder(c *call) *tensor {
	list := func(stem string) *tensor {
		return cmp.Or(c.attr(stem+"_strings", typeString), c.attr(stem+"_int64s", typeInt64), c.attr(stem+"_floats", Float32), c.tensorAttr(stem+"_tensor").unpacked(c.budget))
	}
	keys, values := list("keys"), list("values")
	if keys == nil || values == nil {
		unsupported("it needs keys and values; export with version 2 or later of ai.onnx.ml")
	}
	return c.mapping(keys, values, c.fallback(values.typ))
}

func categoryMapper(c *call) *tensor {
	keys, values, typ := c.attr("cats_strings", typeString), c.attr("cats_int64s", typeInt64), typeInt64
	if c.in(0).typ != typeString {
		keys, values, typ = values, keys, typeString
	}
	return c.mapping(keys, values, c.fallback(typ))
}

// imputer replaces NaN, and so is the identity on real numbers.
func imputer(c *call) *tensor {
	c.ignore("replaced_value_int64")
	replaced := c.attr("replaced_value_float", Float32)
	if replaced == nil || !math.IsNaN(replaced.single().x) {
		refuse("replacing a number by another makes the function jump; mark missing values as NaN, or impute the data beforehand and export the rest")
	}
	t := c.real(0)
	fill := c.perFeature("imputed_value_floats", c.table().shape[1], math.NaN())
	return c.build(t.typ, t.shape, func(pos []int) scalar {
		a, value := t.at(pos), fill(pos[len(pos)-1])
		if f, ok := a.feature(); ok {
			return f.impute(value.x)
		} else if a.varies() && !isCategory(a) && !isTraced(a) {
			return a
		}
		return c.each(a, func(a scalar) scalar {
			if math.IsNaN(a.x) {
				return value
			}
			return a
		})
	})
}
