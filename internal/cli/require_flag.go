package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/view/phrase"
)

// A requireFlag collects EPS:SHARE[:ROWS]. It reads ROWS as a class, until [resolveGroups] knows better.
type requireFlag []tubular.Requirement

func (f *requireFlag) Type() string { return "EPS:SHARE[:ROWS]" }

func (f *requireFlag) String() string {
	return phrase.Joined(*f, " ", func(r tubular.Requirement) string {
		return strings.TrimSuffix(phrase.Exactly(r.Eps)+":"+phrase.Exactly(r.Share)+":"+r.Class, ":")
	})
}

func (f *requireFlag) Set(s string) error {
	parts := strings.SplitN(s, ":", 3)
	if len(parts) < 2 || slices.Contains(parts, "") {
		return errors.New("give EPS:SHARE, EPS:SHARE:CLASS or EPS:SHARE:COLUMN=VALUE, such as 0.1:0.95")
	}
	if number, isPercent := strings.CutSuffix(parts[1], "%"); isPercent {
		parts[1] = number + "e-2" // dividing by 100 would round twice
	}
	eps, errEps := parseNumber(parts[0])
	share, errShare := parseNumber(parts[1])
	*f = append(*f, tubular.Requirement{Eps: eps, Share: share, Class: strings.Join(parts[2:], "")})
	return errors.Join(errEps, errShare)
}

// resolveGroups reads each requirement's class as COLUMN=VALUE, unless the model has
// such a class, as it may: "<=50K". It returns all the columns that group the rows.
func resolveGroups(m *tubular.Model, o *tubular.AuditOptions) []string {
	columns := slices.Clone(o.By)
	for i := range o.Require {
		need := &o.Require[i]
		column, value, found := strings.Cut(need.Class, "=")
		if _, err := model.Class(m, need.Class); err == nil || !found || column == "" {
			continue
		}
		// A dummy column may have an = of its own, and is then told by --by.
		for _, by := range o.By {
			if rest, ok := strings.CutPrefix(need.Class, by+"="); ok {
				column, value = by, rest
			}
		}
		need.Class, need.Column, need.Value = "", strings.TrimSpace(column), strings.TrimSpace(value)
		columns = append(columns, need.Column)
	}
	return columns
}
