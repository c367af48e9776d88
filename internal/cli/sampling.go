package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
)

// samplingFlags are the flags that tube and tail share.
type samplingFlags struct {
	options   tubular.Sampling
	subject   subjectFlags
	data      dataFlags
	metric    metricFlags
	centerRow string
	samples   numberFlag
	skip      namesFlag
}

const distributionHelp = `SUBJECT is an ONNX model, or --expr FORMULA for the set where it is 0. With
several --expr it is the set where all are 0. The random point is a centre plus
a step, which --ball, --gauss or --box describes.
Each answer says what it is: proved, sampled with a stated confidence, an
estimate with a standard error, or a theorem's bound. For a model, the chance
that the class differs from the centre's is given too.`

func (a *app) addSamplingFlags(cmd *cobra.Command, f *samplingFlags) {
	flags, o := cmd.Flags(), &f.options
	o.Confidence = 0.999
	flags.Var((*numberFlag)(&o.Distribution.Ball), "ball", "a step uniform in the ball of this `RADIUS`")
	flags.Var((*numberFlag)(&o.Distribution.Gauss), "gauss", "a normal step of standard deviation `SIGMA` in each feature")
	flags.Var((*boxFlag)(&o.Distribution.Box), "box", "a step uniform in these ranges, or in one range for all features")
	flags.Var((*numbersFlag)(&o.Distribution.Center), "center", "the centre (default: the origin)")
	flags.StringVar(&f.centerRow, "center-row", "", "take the centre from `DATA:ROW`, counting from 0")
	flags.Var(&f.samples, "samples", "draw `N` samples (default: enough for a width of 0.01)")
	flags.Var((*numberFlag)(&o.Confidence), "confidence", "the confidence of each sampled interval")
	flags.Uint64Var(&o.Seed, "seed", 0, "choose the random numbers by `N`")
	flags.StringVar((*string)(&o.Effort), "effort", "normal", "the `WORK` on hard samples, estimates and brackets: fast, normal or max")
	flags.Var(&f.skip, "skip", "leave out these `KINDS` of answer: proved, sampled, estimate")
	f.subject.add(cmd)
	f.metric.add(cmd)
	f.data.add(cmd)
	a.addShardFlag(cmd)
}

// check refuses what the library would take for a flag left out.
func (f *samplingFlags) check(cmd *cobra.Command) error {
	changed, d := cmd.Flags().Changed, &f.options.Distribution
	given := slices.DeleteFunc([]string{"ball", "gauss", "box"}, func(name string) bool { return !changed(name) })
	samples := float64(f.samples)
	switch {
	case len(given) > 1:
		return fmt.Errorf("give one distribution, not --%s", strings.Join(given, " and --"))
	case len(given) == 1 && d.Ball == 0 && d.Gauss == 0 && d.Box == nil:
		return fmt.Errorf("--%s 0: the size of the distribution must be positive", given[0])
	case changed("center") && changed("center-row"):
		return errors.New("give --center or --center-row, not both")
	case changed("samples") && (samples < 1 || samples > 1e18 || samples != math.Trunc(samples)):
		return fmt.Errorf("--samples %g: give a positive whole number, or --skip sampled", samples)
	case f.options.Confidence == 0:
		return errors.New("--confidence 0: give a number strictly between 0 and 1, such as 0.999")
	}
	return nil
}

// loadSampling reads the subject and completes the options.
func (a *app) loadSampling(cmd *cobra.Command, f *samplingFlags, args []string) (tubular.Subject, tubular.Sampling, error) {
	o := f.options
	if err := f.check(cmd); err != nil {
		return nil, o, err
	}
	s, err := f.subject.load(args)
	if err != nil {
		return nil, o, err
	}
	if cmd.Flags().Changed("center-row") {
		if o.Distribution.Center, o.Data, err = a.loadRow(f.centerRow, s, f.data.DataOptions); err != nil {
			return nil, o, fmt.Errorf("--center-row: %w", err)
		}
	}
	for _, kind := range f.skip {
		o.Skip = append(o.Skip, tubular.Rung(kind))
	}
	o.Metric, err = a.metric(f.metric, s, f.data.DataOptions)
	o.Samples, o.Run = int64(f.samples), a.runAfterSetUp("samples")
	return s, o, err
}
