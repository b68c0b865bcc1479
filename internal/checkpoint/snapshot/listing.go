package snapshot

import (
	"encoding/binary"
	"fmt"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/pack"
)

// encodeListing encodes entries, which are sorted by name.
func encodeListing(entries []Entry) []byte {
	const roomPerEntry = 96
	out := make([]byte, 0, roomPerEntry*len(entries))
	for _, e := range entries {
		out = appendText(out, e.Name)
		out = append(out, byte(e.Type), byte(e.Unsaved), byte(e.Marks))
		for _, n := range [...]uint64{uint64(e.Mode), uint64(e.UID), uint64(e.GID), uint64(e.Size)} {
			out = binary.AppendUvarint(out, n)
		}
		out = binary.BigEndian.AppendUint64(out, uint64(e.Modified))
		out = binary.BigEndian.AppendUint64(out, uint64(e.Changed))
		out = binary.AppendUvarint(out, e.Inode)
		if e.IsFile() || e.IsDir() {
			out = append(out, e.Hash[:]...)
		}
		if e.hasTarget() {
			out = appendText(out, e.Target)
		}
		if e.Has(KnownAttributes) {
			out = appendText(out, e.Attributes)
		}
	}
	return out
}

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

func parseListing(listing []byte) ([]Entry, error) {
	const usualEntrySize = 64
	entries := make([]Entry, 0, len(listing)/usualEntrySize)
	d := decoder{rest: listing}
	for len(d.rest) > 0 {
		var e Entry
		e.Name = d.text()
		kinds := d.fixed(3)
		e.Type, e.Unsaved, e.Marks = nofollow.Type(kinds[0]), Reason(kinds[1]), Marks(kinds[2])
		e.Mode, e.UID, e.GID = uint32(d.number()), uint32(d.number()), uint32(d.number())
		e.Size = int64(d.number())
		e.Modified = int64(binary.BigEndian.Uint64(d.fixed(8)))
		e.Changed = int64(binary.BigEndian.Uint64(d.fixed(8)))
		e.Inode = d.number()
		if e.IsFile() || e.IsDir() {
			e.Hash = pack.Hash(d.fixed(len(e.Hash)))
		}
		if e.hasTarget() {
			e.Target = d.text()
		}
		if e.Has(KnownAttributes) {
			e.Attributes = d.text()
		}
		entries = append(entries, e)
	}
	if d.failed {
		return nil, fmt.Errorf("%w: a directory's listing is cut short", pack.ErrDamaged)
	}
	return entries, nil
}

// A decoder returns zeros once it has failed.
type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) fixed(size int) []byte {
	if size > len(d.rest) {
		*d = decoder{failed: true}
		return make([]byte, size)
	}
	field := d.rest[:size]
	d.rest = d.rest[size:]
	return field
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		*d = decoder{failed: true}
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) text() string {
	size := min(d.number(), uint64(len(d.rest))+1)
	return string(d.fixed(int(size)))
}
