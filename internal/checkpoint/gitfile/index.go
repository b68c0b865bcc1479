package gitfile

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"slices"
	"strings"
)

// An IndexEntry is what the index says of one path, without the timestamps
// that git refreshes by itself.
type IndexEntry struct {
	Path  string
	Mode  uint32
	ID    string // raw bytes
	Flags uint32 // the merge stage, assume-unchanged, skip-worktree and intent-to-add
}

const (
	flagExtended   = 0x4000
	nameLengthMask = 0x0fff
)

// ReadIndex returns the entries of a git directory's index, sorted by path.
// It calls read for the index, and for the shared part of a split one.
func ReadIndex(read func(name string) ([]byte, error)) ([]IndexEntry, error) {
	data, err := read("index")
	if err != nil {
		return nil, err
	}
	// The file does not say how long its ids are, but only one length fits.
	for _, idSize := range []int{sha1Size, sha256Size} {
		entries, link, ok := parseIndex(data, idSize)
		if !ok {
			continue
		}
		if link == nil {
			return entries, nil
		}
		return joinSplitIndex(entries, link, idSize, read)
	}
	return nil, ErrMalformed
}

// parseIndex also returns the "link" extension, which marks a split index.
func parseIndex(data []byte, idSize int) (entries []IndexEntry, link []byte, ok bool) {
	c := &cursor{rest: data}
	signature, version, count := string(c.take(4)), c.number(4), c.number(4)
	if signature != "DIRC" || version < 2 || version > 4 {
		return nil, nil, false
	}
	entries = make([]IndexEntry, 0, min(count, uint64(len(data)/64)))
	previous := ""
	for ; count > 0 && !c.failed; count-- {
		entry := parseIndexEntry(c, version, idSize, previous)
		entries = append(entries, entry)
		previous = entry.Path
	}
	for len(c.rest) > idSize {
		name := string(c.take(4))
		body := c.take(int(c.number(4)))
		if name == "link" {
			link = body
		}
	}
	onlyChecksumIsLeft := !c.failed && len(c.rest) == idSize
	return entries, link, onlyChecksumIsLeft
}

func parseIndexEntry(c *cursor, version uint64, idSize int, previous string) IndexEntry {
	before := len(c.rest)
	var entry IndexEntry
	c.take(24) // ctime, mtime, device and inode
	entry.Mode = uint32(c.number(4))
	c.take(12) // owner, group and size
	entry.ID = string(c.take(idSize))
	flags := c.number(2)
	entry.Flags = uint32(flags &^ (flagExtended | nameLengthMask))
	if flags&flagExtended != 0 {
		entry.Flags |= uint32(c.number(2)) << 16
	}
	if version == 4 {
		shared := len(previous) - c.varint()
		if shared < 0 || shared > len(previous) {
			c.fail()
			return entry
		}
		entry.Path = previous[:shared] + c.text()
	} else {
		entry.Path = c.text()
		c.take((8 - (before-len(c.rest))%8) % 8)
	}
	if min(len(entry.Path), nameLengthMask) != int(flags&nameLengthMask) {
		c.fail()
	}
	return entry
}

// joinSplitIndex lays a split index over the shared one that link names. The
// first of own replace shared entries, in order, and the rest are new.
func joinSplitIndex(own []IndexEntry, link []byte, idSize int, read func(string) ([]byte, error)) ([]IndexEntry, error) {
	c := &cursor{rest: link}
	id := c.take(idSize)
	if bytes.Count(id, []byte{0}) == len(id) {
		return own, nil
	}
	data, err := read("sharedindex." + hex.EncodeToString(id))
	if err != nil {
		return nil, err
	}
	shared, _, ok := parseIndex(data, idSize)
	deleted := parseBitmap(c, len(shared))
	replaced := parseBitmap(c, len(shared))
	if !ok || c.failed {
		return nil, ErrMalformed
	}
	var joined []IndexEntry
	for i, entry := range shared {
		if replaced[i] {
			if len(own) == 0 {
				return nil, ErrMalformed
			}
			own[0].Path = entry.Path
			entry, own = own[0], own[1:]
		}
		if !deleted[i] {
			joined = append(joined, entry)
		}
	}
	joined = append(joined, own...)
	slices.SortFunc(joined, func(a, b IndexEntry) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Flags, b.Flags))
	})
	return joined, nil
}

// parseBitmap returns the first size bits of an EWAH bitmap. That is a series
// of 64-bit markers, each of which gives a run of equal words and the number of
// literal words that follow it.
func parseBitmap(c *cursor, size int) []bool {
	c.take(4) // the number of bits
	words := &cursor{rest: c.take(8 * int(c.number(4)))}
	c.take(4) // where the last marker is
	var bits []bool
	for len(words.rest) > 0 && len(bits) < size {
		marker := words.number(8)
		run := min(marker>>1&0xffffffff*64, uint64(size))
		bits = append(bits, slices.Repeat([]bool{marker&1 == 1}, int(run))...)
		for literals := marker >> 33; literals > 0 && !words.failed; literals-- {
			word := words.number(8)
			for i := range 64 {
				bits = append(bits, word>>i&1 == 1)
			}
		}
	}
	return append(bits, make([]bool, max(size-len(bits), 0))...)
}
