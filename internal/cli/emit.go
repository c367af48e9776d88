package cli

import (
	"errors"
	"strings"

	"github.com/tubular/tubular"
)

// emit writes a command's result: as JSON if that was asked for, or else as
// the page that text composes. It also writes --html. Every command ends here.
func (a *app) emit(result tubular.Result, text func(*page)) error {
	a.watchdog.underWay()
	a.endProgress()
	if result.Head().Partial {
		a.warn("stopped early: the result holds, but is partial")
	}
	if result.Head().Shard.Count > 0 && !a.json {
		a.warn("this is one shard; merge needs its --json")
	}
	translateWarnings(result)
	return errors.Join(a.print(result, text), a.writeHTML(result))
}

func (a *app) print(result tubular.Result, text func(*page)) error {
	if a.csv {
		if a.streaming {
			return nil // every row has been printed
		}
		return writeCSV(a.stdout, result)
	}
	if a.json {
		return a.printJSON(result)
	}
	var p page
	text(&p)
	p.sayReading(result)
	return p.writeTo(a.stdout)
}

// textCell keeps a spreadsheet from running users' text as a formula.
func textCell(s string) string {
	start := strings.TrimLeft(s, " \n'") // with the quotes, so that a reader can always take one off
	if start == "" || !strings.ContainsAny(start[:1], "=+-@\t\r") {
		return s
	}
	if strings.Trim(s[1:], "0123456789.") == "" && s[0] == '-' {
		return s // a class named -1
	}
	return "'" + s
}
