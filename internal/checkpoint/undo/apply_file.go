package undo

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// put makes a file or symlink under a temporary name, and renames it. It never
// writes into the old file, which may be a hard link to one outside.
func (a *applier) put(dir nofollow.Dir, n *node) error {
	var err error
	if n.want.Type == nofollow.Symlink {
		err = dir.Symlink(n.want.Target, a.tempName)
		giveToOwner(dir, a.tempName, n.want)
	} else {
		err = writeNew(dir, a.tempName, n.want, func(w io.Writer) error { return a.packs.Copy(w, n.want.Hash) })
	}
	// A file that the run modified gets the present time, or make would keep
	// what it built from the run's version. Git compares an index's own time
	// with those in it.
	name := filepath.Base(n.path)
	keepsTime := n.want.IsFile() && (!n.have.Exists() || n.have.Hash == n.want.Hash || name == "index")
	if err == nil && keepsTime {
		err = dir.SetModified(a.tempName, n.want.Modified)
	}
	if err == nil {
		err = checkUnchanged(dir, name, n.have)
	}
	if err == nil {
		err = dir.Rename(a.tempName, name)
	}
	if err != nil {
		_ = dir.Remove(a.tempName) // it may never have been made
	}
	return err
}

// writeNew makes a file that has the owner and mode of like. If it fails, the
// file may exist.
func writeNew(dir nofollow.Dir, name string, like snapshot.Entry, fill func(io.Writer) error) error {
	file, err := dir.Create(name)
	if err != nil {
		return err
	}
	err = fill(file)
	giveToOwner(dir, name, like) // before the mode, since it clears the setuid bit
	return cmp.Or(err, file.Chmod(like.Mode), file.Close())
}

// giveToOwner does what it can. Only root may give a file away.
func giveToOwner(dir nofollow.Dir, name string, like snapshot.Entry) {
	_ = dir.Chown(name, like.UID, like.GID)
}

// checkUnchanged does not compare ctime, which the undo itself moves when it
// removes one of two hard links.
func checkUnchanged(dir nofollow.Dir, name string, was snapshot.Entry) error {
	stat, err := dir.Stat(name)
	if err != nil {
		return err
	}
	isRewritten := stat.Type == nofollow.Regular && (stat.Size != was.Size || stat.Modified != was.Modified)
	if stat.Type != was.Type || isRewritten {
		return errChangedMeanwhile
	}
	return nil
}
