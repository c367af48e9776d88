package tubular

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// emptyResults makes, for each command, the value that its JSON is read into.
var emptyResults = map[string]func() Result{
	// Distances.
	"audit":    func() Result { return new(AuditResult) },
	"distance": func() Result { return new(DistanceResult) },
	"predict":  func() Result { return new(PredictResult) },
	"inspect":  func() Result { return new(InspectResult) },

	// Probabilities.
	"tube": func() Result { return new(TubeResult) },
	"tail": func() Result { return new(TailResult) },

	// Theory.
	"format":     func() Result { return new(FormatResult) },
	"bound":      func() Result { return new(BoundResult) },
	"bound list": func() Result { return new(BoundListResult) },

	// Geometry.
	"geometry zeros":      func() Result { return new(ZerosResult) },
	"geometry degree":     func() Result { return new(DegreeResult) },
	"geometry smooth":     func() Result { return new(SmoothResult) },
	"geometry components": func() Result { return new(ComponentsResult) },
	"geometry grid":       func() Result { return new(GridResult) },
	"geometry survey":     func() Result { return new(SurveyResult) },
}

// maxResultBytes limits the size of a stored result.
const maxResultBytes = 4 << 30

// LoadResult is [ReadResult] for a file. Errors, and those of [Merge], name it.
func LoadResult(path string) (Result, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer f.Close()
	result, err := ReadResult(f)
	if err != nil {
		return nil, fileError(path, err)
	}
	result.Head().source = path
	return result, nil
}

// ReadResult reads the JSON of any command, as this or an earlier version wrote
// it. The result is a pointer to that command's type, such as [*AuditResult].
func ReadResult(r io.Reader) (Result, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxResultBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) == 0:
		return nil, errors.New("the file is empty")
	case int64(len(text)) > maxResultBytes:
		return nil, fmt.Errorf("the file is over the limit of %d GiB", maxResultBytes>>30)
	}
	var h Header
	if err := json.Unmarshal(text, &h); err != nil {
		return nil, fmt.Errorf("truncated, or not the output of tubular --json: %w", err)
	}
	empty, known := emptyResults[h.Command]
	switch {
	case h.Schema < 1:
		return nil, errors.New("not the output of tubular --json: it has no schema")
	case h.Schema > schema || !known:
		return nil, fmt.Errorf("a result of %q in schema %d, which this version cannot read; tubular %s wrote it",
			h.Command, h.Schema, h.Version)
	}
	result := empty()
	err = json.Unmarshal(text, result)
	if stored, ok := result.(interface{ check() error }); ok && err == nil {
		err = stored.check()
	}
	if err != nil {
		return nil, fmt.Errorf("damaged result of %s: %w", h.Command, err)
	}
	return result, nil
}
