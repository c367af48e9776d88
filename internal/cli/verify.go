package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

// shownValues is how many inputs, and how many outputs, of a counterexample the terminal shows.
const shownValues = 12

func (a *app) verifyCommand() *cobra.Command {
	var (
		answer string
		o      tubular.VerifyOptions
	)
	cmd := &cobra.Command{
		Use:   "verify MODEL PROPERTY",
		Short: "Prove a VNN-LIB property, or find a counterexample",
		Long: `Decide whether any input meets the conditions of a property, which describe
the unsafe case. The answer is unsat if it is proved that none does, sat if there
is a counterexample, or unknown. The exit code is 0 only for unsat. The search
goes on until it has an answer, or until --time-limit.

MODEL is an ONNX file, and PROPERTY a VNN-LIB file. Both may be gzipped.`,
		Example: `  tubular verify acas.onnx prop_3.vnnlib --time-limit 2m
  tubular verify model.onnx.gz property.vnnlib.gz --answer result.txt`,
		Args: needs("MODEL", "PROPERTY"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(a.files.write(answer), a.files.write(o.Certificate)); err != nil {
				return err
			}
			m, err := (&modelFlags{tubular.ModelOptions{Raw: true}, cmd}).load(args[0])
			if err != nil {
				return err
			}
			property, err := tubular.LoadProperty(args[1])
			if err != nil {
				return err
			}
			o.Run = a.run("boxes")
			result, err := certified(a, &o.Certificate, false, func() (*tubular.VerifyResult, error) {
				return tubular.Verify(cmd.Context(), m, property, o)
			})
			if err != nil {
				return err
			}
			if err := errors.Join(writeAnswer(answer, result), a.showVerify(result)); err != nil {
				return err
			}
			return verifyFailure(result)
		},
	}
	cmd.Flags().StringVar(&answer, "answer", "", "write the answer and any counterexample to `FILE`, as VNN-COMP asks")
	addCertificateFlag(cmd, &o.Certificate)
	return a.withHTML(cmd)
}

func writeAnswer(path string, r *tubular.VerifyResult) error {
	if path == "" {
		return nil
	}
	return writeFile(path, func(w io.Writer) error {
		_, err := io.WriteString(w, r.AnswerFile())
		return err
	})
}

func verifyFailure(r *tubular.VerifyResult) error {
	switch r.Answer {
	case tubular.AnswerUnsat:
		return nil
	case tubular.AnswerSat:
		return fmt.Errorf("%w: the property has a counterexample", errUnproved)
	}
	return fmt.Errorf("%w: the property is not proved", errUnproved)
}

func (a *app) showVerify(r *tubular.VerifyResult) error {
	err := a.emit(r, func(p *page) { p.verify(r) })
	for _, w := range r.Warnings {
		a.warn("%s", w)
	}
	return err
}

func (p *page) verify(r *tubular.VerifyResult) {
	verdicts := map[tubular.Answer]string{tubular.AnswerUnsat: ": the property holds", tubular.AnswerSat: ": the property fails"}
	p.heading("%s%s", r.Answer, verdicts[r.Answer])
	p.paragraph("%s", phrase.Evidence(r))
	c := r.Counterexample
	if c == nil {
		return
	}
	var inputs, outputs [][]string
	for j, x := range c.Inputs[:min(len(c.Inputs), shownValues)] {
		inputs = append(inputs, []string{fmt.Sprint("X_", j), phrase.Exactly(x), phrase.Value(c.Box[j].Lo), phrase.Value(c.Box[j].Hi)})
	}
	for k, y := range c.Outputs[:min(len(c.Outputs), shownValues)] {
		outputs = append(outputs, []string{fmt.Sprint("Y_", k), phrase.Value(y)})
	}
	p.blank()
	p.table([]string{"input", "value", "from", "to"}, inputs)
	p.blank()
	p.table([]string{"output", "value"}, outputs)
	if max(len(c.Inputs), len(c.Outputs)) > shownValues {
		p.blank()
		p.note("--answer FILE or --json gives all %s and %s.", phrase.Counted(len(c.Inputs), "input"), phrase.Counted(len(c.Outputs), "output"))
	}
}
