// Package report makes one self-contained HTML page of a result. The page
// depends on the result's JSON alone, timing aside.
package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"sync"

	"github.com/tubular/tubular"
)

// Options say what a page leaves out.
type Options struct {
	// Redact leaves out feature values, and what would give them away: images, maps
	// of the data, centres, the sizes of changes, the rows' IDs, groups and condition numbers.
	Redact bool
	// Credit, if not empty, says whose work the data is.
	Credit string
}

var (
	//go:embed assets/page.html
	pageHTML string
	//go:embed assets/page.css
	pageCSS string
	//go:embed assets/charts.css
	chartsCSS string
	//go:embed assets/page.js
	pageJS string
	//go:embed assets/audit.js
	auditJS string
	//go:embed assets/filters.js
	filtersJS string
	//go:embed assets/map.js
	mapJS string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	script := pageJS + filtersJS + mapJS + auditJS
	sum := sha256.Sum256([]byte(script))
	// The browser itself then refuses any request, and any script but ours.
	policy := "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"policy":  func() string { return policy },
		"style":   func() template.CSS { return template.CSS(pageCSS + chartsCSS) },
		"typeset": typeset,
		"script":  func() template.JS { return template.JS(script) },
	}).Parse(pageHTML))
})

// Write writes the page of a result.
func Write(w io.Writer, result tubular.Result, o Options) error {
	p := newPage(result.Head(), o)
	switch r := result.(type) {
	case *tubular.AuditResult:
		p.audit(r)
	case *tubular.CompareResult:
		p.compare(r)
	case *tubular.VerifyResult:
		p.verify(r)
	case *tubular.TubeResult:
		p.tube(r)
	case *tubular.TailResult:
		p.tail(r)
	case *tubular.ZerosResult:
		p.zeros(r)
	case *tubular.DegreeResult:
		p.degree(r)
	case *tubular.SmoothResult:
		p.smooth(r)
	case *tubular.ComponentsResult:
		p.components(r)
	case *tubular.GridResult:
		p.grid(r)
	case *tubular.SurveyResult:
		p.survey(r)
	case *tubular.BoundResult:
		p.bound(r)
	default:
		return fmt.Errorf("a result of %s has no page: those of audit, compare, verify, tube, tail, geometry and a bound do", result.Head().Command)
	}
	return pageTemplate().Execute(w, p)
}
