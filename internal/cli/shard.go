package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

// addShardFlag gives a command --shard, which run passes on.
func (a *app) addShardFlag(cmd *cobra.Command) {
	cmd.Flags().Var(&a.shard, "shard", "do share I (from 0) of N, for merge; auto in a Slurm array, auto/N in a Kubernetes Job")
}

// A shardFlag is I/N, auto or auto/N.
type shardFlag tubular.Shard

func (f *shardFlag) Type() string { return "I/N" }

func (f *shardFlag) String() string {
	if f.Count == 0 {
		return ""
	}
	return tubular.Shard(*f).String()
}

func (f *shardFlag) Set(s string) error {
	index, count, hasCount := strings.Cut(s, "/")
	if index == "auto" {
		var err error
		if index, err = taskIndex(); err != nil {
			return err
		}
		if !hasCount {
			return f.setFromSlurm()
		}
	}
	i, errIndex := strconv.Atoi(index)
	n, errCount := strconv.Atoi(count)
	if errIndex != nil || errCount != nil {
		return errors.New("give I/N, such as 0/4, or auto, or auto/N")
	}
	if i == n && strings.HasPrefix(s, "auto") && os.Getenv(slurmTask) != "" {
		i = 0 // so that an array from 1 to N does every shard too
	}
	if i < 0 || i >= n {
		return fmt.Errorf("there is no shard %d/%d: I runs from 0 to N-1", i, n)
	}
	*f = shardFlag{Index: i, Count: n}
	return nil
}

const slurmTask = "SLURM_ARRAY_TASK_ID"

func taskIndex() (string, error) {
	for _, name := range []string{slurmTask, "JOB_COMPLETION_INDEX"} {
		if index := os.Getenv(name); index != "" {
			return index, nil
		}
	}
	return "", errors.New("neither SLURM_ARRAY_TASK_ID nor JOB_COMPLETION_INDEX is set; outside a job array, give I/N")
}

// setFromSlurm takes an array without gaps, from any first task, as the whole
// job. A task that is submitted again sees only itself, so it needs auto/N.
func (f *shardFlag) setFromSlurm() error {
	var task [4]int
	for i, name := range []string{"ID", "MIN", "MAX", "COUNT"} {
		var err error
		if task[i], err = strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_" + name)); err != nil {
			return fmt.Errorf("SLURM_ARRAY_TASK_%s does not tell the number of shards; give auto/N", name)
		}
	}
	id, first, last, count := task[0], task[1], task[2], task[3]
	if last-first+1 != count || first > 1 || first == 1 && count == 1 {
		return fmt.Errorf("the array, %s from %d to %d, is not a whole job; give auto/N", phrase.Counted(count, "task"), first, last)
	}
	*f = shardFlag{Index: id - first, Count: count}
	return nil
}
