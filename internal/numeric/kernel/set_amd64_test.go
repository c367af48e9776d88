//go:build !purego

package kernel

import "testing"

// eachSet runs a test on every kernel set that this processor has.
func eachSet(t *testing.T, test func(*testing.T)) {
	t.Run(Set(), test)
	if useAVX2 {
		useAVX2 = false
		defer func() { useAVX2 = true }()
		t.Run(Set(), test)
	}
}
