package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
)

func addCertificateFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "certificate", "", "write every step of every proof to this `FILE`, for check")
}

// certified makes a run that writes a declared certificate to *path. Unless the run is
// resumed, and so adds to it, a file that is there is replaced only as writeResult would.
func certified[R tubular.Result](a *app, path *string, resumed bool, run func() (R, error)) (r R, err error) {
	final := *path
	if info, err := os.Stat(final); resumed || err != nil || !info.Mode().IsRegular() {
		return run()
	}
	spool, err := os.CreateTemp(filepath.Dir(final), ".tubular")
	if err != nil {
		return r, outputError(final, err)
	}
	defer func() { err = errors.Join(err, spool.Close(), os.Remove(spool.Name())) }()
	*path = spool.Name()
	if r, err = run(); err != nil {
		return r, err
	}
	return r, a.writeResult(final, r.Head().Partial, func(w io.Writer) error {
		_, err := io.Copy(w, spool)
		return err
	})
}
