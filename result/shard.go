package result

import (
	"fmt"

	"github.com/tubular/tubular/internal/message"
)

// A Shard is share Index, from 0, of Count. The zero value is all the work.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// maxShards is above the largest job array of Slurm or Kubernetes.
const maxShards = 1 << 22

// String returns the shard as "Index/Count".
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Validate returns an error if there is no such shard.
func (s Shard) Validate() error {
	if s != (Shard{}) && (s.Index < 0 || s.Index >= s.Count || s.Count > maxShards) {
		err := fmt.Errorf("there is no shard %v: in I/N, I runs from 0 to N-1, and N is at most %d", s, maxShards)
		return &message.OptionError{Option: "Shard", Err: err}
	}
	return nil
}
