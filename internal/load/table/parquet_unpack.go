package table

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// An unpacker holds pages to the size that their headers claim. The Parquet library grows
// its buffer to whatever comes out, and for a damaged LZ4 block it never stops.
type unpacker struct {
	packed, room []byte
	zstd         *zstd.Decoder
}

var errOutgrown = errors.New("it holds more")

// check fails unless the page unpacks to at most size bytes.
func (u *unpacker) check(codec format.CompressionCodec, page *io.SectionReader, size int) (err error) {
	if codec == format.Uncompressed || page.Size() == 0 {
		return nil
	}
	u.packed = slices.Grow(u.packed[:0], int(page.Size()))[:page.Size()]
	if _, err := io.ReadFull(page, u.packed); err != nil {
		return err
	}
	var length int
	switch codec {
	case format.Snappy:
		length, err = snappy.DecodedLen(u.packed)
	case format.Gzip:
		var in *gzip.Reader
		if in, err = gzip.NewReader(bytes.NewReader(u.packed)); err == nil {
			length, err = lengthUpTo(in, size+1)
		}
	case format.Brotli:
		length, err = lengthUpTo(brotli.NewReader(bytes.NewReader(u.packed)), size+1)
	case format.Lz4Raw:
		length, err = lz4.UncompressBlock(u.packed, u.roomFor(size))
	case format.Zstd:
		if u.zstd == nil {
			u.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		}
		if err == nil {
			_, err = u.zstd.DecodeAll(u.packed, u.roomFor(size)[:0])
		}
	default: // the library refuses it
	}
	if err == nil && length > size {
		return errOutgrown
	}
	return err
}

func (u *unpacker) roomFor(size int) []byte {
	u.room = slices.Grow(u.room[:0], size)
	return u.room[:size:size]
}

func lengthUpTo(in io.Reader, limit int) (int, error) {
	n, err := io.Copy(io.Discard, io.LimitReader(in, int64(limit)))
	return int(n), err
}
