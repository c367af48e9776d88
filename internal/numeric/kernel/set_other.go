//go:build !(amd64 || arm64) || purego

package kernel

func nativeSets() []*set { return nil }
