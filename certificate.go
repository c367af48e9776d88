package tubular

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tubular/tubular/internal/certificate"
	"github.com/tubular/tubular/internal/message"
)

// A proofIdentity heads a certificate, and says what its proofs are about. It only
// makes errors clear: the steps of a foreign certificate would prove nothing false.
type proofIdentity[O any] struct {
	Files   map[string]string `json:"files"` // the checksums, by role
	Options O                 `json:"options"`
}

// rowOptions are all on which the question about a row depends.
type rowOptions struct {
	Model    ModelOptions    `json:"model"`
	Data     DataOptions     `json:"data"`
	Distance DistanceOptions `json:"distance"`
}

// digests returns the checksums of the files, by role.
func digests(files []File) map[string]string {
	sums := map[string]string{}
	for _, f := range files {
		sums[f.Role] += f.SHA256
	}
	return sums
}

// differingRole returns one for which two sets of checksums differ, or "".
func differingRole(a, b map[string]string) string {
	for _, role := range slices.Concat(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(b))) {
		if a[role] != b[role] {
			return role
		}
	}
	return ""
}

func rowIdentity(r rowResult) proofIdentity[rowOptions] {
	set := r.rowSet()
	return proofIdentity[rowOptions]{digests(r.Head().Files), rowOptions{set.Subject.Options, set.Data.Options, r.distanceOptions().measure()}}
}

// fits refuses the identity of another run. The stored one is written afresh for the
// comparison, so that it does not matter which version wrote it.
func (id proofIdentity[O]) fits(identity []byte) error {
	var stored proofIdentity[O]
	if err := json.Unmarshal(identity, &stored); err != nil {
		return fmt.Errorf("the certificate's heading is damaged: %w", err)
	}
	if role := differingRole(id.Files, stored.Files); role != "" {
		return &MismatchError{Err: fmt.Errorf("the certificate is from another run: its %s file differs", role)}
	}
	a, errA := json.Marshal(id.Options)
	b, errB := json.Marshal(stored.Options)
	if err := cmp.Or(errA, errB); err != nil || bytes.Equal(a, b) {
		return err
	}
	return &MismatchError{Err: fmt.Errorf("the certificate is from a run with other options: they differ in %q", message.FirstDifference(a, b))}
}

// create starts a certificate or, for a run that can be resumed, adds to one. The writer
// is nil if the path is empty.
func (id proofIdentity[O]) create(path string, resumed bool) (*certificate.Writer, error) {
	if path == "" {
		return nil, nil
	}
	identity, err := json.Marshal(id)
	switch {
	case err != nil:
		return nil, err
	case resumed:
		return certificate.Extend(path, identity, id.fits)
	}
	return certificate.Create(path, identity)
}
