//go:build !amd64 || purego

package kernel

func nativeSets() []*set { return nil }
