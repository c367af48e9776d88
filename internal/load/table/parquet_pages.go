package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A page may unpack to pageRoom, and beyond that to pageRatio times its stored size or to
// valueBytes a value. A long run of one number packs better than any ratio.
const pageRoom, pageRatio, valueBytes = 16 << 20, 256, 16

// checkPages refuses a chunk of a flat column, whose pages claim more than the file can hold,
// or hold more than they claim. The library sets aside whatever they claim, before it reads them.
func (u *unpacker) checkPages(file *io.SectionReader, chunk *format.ColumnMetaData, rows int) error {
	start, size := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset), chunk.TotalCompressedSize
	if start < 0 || size < 0 || size > file.Size()-start {
		return errors.New("it does not lie within the file")
	}
	for end := start + size; start < end; {
		header, length, err := readPageHeader(io.NewSectionReader(file, start, end-start))
		if err != nil {
			return err
		}
		stored, unpacked := int64(header.CompressedPageSize), int64(header.UncompressedPageSize)
		values := int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues))
		// A dictionary may list values that no row has.
		entries := int64(header.DictionaryPageHeader.V.NumValues)
		switch start += length + stored; {
		case stored < 0 || start > end:
			return fmt.Errorf("a page claims to take %d bytes, of %d in all", stored, size)
		case values > int64(rows) || entries > max(unpacked, 2):
			return fmt.Errorf("a page of %d bytes claims to hold %d values, for %d rows", stored, max(values, entries), rows)
		case unpacked < 0 || unpacked > pageRoom+max(pageRatio*stored, valueBytes*values):
			return fmt.Errorf("a page of %d bytes claims to unpack to %d", stored, unpacked)
		}
		// A page of the second kind starts with levels, which are never packed.
		v2 := header.DataPageHeaderV2.V
		packed := stored - int64(v2.RepetitionLevelsByteLength) - int64(v2.DefinitionLevelsByteLength)
		if packed < 0 || packed > stored {
			return fmt.Errorf("the levels of a page do not fit in its %d bytes", stored)
		}
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			continue
		}
		if err := u.check(chunk.Codec, io.NewSectionReader(file, start-packed, packed), int(unpacked)); err != nil {
			return fmt.Errorf("a page does not unpack to the %d bytes that it claims: %w", unpacked, err)
		}
	}
	return nil
}

// readPageHeader decodes from memory, where the length of a text cannot exceed what is there.
func readPageHeader(in *io.SectionReader) (header format.PageHeader, length int64, err error) {
	for window := int64(256); ; window *= 16 {
		start := make([]byte, min(window, in.Size()))
		if _, err := in.ReadAt(start, 0); err != nil {
			return header, 0, err
		}
		reader := new(thrift.CompactProtocol).NewReaderFromBytes(start)
		if err = thrift.NewDecoder(reader).Decode(&header); err == nil || window >= min(in.Size(), pageRoom) {
			return header, int64(reader.BytesRead()), err
		}
	}
}
