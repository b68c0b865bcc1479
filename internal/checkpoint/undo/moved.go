package undo

import (
	"github.com/contain/contain/internal/checkpoint/pack"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// savedFiles is the files of the snapshot before the run.
type savedFiles struct {
	contents map[pack.Hash]bool
	inodes   map[uint64]bool
}

// wasSaved reports whether an entry had another path, which was saved.
func (p *planner) wasSaved(file snapshot.Entry) bool {
	if p.saved == nil {
		p.saved = &savedFiles{contents: map[pack.Hash]bool{}, inodes: map[uint64]bool{}}
		p.reader.Walk("", p.Before, func(_ string, e snapshot.Entry) bool {
			if e.Unsaved == snapshot.Saved {
				p.saved.inodes[e.Inode] = true
			}
			if e.IsFile() {
				p.saved.contents[e.Hash] = true
			}
			return true
		})
	}
	return (file.IsFile() && p.saved.contents[file.Hash]) || p.saved.inodes[file.Inode]
}
