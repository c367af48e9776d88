package result

import (
	"encoding/json"
	"strings"
	"testing"
)

type claims struct {
	Header
	Met  bool `json:"met"`
	Rows []struct {
		Name  string  `json:"name,omitempty"`
		Lower float64 `json:"lower"`
		Upper Limit   `json:"upper"`
	} `json:"rows"`
}

func TestAFileMayHoldOnlyWhatItsResultDoes(t *testing.T) {
	for text, want := range map[string]string{
		`{"rows": [{"upper": null, "lower": 1.50e0, "name": "\u00e9<"}], "met": true}`: "",
		`{"rows": [{"name": "", "lower": 1}], "skipped": [ ]}`:                         "",
		`{"met": true, "met": false}`:                                                  `"met" can be read in two ways`,
		`{"met": true, "MET": false}`:                                                  `"met" can be read in two ways`,
		`{"rows": [{}, {"lower": 9, "Lower": 0}]}`:                                     `"rows[1].lower" can be read in two ways`,
		`{"rows": [{"lower": null}]}`:                                                  `"rows[0].lower" can be read in two ways`,
		`{"rows": [{}, {}], "rowſ": [{}]}`:                                             `"rows" can be read in two ways`,
		`{"summary": {"met": true}}`:                                                   `"summary", which this version does not know`,
	} {
		r := new(claims)
		if err := json.Unmarshal([]byte(text), r); err != nil {
			t.Fatal(err)
		}
		if err := faithful([]byte(text), r); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
