package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
)

func (a *app) mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge FILE..",
		Short: "Join the shards of one run",
		Long: `Join the JSON of every shard of an audit, distance, tube or tail run. The
output and the exit code are those of the run done in one piece. A missing,
repeated, partial or foreign shard is refused by name.`,
		Example: `  tubular audit model.onnx data.csv --shard 0/2 --json > 0.json
  tubular audit model.onnx data.csv --shard 1/2 --json > 1.json
  tubular merge 0.json 1.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return needs("FILE")(cmd, args)
			}
			shards := make([]tubular.Result, len(args))
			for i, path := range args {
				var err error
				if shards[i], err = tubular.LoadResult(path); err != nil {
					return err
				}
			}
			result, err := tubular.Merge(shards...)
			if err != nil {
				return err
			}
			return a.show(result)
		},
	}
	a.addCSVFlag(cmd)
	return cmd
}

// show prints a merged result as its own command would.
func (a *app) show(result tubular.Result) error {
	switch r := result.(type) {
	case *tubular.AuditResult:
		return a.showAudit(r)
	case *tubular.DistanceResult:
		return a.showDistance(r)
	case *tubular.TubeResult:
		return a.showTube(r)
	case *tubular.TailResult:
		return a.showTail(r)
	}
	return fmt.Errorf("cannot print a result of %s", result.Head().Command)
}
