package layer

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// maxOutlineEntries bounds the mounts that one launch makes.
const maxOutlineEntries = 4096

// An outline serves a temp directory with mounts beneath it. An overlay would hide
// those, so the kernel refuses it to an ordinary user. The overlay then lies on an
// empty stand-in for each of the host's entries, and the entry is mounted on top.
type outline struct {
	hidden  []string
	shown   []string // the entries to mount
	entries int
}

// add makes the directory standIns, with a stand-in for each entry of dir.
func (o *outline) add(dir, standIns string) error {
	if err := os.Mkdir(standIns, 0o700); err != nil {
		return err
	}
	entries, _ := os.ReadDir(dir) // another user's stays empty
	o.entries += len(entries)
	if o.entries > maxOutlineEntries {
		return fmt.Errorf("it has mounts beneath it and over %d entries; remove some", maxOutlineEntries)
	}
	for _, entry := range entries {
		if err := o.addEntry(entry, dir+"/"+entry.Name(), standIns+"/"+entry.Name()); err != nil {
			return err
		}
	}
	return nil
}

func (o *outline) addEntry(entry fs.DirEntry, path, standIn string) error {
	isHidden := withinAny(o.hidden, path)
	holdsHidden := slices.ContainsFunc(o.hidden, func(hidden string) bool { return within(path, hidden) })
	switch {
	case entry.Type() == fs.ModeSymlink:
		target, _ := os.Readlink(path)
		_ = os.Symlink(target, standIn) // it fails if the link has just gone
		return nil
	case entry.IsDir() && (isHidden || holdsHidden):
		return o.add(path, standIn) // mounted whole, it would let hidden sockets connect
	case entry.IsDir():
		o.shown = append(o.shown, path)
		return os.Mkdir(standIn, 0o700)
	case entry.Type() != fs.ModeSocket || !isHidden:
		o.shown = append(o.shown, path)
	}
	return os.WriteFile(standIn, nil, 0o600)
}
