package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// telling is the fewest rows whose range, or whose being whole, says something of a column.
const telling = 30

// advice holds what the data suggest of the columns of a table, and the options do not say.
type advice struct {
	binary []int     // those that hold 0 and 1
	whole  []int     // the others that hold whole numbers
	seen   []Feature // their ranges, or nil if there is a domain
}

// survey looks at the data, or at the table that gives its spread if that is not nil.
func (s *Space) survey(from *Data) {
	n := len(s.names)
	if !s.Table {
		return
	}
	s.binary = BinaryColumns(s.data, n)
	if from = cmp.Or(from, s.data); from.Len() < telling {
		return
	}
	profile := Profile(from, n)
	for j, f := range profile {
		if _, binary := slices.BinarySearch(s.binary, j); f.Whole && f.Min < f.Max && !binary {
			s.whole = append(s.whole, j)
		}
	}
	if s.domain == nil {
		s.seen = profile
	}
}

// Doubts names the first few features in which a point near the row x is unlike the data: 0/1
// columns that are neither, other whole columns that are not whole, and those out of range.
func (s *Space) Doubts(x, point []float64) (fractional, notWhole, outside []string) {
	const listed, noise = 10, 1e-6
	note := func(names *[]string, j int, doubtful bool) {
		if doubtful && len(*names) < listed {
			*names = append(*names, s.data.Column(j))
		}
	}
	for _, j := range s.binary {
		note(&fractional, j, !s.categorical(j) && min(math.Abs(point[j]), math.Abs(point[j]-1)) > noise)
	}
	for _, j := range s.whole {
		note(&notWhole, j, point[j] != x[j] && math.Abs(point[j]-math.Round(point[j])) > noise)
	}
	for j, f := range s.seen {
		room := noise * f.Range()
		_, binary := slices.BinarySearch(s.binary, j)
		note(&outside, j, !s.categorical(j) && !binary && (point[j] < min(f.Min, x[j])-room || point[j] > max(f.Max, x[j])+room))
	}
	return fractional, notWhole, outside
}

// Warnings says where the options may mislead about the data as a whole. The metric is as the caller gave it.
func (s *Space) Warnings(metric Metric) ([]string, error) {
	warnings := spreadWarning(metric, s.data, len(s.names), s.categorical)
	stems, err := s.oneHotStems()
	if len(stems) > 0 {
		warnings = append(warnings, fmt.Sprintf("some columns look like categories, but move one by one. Add %s to hold them, and `Switch` to let them change",
			strings.Join(converted(stems, func(stem string) string { return "`OneHot` '" + stem + "*'" }), " ")))
	}
	return warnings, err
}

// oneHotStems returns the beginnings, such as "job_", that only 0/1 columns have, of which no row
// has two at 1. Those that are frozen or known as categories are left out.
func (s *Space) oneHotStems() (stems []string, err error) {
	sets, profile := map[string][]int{}, []Feature(nil)
	if len(s.binary) > 1 && s.data.Len() >= telling {
		profile = Profile(s.data, len(s.names))
	}
	for j := range profile {
		name := s.data.Column(j)
		for cut := range name {
			if cut > 0 && strings.ContainsRune(separators, rune(name[cut])) {
				if stem := name[:cut+1]; sets[stem] == nil {
					stems = append(stems, stem)
				}
				sets[name[:cut+1]] = append(sets[name[:cut+1]], j)
			}
		}
	}
	unfit := func(j int) bool {
		f := profile[j]
		return !f.Whole || f.Min < 0 || f.Max > 1 || s.categorical(j)
	}
	free := func(j int) bool { return s.scale == nil || s.scale[j] != 0 }
	stems = slices.DeleteFunc(stems, func(stem string) bool {
		return len(sets[stem]) < 2 || slices.ContainsFunc(sets[stem], unfit) || !slices.ContainsFunc(sets[stem], free)
	})
	for i := 0; i < s.data.Len() && len(stems) > 0; i++ {
		x, err := s.data.Row(i)
		if err != nil {
			return nil, err
		}
		stems = slices.DeleteFunc(stems, func(stem string) bool { return x != nil && sumOf(x, sets[stem]) > 1 })
	}
	all := slices.Clone(stems)
	return slices.DeleteFunc(stems, func(stem string) bool {
		return slices.ContainsFunc(all, func(shorter string) bool { return shorter != stem && strings.HasPrefix(stem, shorter) })
	}), nil
}

func sumOf(x []float64, features []int) (sum float64) {
	for _, j := range features {
		sum += x[j]
	}
	return sum
}
