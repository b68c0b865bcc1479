package gitfile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"io"
	"maps"
	"slices"
	"strings"
)

// A Log is the reflog of one ref in a stack of tables. It maps each record's
// key to its data. In a change to a log, nil data deletes the record.
type Log map[string][]byte

// The types of a log's record.
const (
	logDeleted = iota
	logEntry
)

// logPositionField is where, among a footer's fields, the logs' position is.
const logPositionField = 3 * 8

// ReadLogs returns the log of each ref. Read is as for [ReadReftable].
func ReadLogs(read func(name string) ([]byte, error)) (map[string]Log, error) {
	logs := map[string]Log{}
	err := eachTable(read, func(table []byte) bool { return addLogBlocks(logs, table) })
	return logs, err
}

// addLogBlocks reads the blocks of logs, which follow those of refs and are compressed.
func addLogBlocks(logs map[string]Log, table []byte) (ok bool) {
	header, ok := parseTableHeader(table)
	if !ok {
		return false
	}
	footer := len(table) - header.size - footerFields
	position := binary.BigEndian.Uint64(table[footer+header.size+logPositionField:])
	if position > uint64(footer) {
		return false
	}
	// A block's length counts from start. The first block counts the header too.
	start, typeAt := int(position), max(int(position), header.size)
	for typeAt+blockHeaderSize < footer && table[typeAt] == 'g' {
		length := int((&cursor{rest: table[typeAt+1:]}).number(3)) - (typeAt + blockHeaderSize - start)
		compressed := bytes.NewReader(table[typeAt+blockHeaderSize : footer])
		inflater, err := zlib.NewReader(compressed)
		if err != nil {
			return false
		}
		block, err := io.ReadAll(io.LimitReader(inflater, int64(length)+1))
		records, isSound := withoutRestarts(block)
		if err != nil || len(block) != length || !isSound || !addLogRecords(logs, records, header.idSize) {
			return false
		}
		start = footer - compressed.Len()
		typeAt = start
	}
	return true
}

func addLogRecords(logs map[string]Log, records []byte, idSize int) (ok bool) {
	c := &cursor{rest: records}
	key := ""
	for len(c.rest) > 0 {
		var recordType int
		key, recordType = c.recordKey(key)
		ref, _, _ := strings.Cut(key, "\x00")
		if recordType == logDeleted {
			delete(logs[ref], key)
			continue
		}
		data := c.rest
		c.take(2 * idSize) // the old value and the new
		c.take(c.varint()) // the name
		c.take(c.varint()) // the email address
		c.varint()         // the time
		c.take(2)          // the time zone
		c.take(c.varint()) // the message
		if logs[ref] == nil {
			logs[ref] = Log{}
		}
		logs[ref][key] = data[:len(data)-len(c.rest)]
	}
	return !c.failed
}

// Commits returns each value that the ref has had, newest first. idSize is the
// length of an object's id in bytes.
func (l Log) Commits(idSize int) (ids []string) {
	for _, key := range slices.Sorted(maps.Keys(l)) {
		if data := l[key]; len(data) >= 2*idSize {
			ids = append(ids, hex.EncodeToString(data[idSize:2*idSize]))
		}
	}
	return ids
}

// ChangeTo returns the change that turns l into want.
func (l Log) ChangeTo(want Log) Log {
	change := Log{}
	for key := range l {
		change[key] = nil
	}
	maps.Copy(change, want)
	maps.DeleteFunc(change, func(key string, data []byte) bool { return bytes.Equal(l[key], data) })
	return change
}

// blocks encodes a change, with a block for each record so that none is too long.
func (l Log) blocks() []byte {
	var out bytes.Buffer
	deflater := zlib.NewWriter(nil)
	for _, key := range slices.Sorted(maps.Keys(l)) {
		recordType := logEntry
		if l[key] == nil {
			recordType = logDeleted
		}
		block := slices.Concat(recordKey(key, recordType), l[key], oneRestart(blockHeaderSize))
		out.WriteByte('g')
		out.Write(uint24(blockHeaderSize + len(block)))
		deflater.Reset(&out)
		_, _ = deflater.Write(block) // a buffer takes everything
		deflater.Close()
	}
	return out.Bytes()
}
