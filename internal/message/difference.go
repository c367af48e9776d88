package message

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// FirstDifference returns the innermost key at which two JSON objects differ.
func FirstDifference(a, b []byte) string {
	var x, y map[string]json.RawMessage
	if json.Unmarshal(a, &x) != nil || json.Unmarshal(b, &y) != nil {
		return ""
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(x)), slices.Sorted(maps.Keys(y))) {
		if !bytes.Equal(x[key], y[key]) {
			if inner := FirstDifference(x[key], y[key]); inner != "" {
				return inner
			}
			return key
		}
	}
	return ""
}
