package fspath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// An Owner is the user who gets new files. Nil means this process's user.
type Owner struct{ UID, GID int }

// MakeDir creates the resolved path and its missing parents, private to owner.
func MakeDir(path string, owner *Owner) error {
	return makePrivate(path, owner, func() error { return os.Mkdir(path, 0o700) })
}

// MakeFile is [MakeDir] for an empty file.
func MakeFile(path string, owner *Owner) error {
	return makePrivate(path, owner, func() error {
		f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err != nil {
			return err
		}
		return f.Close()
	})
}

func makePrivate(path string, owner *Owner, create func() error) error {
	if !IsMissing(path) {
		return nil
	}
	if parent := filepath.Dir(path); parent != path {
		if err := MakeDir(parent, owner); err != nil {
			return err
		}
	}
	err := create()
	if errors.Is(err, fs.ErrExist) {
		return nil // a parallel run was first
	}
	if err == nil && owner != nil {
		err = os.Lchown(path, owner.UID, owner.GID)
	}
	return err
}
