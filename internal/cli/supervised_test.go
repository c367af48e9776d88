package cli

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testenv"
)

func supervised(t *testing.T, stdin io.Reader, args ...string) (code int, events []event) {
	t.Helper()
	var stderr strings.Builder
	code = Main(append([]string{"--supervised", "--json"}, args...), stdin, io.Discard, &stderr)
	for line := range strings.Lines(stderr.String()) {
		var e event
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatalf("%q is no event: %v", line, err)
		}
		events = append(events, e)
	}
	if len(events) == 0 {
		t.Fatalf("%v sent no event", args)
	}
	return code, events
}

func TestSupervised(t *testing.T) {
	model, data := testenv.Data(t, "zoo/trained/iris-tanh-8.onnx"), testenv.Data(t, "zoo/data/iris.csv")
	open, caller := io.Pipe()
	defer caller.Close()

	code, events := supervised(t, open, "distance", model, data, "--rows=0:3")
	if last := events[len(events)-1]; code != exitDone || last.Event != "progress" || *last.Done != 3 || *last.Total != 3 {
		t.Errorf("a whole run exits with %d after %+v", code, last)
	}
	for kind, args := range map[string][]string{
		"option":   {"audit", model, data, "--no-such-flag"},
		"file":     {"audit", "absent.onnx", data},
		"row":      {"audit", model, data, "--domain=0:1"},
		"unproved": {"audit", model, data, "--rows=0:3", "--require=100:1"},
	} {
		if _, events := supervised(t, open, args...); events[len(events)-1].Kind != kind {
			t.Errorf("%v ends with %+v, want the kind %s", args, events[len(events)-1], kind)
		}
	}
	if code, _ := supervised(t, strings.NewReader(""), "tube", model, "--gauss=1", "--eps=0.1", "--samples=1e9"); code != exitInterrupted {
		t.Errorf("a run whose caller has gone exits with %d", code)
	}
}
