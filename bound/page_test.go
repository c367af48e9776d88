package bound

import (
	goflag "flag"
	"os"
	"strings"
	"testing"
	"text/template"
)

var update = goflag.Bool("update", false, "rewrite docs/bounds.md")

const pagePath = "../docs/bounds.md"

func TestReferencePageIsCurrent(t *testing.T) {
	page := template.Must(template.New("page.tmpl").Funcs(template.FuncMap{
		"example": func(s Statement) Value { return value(t, "%s %s", s.ID, s.Example).Value },
	}).ParseFiles("testdata/page.tmpl"))
	var want strings.Builder
	if err := page.Execute(&want, Statements()); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(pagePath, []byte(want.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(pagePath); err != nil || string(got) != want.String() {
		t.Errorf("docs/bounds.md is stale (%v); run: go test ./bound -run ReferencePage -update", err)
	}
}
