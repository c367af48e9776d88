// Package kernel holds the dense linear algebra and the vector exponential
// functions that the search and the proofs spend their time in. Products and
// vector routines take float32 or float64, and the rest float64.
//
// Every routine is single-threaded, safe for concurrent use, and allocates
// nothing in steady state. Shapes and lengths must match exactly, or it panics.
// An output must not overlap an input unless the routine says so.
//
// Two promises hold on every kernel set, and docs/proofs/kernels.md derives the
// error bounds that follow from them:
//
//   - Every sum is an ordinary floating-point sum in some order, with or
//     without fused multiply-adds.
//   - A result never depends on its position in a batch, on the size of the
//     batch or on the other rows. It may depend on the kernel set.
//
// The innermost loops come in sets, and set.go picks the fastest that the
// processor has. The portable set is in Go, and the program in asmgen writes the
// others. The build tag purego leaves assembly out.
package kernel

//go:generate go run -C asmgen . -set avx2 -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel
//go:generate go run -C asmgen . -set avx512 -out ../avx512_amd64.s -stubs ../avx512_amd64.go -pkg kernel
//go:generate go run -C asmgen ./neon -out ../neon_arm64.s -stubs ../neon_arm64.go
