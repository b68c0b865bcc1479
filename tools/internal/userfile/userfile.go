// Package userfile edits a file that a person keeps by hand, such as an rc file or a config.
// It may be a symlink into their dotfiles, and stays one.
package userfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/contain/contain/internal/fspath"
)

// A File is the state in which a file was read.
type File struct {
	Path   string // as it was named
	Target string // where that leads
	Text   string

	info fs.FileInfo // nil if it is missing
}

// Read reads the file at an absolute path. A missing one is empty.
func Read(path string) (File, error) {
	f := File{Path: path, Target: fspath.Resolve(path)}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err != nil {
		return f, err
	}
	if !info.Mode().IsRegular() {
		return f, fmt.Errorf("%q is not a regular file", path)
	}
	text, err := os.ReadFile(path)
	f.Text, f.info = string(text), info
	return f, err
}

// Exists reports whether there was a file to read.
func (f File) Exists() bool { return f.info != nil }

// CheckWritable refuses a read-only file, which root or a rename could change all the same.
func (f File) CheckWritable() error {
	if !f.Exists() {
		return nil
	}
	file, err := os.OpenFile(f.Target, os.O_WRONLY, 0)
	if err == nil {
		err = file.Close()
	}
	if err != nil || f.info.Mode()&0o200 == 0 {
		return fmt.Errorf("%q is read-only", f.Path)
	}
	return nil
}

// Replace gives the file a new text, all at once or not at all. It keeps the file's
// mode and owner, and refuses a file that has changed since it was read.
func (f File) Replace(text string) error {
	if err := f.replace(text); err != nil {
		return fmt.Errorf("cannot change %q: %w", f.Path, err)
	}
	return nil
}

func (f File) replace(text string) error {
	now, err := Read(f.Path)
	if err != nil {
		return err
	}
	if now.Text != f.Text || now.Target != f.Target {
		return errors.New("another program has just changed it; try again")
	}
	if f.Exists() && isHardLinked(f.info) {
		return f.overwrite(text)
	}
	dir := filepath.Dir(f.Target)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, ".contain-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.WriteString(text)
	if f.Exists() {
		err = errors.Join(err, copyOwner(temp, f.info), temp.Chmod(f.info.Mode().Perm()))
	}
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), f.Target)
}

// overwrite is for a file with further names, from which a rename would part it.
func (f File) overwrite(text string) error {
	file, err := os.OpenFile(f.Target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.WriteString(text); err != nil {
		text = f.Text // it fits in the blocks that the file has
		_, _ = file.WriteAt([]byte(text), 0)
	}
	return errors.Join(err, file.Truncate(int64(len(text))), file.Close())
}
