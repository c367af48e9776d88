// Package certificate stores the steps of many proofs in one file, as
// docs/certificates.md describes. It knows nothing of what a step says.
package certificate

import (
	"encoding/binary"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// A run's part of a file starts with a line that holds the magic and the version.
const (
	magic   = "tubular certificate "
	version = 1
)

// The marks of the chunks. None is the first letter of the magic.
const (
	markBegin    = 'B' // the first steps of a proof, which replaces any before it of its number
	markContinue = 'C'
	markEnd      = 'E' // the run wrote all that it had
)

const (
	// A chunk is written once it holds chunkBytes of steps. Its last step may take it
	// as far as maxChunkBytes, which is the slopes of eight million units.
	chunkBytes, maxChunkBytes = 256 << 10, 128 << 20
	maxIdentityBytes          = 64 << 20
	headBytes, sumBytes       = 13, 4
)

// A head stands before a chunk's compressed steps.
type head struct {
	mark   byte
	proof  uint64
	length uint32
}

func parseHead(b []byte) head {
	return head{b[0], binary.LittleEndian.Uint64(b[1:]), binary.LittleEndian.Uint32(b[9:])}
}

// newChunk returns a head, the compressed steps, and the checksum of both.
func newChunk(mark byte, proof int, steps []byte) []byte {
	chunk := encoder().EncodeAll(steps, make([]byte, headBytes, headBytes+len(steps)+64))
	chunk[0] = mark
	binary.LittleEndian.PutUint64(chunk[1:], uint64(proof))
	binary.LittleEndian.PutUint32(chunk[9:], uint32(len(chunk)-headBytes))
	return binary.LittleEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk))
}

var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		return must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithWindowSize(chunkBytes)))
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxChunkBytes)))
	})
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
