package gitfile

import (
	"encoding/binary"
	"encoding/hex"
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

// blockHeaderSize is the length of a block's type and length.
const blockHeaderSize = 4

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
	stack := &Reftable{Refs: Refs{}}
	return stack, eachTable(read, stack.addTable)
}

// eachTable calls add for each table, oldest first.
func eachTable(read func(name string) ([]byte, error), add func(table []byte) (ok bool)) error {
	list, err := read(TablesList)
	if err != nil {
		return err
	}
	for _, name := range strings.Fields(string(list)) {
		if strings.Contains(name, "/") {
			return ErrMalformed
		}
		table, err := read(name)
		if err != nil {
			return err
		}
		if !add(table) {
			return ErrMalformed
		}
	}
	return nil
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
		if end > footer || end < typeAt+blockHeaderSize {
			return false
		}
		records, isSound := withoutRestarts(table[typeAt+blockHeaderSize : end])
		if !isSound || !t.addRecords(records, header.idSize) {
			return false
		}
		for end < footer && table[end] == 0 {
			end++ // padding
		}
		start, typeAt = end, end
	}
	return true
}

// withoutRestarts returns a block's records. They are followed by offsets to
// search from, of three bytes each, and by the number of those.
func withoutRestarts(block []byte) (records []byte, ok bool) {
	end := len(block) - 2
	if end >= 0 {
		end -= 3 * int(binary.BigEndian.Uint16(block[end:]))
	}
	return block[:max(end, 0)], end >= 0
}

// recordKey reads the start of a record, whose key may begin as the previous one did.
func (c *cursor) recordKey(previous string) (key string, recordType int) {
	shared, lengthAndType := c.varint(), c.varint()
	if shared < 0 || shared > len(previous) {
		c.fail()
		return "", 0
	}
	return previous[:shared] + string(c.take(lengthAndType>>3)), lengthAndType & 7
}

func (t *Reftable) addRecords(records []byte, idSize int) (ok bool) {
	c := &cursor{rest: records}
	name := ""
	for len(c.rest) > 0 {
		var recordType int
		name, recordType = c.recordKey(name)
		c.varint() // the update that wrote it
		switch recordType {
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
