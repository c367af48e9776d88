package result

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// faithful refuses a text that says more, or other, than the result that was decoded from it.
// The decoder passes over unknown keys and nulls, ignores letter case, and lets the last of
// two keys win. Another reader could then see claims that a check never saw.
func faithful(text []byte, r Result) error {
	decoded, err := json.Marshal(r)
	if err != nil {
		return err
	}
	var stored bytes.Buffer
	if err := json.Compact(&stored, text); err != nil {
		return err
	}
	return sameValue("", stored.Bytes(), decoded)
}

// emptyValues are those with which a key may be left out.
var emptyValues = []string{"0", "false", "null", `""`, "[]", "{}"}

// sameValue compares two compact values. The decoded one is nil if its key is not there.
func sameValue(path string, stored, decoded json.RawMessage) error {
	switch {
	case bytes.Equal(stored, decoded), decoded == nil && slices.Contains(emptyValues, string(stored)):
		return nil
	case decoded == nil:
		return fmt.Errorf("it has the key %.80q, which this version does not know and so cannot check", path)
	case stored[0] == '{' && decoded[0] == '{':
		return sameMembers(path, stored, decoded)
	case stored[0] == '[' && decoded[0] == '[':
		return sameItems(path, stored, decoded)
	case sameScalar[float64](stored, decoded), sameScalar[string](stored, decoded):
		return nil
	}
	return ambiguous(path)
}

func ambiguous(path string) error {
	return fmt.Errorf("its key %.80q can be read in two ways: it is repeated, or holds a value of the wrong kind", path)
}

func sameScalar[T comparable](stored, decoded json.RawMessage) bool {
	var a, b *T
	return json.Unmarshal(stored, &a) == nil && json.Unmarshal(decoded, &b) == nil && a != nil && b != nil && *a == *b
}

// sameMembers goes through the stored keys one by one, since a map would hide a repeated one.
func sameMembers(path string, stored, decoded json.RawMessage) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(decoded, &members); err != nil {
		return err
	}
	if path != "" {
		path += "."
	}
	in := json.NewDecoder(bytes.NewReader(stored))
	if _, err := in.Token(); err != nil {
		return err
	}
	for in.More() {
		token, err := in.Token()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if err := in.Decode(&value); err != nil {
			return err
		}
		key := fmt.Sprint(token)
		if err := sameValue(path+key, value, members[key]); err != nil {
			return err
		}
	}
	return nil
}

func sameItems(path string, stored, decoded json.RawMessage) error {
	var a, b []json.RawMessage
	if json.Unmarshal(stored, &a) != nil || json.Unmarshal(decoded, &b) != nil || len(a) != len(b) {
		return ambiguous(path)
	}
	for i := range a {
		if err := sameValue(fmt.Sprintf("%s[%d]", path, i), a[i], b[i]); err != nil {
			return err
		}
	}
	return nil
}
