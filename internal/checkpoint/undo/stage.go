package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
)

// stage makes what a node wants beside what it has. It never writes into the old
// file, which may be a hard link to one outside.
func (a *applier) stage(parent nofollow.Dir, n *node) error {
	if n.isKept() {
		return a.inDirectory(parent, filepath.Base(n.path), n, n.have.Mode, a.stage)
	}
	if !n.want.Exists() {
		return nil
	}
	a.temps++
	n.staged = fmt.Sprint(a.tempPrefix(), os.Getpid(), "-", a.temps)
	err := fs.ErrPermission
	if !n.have.Has(snapshot.Mounted) {
		err = a.make(parent, n.staged, n)
	}
	// A file that was granted or mounted by itself can only be written where it is.
	isAlone := n.have.Has(snapshot.Mounted) || n.have.Name == n.path
	if isAlone && errors.Is(err, fs.ErrPermission) && n.have.IsFile() && n.want.IsFile() {
		n.staged = ""
		return a.fill(nowhere{}, n)
	}
	return err
}

// make makes a new entry, and all that it holds.
func (a *applier) make(dir nofollow.Dir, name string, n *node) error {
	if a.ctx.Err() != nil {
		return nil
	}
	a.done.Add(1)
	switch n.want.Type {
	case nofollow.Symlink:
		defer giveToOwner(dir, name, n.want)
		return dir.Symlink(n.want.Target, name)
	case nofollow.Directory:
		if err := dir.Mkdir(name); err != nil {
			return err
		}
		giveToOwner(dir, name, n.want)
		if err := restoreDirAttributes(dir, name, n.want); err != nil {
			return err
		}
		return a.inDirectory(dir, name, n, n.want.Mode, func(dir nofollow.Dir, child *node) error {
			return a.make(dir, filepath.Base(child.path), child)
		})
	}
	file, err := dir.Create(name)
	if err == nil {
		err = a.write(dir, name, file, n)
	}
	if err != nil {
		_ = dir.Remove(name) // it may never have been made
	}
	return err
}

// restoreDirAttributes leaves the directory with a mode that the caller has to put right.
func restoreDirAttributes(parent nofollow.Dir, name string, like snapshot.Entry) error {
	_ = parent.Chmod(name, like.Mode|ownerAccess) // the next steps tell whether that matters
	dir, err := parent.OpenDir(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return like.RestoreAttributes(dir)
}

func (a *applier) overwrite(dir nofollow.Dir, n *node) error {
	file, err := dir.Overwrite(filepath.Base(n.path))
	if err != nil {
		return err
	}
	return a.write(dir, filepath.Base(n.path), file, n)
}

// write gives an empty file its contents, owner, attributes, mode and time, and closes it.
func (a *applier) write(dir nofollow.Dir, name string, file nofollow.File, n *node) error {
	err := a.fill(file, n)
	if err == nil && n.text == nil && n.want.Has(snapshot.Chunked) {
		err = file.Truncate(n.want.Size) // it may end in a hole
	}
	giveToOwner(dir, name, n.want) // before the mode, since it clears the setuid bit
	err = cmp.Or(err, n.want.RestoreAttributes(file))
	if stat, _ := file.Stat(); err == nil && stat.Mode != n.want.Mode {
		err = file.Chmod(n.want.Mode)
	}
	err = cmp.Or(err, file.Close())
	// A file that the run modified gets the present time, or make would keep
	// what it built from the run's version.
	if err == nil && n.text == nil && (n.keepsTime || !n.have.Exists() || n.have.Hash == n.want.Hash) {
		err = dir.SetModified(name, n.want.Modified)
	}
	return err
}

func (a *applier) fill(file io.WriterAt, n *node) error {
	if n.text == nil {
		return a.reader.Copy(file, n.want)
	}
	_, err := file.WriteAt(n.text, 0)
	return err
}

// nowhere takes contents that are only to be checked.
type nowhere struct{}

func (nowhere) WriteAt(p []byte, _ int64) (int, error) { return len(p), nil }

// giveToOwner does what it can. Only root may give a file away.
func giveToOwner(dir nofollow.Dir, name string, like snapshot.Entry) {
	_ = dir.Chown(name, like.UID, like.GID)
}
