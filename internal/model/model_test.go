package model

import (
	"strings"
	"testing"
)

func TestLabelsMeanClasses(t *testing.T) {
	for _, c := range []struct {
		names, label string
		want         int
	}{
		{"cat,dog", "DOG", 1}, {"cat,dog", "1.0", 1}, {"cat,dog", "2", -1}, {"cat,dog", "0.5", -1}, {"a,A", "A", 1},
		{"caf\u00e9,tea", "cafe\u0301", 0}, {"1,0", "0", 1}, {"3,7", "7.0", 1}, {"3,7", "1", -1}, {"0,1", "True", 1}, {"-1,1", "−1", 0}, {"Ab,aB", "ab", -1},
	} {
		got, err := Class(&Model{names: strings.Split(c.names, ",")}, c.label)
		if (err != nil) != (c.want < 0) || err == nil && got != c.want {
			t.Errorf("%+v: class %d, error %v", c, got, err)
		}
	}
}
