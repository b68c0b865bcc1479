package doctor

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
)

const (
	maxListedLinks = 50
	progressEvery  = 50_000
)

type inode struct{ device, number uint64 }

// scanLinks finds the files that have more names than the root accounts for.
func (r *Report) scanLinks(every int, progress func(files int)) {
	type unseen struct {
		first string
		names uint64
	}
	pending := map[inode]unseen{}
	files, unreadable := 0, 0
	_ = filepath.WalkDir(r.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			unreadable++
			return nil
		}
		if !entry.Type().IsRegular() {
			return nil
		}
		if files++; files%every == 0 {
			progress(files)
		}
		id, names := identify(path)
		if names < 2 {
			return nil
		}
		file, seen := pending[id]
		if !seen {
			file = unseen{path, names}
		}
		if file.names--; file.names == 0 {
			delete(pending, id)
		} else {
			pending[id] = file
		}
		return nil
	})
	var paths []string
	for _, file := range pending {
		paths = append(paths, file.first)
	}
	slices.Sort(paths)
	r.HardLinks, r.HardLinkCount, r.scanned = paths[:min(len(paths), maxListedLinks)], len(paths), r.Refusal == ""
	if unreadable > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("directories that could not be searched for hard links: %d", unreadable))
	}
}
