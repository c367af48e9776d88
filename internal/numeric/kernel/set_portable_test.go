//go:build !amd64 || purego

package kernel

import "testing"

func eachSet(t *testing.T, test func(*testing.T)) { t.Run(Set(), test) }
