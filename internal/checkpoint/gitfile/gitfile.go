// Package gitfile reads git's own files: the index, refs in both of their
// formats, and config. It works on bytes and never runs git.
//
// The bytes may come from a contained command, so any of them may be malformed.
package gitfile

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// ErrMalformed is returned for a file that git could not read either.
var ErrMalformed = errors.New("git's file is malformed")

// The lengths of an object's id in the two kinds of repository.
const (
	sha1Size   = 20
	sha256Size = 32
)

// A cursor takes fields off the front of a file. Once it runs out of bytes it
// is failed, and returns zeros.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) fail() {
	c.rest, c.failed = nil, true
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.fail()
		return nil
	}
	field := c.rest[:n]
	c.rest = c.rest[n:]
	return field
}

// number reads a big-endian number of size bytes.
func (c *cursor) number(size int) uint64 {
	var padded [8]byte
	copy(padded[8-size:], c.take(size))
	return binary.BigEndian.Uint64(padded[:])
}

// varint reads git's own kind of variable-length number, in which each further
// byte adds one to what came before.
func (c *cursor) varint() int {
	b := c.number(1)
	value := b & 0x7f
	for b&0x80 != 0 {
		b = c.number(1)
		value = (value+1)<<7 | b&0x7f
	}
	return int(value)
}

func appendVarint(out []byte, value int) []byte {
	encoded := []byte{byte(value & 0x7f)}
	for value >>= 7; value > 0; value >>= 7 {
		value--
		encoded = append([]byte{byte(0x80 | value&0x7f)}, encoded...)
	}
	return append(out, encoded...)
}

// text reads up to a NUL, and skips that.
func (c *cursor) text() string {
	text := c.take(bytes.IndexByte(c.rest, 0))
	c.take(1)
	return string(text)
}
