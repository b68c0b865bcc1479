package pack

import (
	"cmp"
	"errors"
	"os"
	"slices"
)

// smallPack is the size below which packs are merged, to keep their number low.
const smallPack = 4 << 20

// isMostlyUsed reports whether copying a pack's used blobs out of it would gain little.
func isMostlyUsed(used, size int64) bool { return used >= size/10*9 }

// A Sweep frees the room of every blob that it is not told to keep, and of the
// second copies that parallel saves make.
type Sweep struct {
	set   *Set
	packs []*packFile // best first: those not in doubt, and of them the largest
	kept  [][]bool    // for each entry of each pack
}

// NewSweep begins a sweep. It changes nothing before [Sweep.Finish].
func (s *Set) NewSweep() *Sweep {
	rank := func(p *packFile) int64 {
		if p.inDoubt.Load() {
			return 0
		}
		return -p.size
	}
	sweep := &Sweep{set: s, packs: slices.SortedFunc(slices.Values(s.all()), func(a, b *packFile) int { return cmp.Compare(rank(a), rank(b)) })}
	for _, p := range sweep.packs {
		sweep.kept = append(sweep.kept, make([]bool, p.count()))
	}
	return sweep
}

// Keep keeps one copy of a blob. It returns the room that this adds.
func (s *Sweep) Keep(hash Hash) int64 {
	for n, p := range s.packs {
		i, found := p.find(hash)
		switch {
		case found && s.kept[n][i]:
			return 0
		case found && (!p.inDoubt.Load() || p.isSound(i)):
			s.kept[n][i] = true
			return p.open(i).Size() + entrySize
		}
	}
	return 0
}

// used returns the room that the kept blobs of a pack take.
func (s *Sweep) used(n int) (bytes int64) {
	for i, isKept := range s.kept[n] {
		if isKept {
			bytes += s.packs[n].open(i).Size() + entrySize
		}
	}
	return bytes
}

// Finish removes the packs that are not needed, and rewrites those that are
// small, in doubt or largely unused. The set is of no use afterwards.
func (s *Sweep) Finish(tempDir string) error {
	useless, toCopy := slices.Clone(s.set.broken), []int{}
	for n, p := range s.packs {
		switch used := s.used(n); {
		case used == 0:
			useless = append(useless, p.path)
			p.close() // or its room would stay in use
		case p.size < smallPack || p.inDoubt.Load() || !isMostlyUsed(used, p.size):
			toCopy = append(toCopy, n)
		}
	}
	// These go first, because the disk may be full.
	err := removeAll(useless)
	for len(toCopy) > 0 && err == nil {
		toCopy, err = s.copySome(toCopy, tempDir)
	}
	return err
}

// copySome replaces as many packs as fill a new one, and returns the others.
func (s *Sweep) copySome(packs []int, tempDir string) (rest []int, err error) {
	merged := s.set.NewWriter(tempDir)
	defer merged.Close()
	var copied []*packFile
	for len(packs) > 0 && merged.Size() < fullSize/2 {
		p := s.packs[packs[0]]
		for i, isKept := range s.kept[packs[0]] {
			if hash, _ := p.entry(i); isKept && err == nil {
				err = merged.add(hash, p.open(i))
			}
		}
		packs, copied = packs[1:], append(copied, p)
	}
	if err == nil {
		err = merged.Commit()
	}
	for _, p := range copied {
		if err == nil {
			p.close()
			err = os.Remove(p.path)
		}
	}
	return packs, err
}

func removeAll(paths []string) (err error) {
	for _, path := range paths {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// tinyPack is the size below which packs are merged even without a sweep.
const tinyPack = 1 << 20

func (s *Set) tiny() []*packFile {
	return slices.DeleteFunc(slices.Clone(s.all()), func(p *packFile) bool { return p.size >= tinyPack || p.inDoubt.Load() })
}

// HasManySmall reports whether MergeSmall is worth its time.
func (s *Set) HasManySmall() bool { return len(s.tiny()) > 24 }

// MergeSmall is a sweep of the smallest packs that keeps every blob.
func (s *Set) MergeSmall(tempDir string) (err error) {
	sweep := &Sweep{set: s, packs: s.tiny()}
	var toCopy []int
	for n, p := range sweep.packs {
		sweep.kept, toCopy = append(sweep.kept, slices.Repeat([]bool{true}, p.count())), append(toCopy, n)
	}
	for len(toCopy) > 0 && err == nil {
		toCopy, err = sweep.copySome(toCopy, tempDir)
	}
	return err
}
