package pack

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
)

// smallPack is the size below which packs are merged, to keep their number low.
const smallPack = 1 << 20

// Sweep frees the room of every blob that is not wanted, and of second copies,
// which parallel saves make. It empties the map. A pack that is nine tenths
// wanted stays as it is, since copying it would gain little.
func (s *Set) Sweep(wanted map[Hash]struct{}, tempDir string) error {
	type remnant struct {
		pack    *packFile
		entries []int
	}
	var (
		useless  = slices.Clone(s.broken)
		remnants []remnant
	)
	largestFirst := slices.SortedFunc(slices.Values(s.packs), func(a, b *packFile) int { return cmp.Compare(b.size, a.size) })
	for _, p := range largestFirst {
		entries, used := p.claim(wanted)
		worthCopying := p.size < smallPack || used < p.size/10*9
		if len(entries) == 0 {
			useless = append(useless, p.path)
		} else if worthCopying {
			remnants = append(remnants, remnant{pack: p, entries: entries})
		}
	}
	// These go first, because the disk may be full.
	err := removeAll(useless)
	if err != nil {
		return err
	}

	merged := s.NewWriter(tempDir)
	defer merged.Close()
	var copied []string
	for _, r := range remnants {
		for _, i := range r.entries {
			hash, where := r.pack.entry(i)
			err := merged.add(hash, io.NewSectionReader(r.pack.file, where.offset, where.length))
			if err != nil {
				return err
			}
		}
		copied = append(copied, r.pack.path)
	}
	err = merged.Commit()
	if err != nil {
		return err
	}
	return removeAll(copied)
}

// claim takes the blobs that p holds out of wanted. It returns their entries,
// and the room that they take.
func (p *packFile) claim(wanted map[Hash]struct{}) (entries []int, used int64) {
	for i := range p.count() {
		hash, where := p.entry(i)
		if _, isWanted := wanted[hash]; isWanted {
			delete(wanted, hash)
			entries = append(entries, i)
			used += where.length + entrySize
		}
	}
	return entries, used
}

func removeAll(paths []string) (err error) {
	for _, path := range paths {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
