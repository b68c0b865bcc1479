// Package config defines the [Options] of a run, and fills them in from the user's TOML file.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 256 << 10

// A File holds the settings of one config file. The zero value has none.
type File struct {
	path      string
	global    Options   // the [contain] table
	projects  []project // by name
	providers map[string]Options
	warnings  []string
}

type project struct {
	options    Options
	name, root string
	off        bool
	worktrees  bool // it covers the linked worktrees of its root too
}

// Load reads the file at path. An empty path means contain/config.toml in
// [os.UserConfigDir], which need not exist.
func Load(path string) (File, error) {
	optional := path == ""
	if optional {
		dir, err := os.UserConfigDir()
		if err != nil && os.Getenv("XDG_CONFIG_HOME") != "" {
			return File{warnings: []string{"no config was read: " + err.Error()}}, nil
		} else if err != nil {
			return File{}, nil
		}
		path = filepath.Join(dir, "contain", "config.toml")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return File{}, err
	}
	text, err := read(path)
	if optional && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) {
		return File{path: path}, nil
	}
	var file File
	if err == nil {
		file, err = parse(path, text)
	}
	if err != nil {
		return File{}, fmt.Errorf("config %q: %w", path, err)
	}
	return file, nil
}

func read(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxBytes+1))
	if len(data) > MaxBytes {
		return "", fmt.Errorf("it is over the limit of %d KiB", MaxBytes>>10)
	}
	return string(data), errors.Unwrap(err)
}

// Path returns the file that was read, or the default one if it does not exist.
func (f File) Path() string { return f.path }

// Warnings returns a line for each of the first settings that were ignored, and
// one that counts the rest.
func (f File) Warnings() []string { return slices.Clone(f.warnings) }
