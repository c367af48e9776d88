package report

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/testenv"
)

// A tab shows pages in Chromium. Its test fails on any message in the console,
// and on any request but that for the page.
type tab struct {
	testing.TB
	ctx context.Context

	mutex  sync.Mutex
	page   string // its address
	faults []string
}

func newTab(t testing.TB) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopClock := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &tab{TB: t, ctx: ctx}
	t.Cleanup(func() {
		for _, fault := range b.takeFaults() {
			t.Error(fault)
		}
		closeTab()
		stopBrowser()
		stopClock()
	})
	if err := chromedp.Listen(ctx, b.watch); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.EmulateViewport(1200, 900))
	return b
}

func (b *tab) watch(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if url := e.Request.URL; url == b.page || strings.HasPrefix(url, "data:") {
			return
		}
	case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown, *log.EventEntryAdded:
	default:
		return
	}
	b.faults = append(b.faults, fmt.Sprintf("%T %.600s", event, must(json.Marshal(event))))
}

func (b *tab) takeFaults() (faults []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	faults, b.faults = b.faults, nil
	return faults
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b *tab) open(page string) {
	b.Helper()
	address := saved(b, page)
	b.mutex.Lock()
	b.page = address
	b.mutex.Unlock()
	b.do(chromedp.Navigate(address))
}

func evaluate[T any](b *tab, script string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	if err != nil {
		b.Fatalf("%s: %v", script, err)
	}
	return value
}

func (b *tab) strings(expression string) []string {
	b.Helper()
	return evaluate[[]string](b, expression)
}

func (b *tab) click(selector string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func TestBrowserWatchSeesFaults(t *testing.T) {
	b := newTab(t)
	b.open(`<!DOCTYPE html><link rel="icon" href="data:,"><img src="picture"><script>console.log(1); undefinedName</script>`)
	faults := strings.Join(b.takeFaults(), "\n")
	for _, want := range []string{"RequestWillBeSent", "ConsoleAPICalled", "ExceptionThrown"} {
		if !strings.Contains(faults, want) {
			t.Errorf("%s went unseen among %s", want, faults)
		}
	}
}

func TestBrowserShowsEveryPageCleanly(t *testing.T) {
	b := newTab(t)
	b.do(chromedp.EmulateViewport(360, 800))
	for name, r := range samples(t) {
		b.open(render(r, Options{}))
		if width := evaluate[int](b, "document.documentElement.scrollWidth"); width > 360 {
			t.Errorf("%s is %d pixels wide on a screen of 360", name, width)
		}
		const background = "getComputedStyle(document.body).backgroundColor"
		before := evaluate[string](b, background)
		if evaluate[string](b, "document.getElementById('theme').click();"+background) == before {
			t.Errorf("%s: the theme stays %s", name, before)
		}
		for _, fault := range b.takeFaults() {
			t.Errorf("%s: %s", name, fault)
		}
	}
}

func TestBrowserExploresAnAudit(t *testing.T) {
	m, d := load(t, "moons-tanh-16-16", "moons", tubular.ModelOptions{ClassNames: []string{"upper", "lower"}})
	r := figuredAudit(t, m, d, tubular.DistanceOptions{})
	b := newTab(t)
	b.open(render(r, Options{}))
	fragile := inOrder(r.Rows)
	every := func(tubular.Row) bool { return true }
	want(b, rowNumbers, firstPage(fragile, every)...)

	// The slider, by keyboard, and then at each radius of the summary.
	const cursor = "document.querySelector('.cursor circle').cx.baseVal.value"
	before := evaluate[float64](b, cursor)
	b.do(chromedp.Focus(chromedp.CSS("#eps-slider")), chromedp.KeyEvent(kb.End))
	if evaluate[float64](b, cursor) <= before || !evaluate[bool](b, "byId('eps').value === byId('eps-slider').value") {
		t.Error("the slider does not move ε")
	}
	for _, at := range r.Summary.At {
		enter(b, "eps", fmt.Sprint(at.Eps))
		want(b, "#readout b", fmt.Sprintf("%d (%.1f%%)", at.Proved, float64(1000*at.Proved/at.Total)/10), strconv.Itoa(at.Undecided), strconv.Itoa(at.Attacked))
	}

	// Filters.
	enter(b, "eps", "0.2")
	enter(b, "state-filter", "proved")
	want(b, rowNumbers, firstPage(fragile, func(r tubular.Row) bool { return r.Proved(0.2) })...)
	enter(b, "state-filter", "attacked")
	enter(b, "class-filter", "1")
	want(b, rowNumbers, firstPage(fragile, func(r tubular.Row) bool { return r.Attacked(0.2) && r.Class == 1 })...)
	enter(b, "state-filter", "")
	enter(b, "class-filter", "")
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "42"))
	want(b, rowNumbers, "42")
	enter(b, "search", "no such thing")
	want(b, "#shown", "No row matches.")
	enter(b, "search", "")

	// Choosing rows, by mouse and keyboard.
	b.click("#rows tbody tr:nth-child(3)")
	want(b, "#detail-title", fmt.Sprint("Row ", fragile[2].Row))
	b.do(chromedp.KeyEvent(kb.PageDown), chromedp.KeyEvent(kb.ArrowDown))
	want(b, "#detail-title", fmt.Sprint("Row ", fragile[3+pageSize].Row))
	if plane := evaluate[string](b, "document.querySelector('#why .chart').ariaLabel"); !strings.Contains(plane, fmt.Sprintf("row %d ", fragile[3+pageSize].Row)) {
		t.Errorf("the detail shows %q", plane)
	}
	b.do(chromedp.KeyEvent(kb.End))
	want(b, "#detail-title", fmt.Sprint("Row ", fragile[len(fragile)-1].Row))
	enter(b, "search", strconv.Itoa(fragile[*r.Summary.Correct-1].Row)) // the furthest has no figure
	want(b, "#why *")
	enter(b, "search", "")

	// Sorting, both ways, and paging.
	b.click("#rows th:first-child button")
	want(b, rowNumbers, firstPage(r.Rows, every)...)
	b.click("#next")
	want(b, rowNumbers, firstPage(r.Rows[pageSize:], every)...)
	b.click("#rows th:first-child button")
	slices.Reverse(r.Rows)
	want(b, rowNumbers, firstPage(r.Rows, every)...)
}

func TestBrowserAnswersQuestions(t *testing.T) {
	b := newTab(t)
	askQuestions(b)

	// A printed page says which rows it has, and shows their whole IDs.
	enter(b, "search", "")
	enter(b, "label-filter", "0")
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"}))
	const whole = `[...document.querySelectorAll('#filtered, #rows td.id')].map((e) => String(e.clientWidth > 0 && e.scrollWidth <= e.clientWidth))`
	if got := b.strings(whole); len(got) < 2 || slices.Contains(got, "false") {
		t.Errorf("in print, these are whole: %q", got)
	}
}

func TestBrowserSavesAChart(t *testing.T) {
	b, folder := newTab(t), t.TempDir()
	b.open(render(imageAudit(t), Options{}))
	must(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}))
	b.click(".save")
	var file []byte
	for ; len(file) == 0 && b.ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		file, _ = os.ReadFile(filepath.Join(folder, "accuracy-against-eps.svg")) // absent until it is whole
	}
	var chart struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Texts   []string `xml:"text"`
	}
	if err := xml.Unmarshal(file, &chart); err != nil || !slices.Contains(chart.Texts, "Accuracy") || !strings.Contains(string(file), `stroke="rgb(11, 105, 179)"`) {
		t.Errorf("the saved chart does not stand alone (%v): %.600s", err, file)
	}
}

func TestBrowserKeepsTextAsText(t *testing.T) {
	const name = "</script><img src=x onerror=console.log(1)>"
	m, d := load(t, "ring-sigmoid-8", "ring", tubular.ModelOptions{ClassNames: []string{name, `<!--<b>"&'`}})
	d.Columns, d.IDs = []string{name, "<b>y"}, slices.Repeat([]string{name}, len(d.Rows))
	r := figuredAudit(t, m, d, tubular.DistanceOptions{Rows: tubular.RowRange{End: 12}})
	r.Files[0].Name = "<b>.onnx"
	b := newTab(t)
	b.open(render(r, Options{}))
	want(b, "img, main :not(#readout *):is(b), .masthead b")
	for _, place := range []string{"#rows td", "#class-filter option", "#detail dd", "#why td", ".block td"} {
		if !slices.ContainsFunc(texts(b, place), func(text string) bool { return strings.Contains(text, name) }) {
			t.Errorf("%s does not show the name: %q", place, texts(b, place))
		}
	}
	if !slices.ContainsFunc(texts(b, ".chart text"), func(text string) bool { return strings.HasPrefix(text, name[:13]) }) {
		t.Error("no chart shows the name")
	}
}

// BenchmarkLargeAudit measures a page of 10,000 images, and the time from the
// request to its first frame with the table filled. The renderer's CPU time is
// what counts on a busy machine.
func BenchmarkLargeAudit(b *testing.B) {
	const rows = 10_000
	m := must(tubular.Load(testenv.Data(b, "zoo/trained/mnist-sigmoid-64.onnx"), tubular.ModelOptions{}))
	d := must(tubular.LoadData(testenv.Data(b, "zoo/data/mnist-test-200.npy"), m,
		tubular.DataOptions{Labels: testenv.Data(b, "zoo/data/mnist-test-200-labels.npy")}))
	d.Rows, d.Truth = slices.Repeat(d.Rows, rows/len(d.Rows)), slices.Repeat(d.Truth, rows/len(d.Truth))
	page, t := render(figuredAudit(b, m, d, tubular.DistanceOptions{}), Options{}), newTab(b)
	must(chromedp.Call(t.ctx, performance.Enable, performance.EnableParams{}))
	cpu := func() float64 {
		metrics := must(chromedp.Call(t.ctx, performance.GetMetrics, struct{}{})).Metrics
		return metrics[slices.IndexFunc(metrics, func(m *performance.Metric) bool { return m.Name == "ProcessTime" })].Value
	}
	t.open("<!DOCTYPE html><link rel=icon href=data:,>") // starts the renderer
	before := cpu()
	for b.Loop() {
		t.open(page)
		must(chromedp.Run(t.ctx, chromedp.Evaluate[bool]("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 0, true)))", chromedp.EvalAwaitPromise)))
		want(t, "#shown", "1 to 18 of 10000")
	}
	b.ReportMetric((cpu()-before)/float64(b.N), "cpu-s/op")
	b.ReportMetric(float64(len(page))/1e6, "MB")
}
