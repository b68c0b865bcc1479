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

// TablesList is the file, in a git directory's "reftable" directory, that names
// the tables from oldest to newest.
const TablesList = "tables.list"

// The types of a ref's record in a table.
const (
	recordDeleted = iota
	recordID
	recordPeeledID
	recordSymbolic
)

// footerFields is the length of a footer without its copy of the header: five
// positions and a checksum.
const footerFields = 5*8 + 4

// A Reftable is the refs of a repository that keeps them in binary tables.
type Reftable struct {
	Refs   Refs
	newest tableHeader
}

type tableHeader struct {
	size, idSize, blockSize int
	lastUpdate              uint64
}

// ReadReftable reads a stack of tables. It calls read with the names of files
// in the "reftable" directory.
func ReadReftable(read func(name string) ([]byte, error)) (*Reftable, error) {
	list, err := read(TablesList)
	if err != nil {
		return nil, err
	}
	stack := &Reftable{Refs: Refs{}}
	for _, name := range strings.Fields(string(list)) {
		if strings.Contains(name, "/") {
			return nil, ErrMalformed
		}
		table, err := read(name)
		if err != nil {
			return nil, err
		}
		if !stack.addTable(table) {
			return nil, ErrMalformed
		}
	}
	return stack, nil
}

func parseTableHeader(table []byte) (h tableHeader, ok bool) {
	c := &cursor{rest: table}
	signature, version := string(c.take(4)), c.number(1)
	h.blockSize = int(c.number(3))
	c.take(8) // the first update
	h.lastUpdate = c.number(8)
	h.idSize = sha1Size
	if version == 2 {
		hashName := string(c.take(4))
		if hashName == "s256" {
			h.idSize = sha256Size
		}
	}
	h.size = len(table) - len(c.rest)
	return h, signature == "REFT" && (version == 1 || version == 2) && len(table) >= 2*h.size+footerFields
}

func (t *Reftable) addTable(table []byte) (ok bool) {
	header, ok := parseTableHeader(table)
	if !ok {
		return false
	}
	t.newest = header
	footer := len(table) - header.size - footerFields
	if string(table[footer:][:header.size]) != string(table[:header.size]) {
		return false // cut short
	}
	// The blocks of refs come first. The first one counts the header as its own.
	start, typeAt := 0, header.size
	for typeAt < footer && table[typeAt] == 'r' {
		end := start + int((&cursor{rest: table[typeAt+1:]}).number(3))
		const blockHeader, restartCount = 4, 2
		if end > footer || end < typeAt+blockHeader+restartCount {
			return false
		}
		recordsEnd := end - restartCount - 3*int(binary.BigEndian.Uint16(table[end-restartCount:]))
		if recordsEnd < typeAt+blockHeader {
			return false
		}
		if !t.addRecords(table[typeAt+blockHeader:recordsEnd], header.idSize) {
			return false
		}
		for end < footer && table[end] == 0 {
			end++ // padding
		}
		start, typeAt = end, end
	}
	return true
}

func (t *Reftable) addRecords(records []byte, idSize int) (ok bool) {
	c := &cursor{rest: records}
	name := ""
	for len(c.rest) > 0 {
		shared, lengthAndType := c.varint(), c.varint()
		if shared < 0 || shared > len(name) {
			return false
		}
		name = name[:shared] + string(c.take(lengthAndType>>3))
		c.varint() // the update that wrote it
		switch lengthAndType & 7 {
		case recordDeleted:
			delete(t.Refs, name)
		case recordID:
			t.Refs[name] = hex.EncodeToString(c.take(idSize))
		case recordPeeledID:
			t.Refs[name] = hex.EncodeToString(c.take(idSize))
			c.take(idSize)
		case recordSymbolic:
			t.Refs[name] = symbolicPrefix + string(c.take(c.varint()))
		default:
			return false
		}
		if !IsRefName(name) {
			delete(t.Refs, name) // such as ORIG_HEAD
		}
	}
	return !c.failed
}

// NextTable returns a table to put on top of the stack, and a name for it. It
// sets one ref, or deletes it if value is "".
func (t *Reftable) NextTable(ref, value string) (name string, table []byte, err error) {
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
	const sharesNoPrefix, firstUpdateOfTable = 0, 0
	record := slices.Concat([]byte{sharesNoPrefix}, appendVarint(nil, len(ref)<<3|recordType), []byte(ref), []byte{firstUpdateOfTable}, field)

	update := t.newest.lastUpdate + 1
	version, hashName := byte(1), ""
	if t.newest.idSize == sha256Size {
		version, hashName = 2, "s256"
	}
	header := slices.Concat([]byte("REFT"), []byte{version}, uint24(t.newest.blockSize))
	header = binary.BigEndian.AppendUint64(header, update)
	header = binary.BigEndian.AppendUint64(header, update)
	header = append(header, hashName...)

	recordAt := len(header) + 4
	restarts := binary.BigEndian.AppendUint16(uint24(recordAt), 1)
	block := slices.Concat([]byte{'r'}, uint24(recordAt+len(record)+len(restarts)), record, restarts)
	footer := slices.Concat(header, make([]byte, footerFields-4))
	footer = binary.BigEndian.AppendUint32(footer, crc32.ChecksumIEEE(footer))
	return fmt.Sprintf("0x%012x-0x%012x-%08x.ref", update, update, rand.Uint32()), slices.Concat(header, block, footer), nil
}

func uint24(n int) []byte { return []byte{byte(n >> 16), byte(n >> 8), byte(n)} }
