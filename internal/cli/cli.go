// Package cli is the tubular command: flags, progress and printing, with one
// file for each command. The mathematics is behind the root package.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
)

// Exit codes.
const (
	exitDone        = 0
	exitUnproved    = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

// errUnproved marks the failure of a requirement, as opposed to bad input.
var errUnproved = errors.New("requirement not met")

// An app is one run of the program: its streams and the flags of every command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	json, csv  bool
	supervised bool
	threads    int
	timeLimit  time.Duration
	shard      shardFlag
	html       htmlFlags
	files      runFiles
	tables     []*tubular.Data

	watchdog  watchdog
	streaming bool // a long run has begun to print its rows
	bar       *progressBar
	stopTimer context.CancelFunc
	interrupt context.CancelFunc
}

// Main runs the program and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	// Schedulers stop a job with SIGTERM. A second signal ends the program at once.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	signal.Ignore(syscall.SIGPIPE)

	a := &app{stdin: stdin, stdout: ignoreClosing(stdout), stderr: stderr, watchdog: watchdog{abandoned: make(chan struct{})}, stopTimer: func() {}}
	a.files, a.interrupt = newRunFiles(args, stdout), stop
	root := a.rootCommand()
	root.SetArgs(shieldFormula(args))
	context.AfterFunc(ctx, func() { a.watchdog.abandonAfter(signalGrace) })
	err := a.watchdog.watch(func() error {
		defer a.closeTables()
		defer a.endProgress()
		defer func() { a.stopTimer() }()
		return root.ExecuteContext(ctx)
	})
	if err != nil {
		a.fail(err)
	}
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, errUnproved), errors.Is(err, errInvalid), errors.Is(err, errAbandoned):
		return exitUnproved
	case err != nil:
		return exitBadInput
	}
	return exitDone
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "tubular",
		Short: "How close are a classifier's inputs to its decision boundary? With proof.",
		Example: `  tubular demo
  tubular audit model.onnx data.csv`,
		Version:           tubular.Version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.prepare,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("tubular {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.IntVar(&a.threads, "threads", 0, "compute on `N` threads (default: every core)")
	flags.DurationVar(&a.timeLimit, "time-limit", 0, "stop after this `TIME`, such as 30s or 5m, and keep what is done")
	flags.BoolVar(&a.supervised, "supervised", false, "for a calling program: write messages as JSON, and stop when standard input ends")

	addGroup(root, "Distances of your data:",
		a.withFigures(a.demoCommand()), a.withFigures(a.auditCommand()), a.distanceCommand(), a.predictCommand(), a.inspectCommand())

	addGroup(root, "Properties:", a.verifyCommand())

	addGroup(root, "Probabilities under noise:", a.withHTML(a.tubeCommand()), a.withHTML(a.tailCommand()))

	addGroup(root, "Formats and bounds:", a.formatCommand(), a.withHTML(a.boundCommand()))

	addGroup(root, "The boundary itself:", a.geometryCommand())

	addGroup(root, "Stored results:", a.checkCommand(), a.withHTML(a.compareCommand()), a.withHTML(a.mergeCommand()), a.reportCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// prepare checks the global flags and starts the clock of --time-limit.
func (a *app) prepare(cmd *cobra.Command, args []string) error {
	if err := a.files.read(args...); err != nil {
		return err
	}
	cmd.SetContext(withFiles(cmd.Context(), &a.files))
	if a.csv && a.json {
		return errors.New("give --csv or --json, not both")
	}
	if a.threads < 0 {
		return fmt.Errorf("--threads %d: the number of threads cannot be negative", a.threads)
	}
	if a.timeLimit < 0 {
		return fmt.Errorf("--time-limit %v: the time cannot be negative", a.timeLimit)
	}
	if a.timeLimit > 0 {
		ctx, cancel := context.WithTimeout(cmd.Context(), a.timeLimit)
		a.stopTimer = cancel
		cmd.SetContext(ctx)
		context.AfterFunc(ctx, func() { a.watchdog.abandonAfter(timeLimitGrace) })
	}
	if a.supervised {
		return a.supervise(args)
	}
	return nil
}

// run returns the settings of a long call that stops as soon as it is told to,
// with a progress bar that counts unit.
func (a *app) run(unit string) tubular.Run {
	a.watchdog.underWay()
	return a.runAfterSetUp(unit)
}

// runAfterSetUp is run for a call that cannot stop until it first reports progress.
func (a *app) runAfterSetUp(unit string) tubular.Run {
	move := a.startProgress(unit)
	return tubular.Run{Threads: a.threads, Shard: tubular.Shard(a.shard), Progress: func(done, total int) {
		a.watchdog.underWay()
		if move != nil {
			move(done, total)
		}
	}}
}

// warn writes one warning to standard error.
func (a *app) warn(format string, args ...any) {
	a.endProgress()
	text := printable(withFlags(fmt.Sprintf(format, args...)))
	if a.supervised {
		a.send(event{Event: "warning", Message: text})
	} else {
		fmt.Fprintln(a.stderr, "warning:", text)
	}
}

// fail writes the error that ends the run to standard error.
func (a *app) fail(err error) {
	text := printableLines(withFlags(err.Error()))
	if a.supervised {
		a.send(event{Event: "error", Kind: errorKind(err), Message: text})
	} else {
		fmt.Fprintln(a.stderr, "tubular:", text)
	}
}

// needs accepts exactly the named arguments, and names those that are missing.
func needs(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("missing %s\nUsage: %s", strings.Join(names[len(args):], " and "), cmd.UseLine())
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q\nUsage: %s", args[len(names)], cmd.UseLine())
		}
		return nil
	}
}
