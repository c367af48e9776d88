package figure

import "testing"

func TestImageShapes(t *testing.T) {
	for _, c := range []struct {
		shape []int
		table bool
		want  *ImageShape
	}{
		{[]int{784}, false, &ImageShape{28, 28, 1, false}},
		{[]int{1, 8, 6}, true, &ImageShape{8, 6, 1, false}},
		{[]int{3, 8, 6}, false, &ImageShape{8, 6, 3, false}},
		{[]int{8, 6, 3}, false, &ImageShape{8, 6, 3, true}},
		{[]int{64}, true, nil},
		{[]int{60}, false, nil},
		{[]int{2, 30}, false, nil},
	} {
		if got := Image(c.shape, c.table); (got == nil) != (c.want == nil) || got != nil && *got != *c.want {
			t.Errorf("%v: got %v, want %v", c.shape, got, c.want)
		}
	}
}
