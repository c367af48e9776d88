package cli

import (
	"os"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// quietStart is how long a run may take without showing a bar.
const quietStart = 300 * time.Millisecond

// A progressBar shows on standard error how much is done and the time left.
type progressBar struct {
	container *mpb.Progress
	bar       *mpb.Bar
}

// startProgress returns the function that moves the bar, or nil if standard
// error is not a terminal. The bar is gone after the next warning or result.
func (a *app) startProgress(unit string) func(done, total int) {
	a.endProgress()
	if a.supervised {
		return a.progressEvents(unit)
	}
	if f, ok := a.stderr.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		return nil
	}
	start := time.Now()
	return func(done, total int) {
		if a.bar == nil {
			if time.Since(start) < quietStart {
				return
			}
			container := mpb.New(mpb.WithOutput(a.stderr), mpb.WithWidth(pageWidth/2))
			a.bar = &progressBar{container, container.New(0,
				mpb.BarStyle().Lbound("").Filler("━").Tip("╸").Padding("─").Rbound(""),
				mpb.PrependDecorators(decor.CountersNoUnit("%d of %d "), decor.Name(unit+" ")),
				mpb.AppendDecorators(decor.NewAverageETA(decor.ET_STYLE_GO, start, nil), decor.Name(" left")),
			)}
		}
		a.bar.bar.SetTotal(int64(total), false)
		a.bar.bar.SetCurrent(int64(done))
	}
}

func (a *app) endProgress() {
	if a.bar != nil {
		a.bar.bar.Abort(true)
		a.bar.container.Wait()
		a.bar = nil
	}
}
