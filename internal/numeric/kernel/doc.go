// Package kernel holds the dense float64 linear algebra and the vector
// exponential functions that the search and the proofs spend their time in.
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
// The innermost loops come in pairs: xGo is portable, and xAVX2 is its twin,
// written by the program in asmgen. The build tag purego leaves assembly out.
package kernel

//go:generate go run -C asmgen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel
