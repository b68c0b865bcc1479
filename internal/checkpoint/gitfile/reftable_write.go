package gitfile

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
)

// NextTable returns a table to put on top of the stack, and a name for it. It
// sets one ref, or deletes it if value is "", and changes its log.
func (t *Reftable) NextTable(ref, value string, change Log) (name string, table []byte, err error) {
	recordType, field := recordDeleted, []byte(nil)
	if target, symbolic := strings.CutPrefix(value, symbolicPrefix); symbolic {
		recordType, field = recordSymbolic, append(appendVarint(nil, len(target)), target...)
	} else if value != "" {
		recordType = recordID
		field, err = hex.DecodeString(value)
	}
	fitsRepository := recordType != recordID || len(field) == t.newest.idSize
	if err != nil || !fitsRepository {
		return "", nil, ErrMalformed
	}
	const firstUpdateOfTable = 0
	record := slices.Concat(recordKey(ref, recordType), []byte{firstUpdateOfTable}, field)

	update := t.newest.lastUpdate + 1
	version, hashName := byte(1), ""
	if t.newest.idSize == sha256Size {
		version, hashName = 2, "s256"
	}
	header := slices.Concat([]byte("REFT"), []byte{version}, uint24(t.newest.blockSize))
	header = binary.BigEndian.AppendUint64(header, update)
	header = binary.BigEndian.AppendUint64(header, update)
	header = append(header, hashName...)

	recordAt := len(header) + blockHeaderSize
	restarts := oneRestart(recordAt)
	block := slices.Concat([]byte{'r'}, uint24(recordAt+len(record)+len(restarts)), record, restarts)
	footer := slices.Concat(header, make([]byte, footerFields-4))
	if len(change) > 0 {
		binary.BigEndian.PutUint64(footer[len(header)+logPositionField:], uint64(len(header)+len(block)))
	}
	footer = binary.BigEndian.AppendUint32(footer, crc32.ChecksumIEEE(footer))
	return fmt.Sprintf("0x%012x-0x%012x-%08x.ref", update, update, rand.Uint32()), slices.Concat(header, block, change.blocks(), footer), nil
}

func uint24(n int) []byte { return []byte{byte(n >> 16), byte(n >> 8), byte(n)} }

func recordKey(key string, recordType int) []byte {
	const sharesNoPrefix = 0
	return append(appendVarint([]byte{sharesNoPrefix}, len(key)<<3|recordType), key...)
}

// oneRestart ends a block that has a single record, at the given offset.
func oneRestart(offset int) []byte { return binary.BigEndian.AppendUint16(uint24(offset), 1) }
