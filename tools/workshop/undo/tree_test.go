//go:build undo && linux

package undo

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const megabyte = 1_000_000

// A tree is the type, mode and content of each path in a directory.
type tree struct {
	dir     string
	skipped []string
	entries map[string]string
}

// files reads the working files. It leaves out git's and jj's stores, where an undo keeps what is new.
func (w *world) files(dir string) tree { return w.readTree(w.path(dir), ".git", ".jj", ".contain") }

func (w *world) everything(dir string) tree { return w.readTree(w.path(dir)) }

func (w *world) readTree(dir string, skipped ...string) tree {
	t := tree{dir, skipped, map[string]string{}}
	w.walk(dir, skipped, func(path string, info fs.FileInfo) {
		var content string
		var err error
		switch {
		case info.Mode().IsRegular():
			content, err = digest(path)
			content = fmt.Sprint(info.Size(), " bytes, ", content)
		case info.Mode()&fs.ModeSymlink != 0:
			content, err = os.Readlink(path)
		}
		w.must(err)
		t.entries["."+strings.TrimPrefix(path, dir)] = info.Mode().String() + " " + content
	})
	return t
}

// walk takes a missing directory for an empty one.
func (w *world) walk(dir string, skipped []string, visit func(string, fs.FileInfo)) {
	w.must(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		switch {
		case path == dir && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case info.IsDir() && slices.Contains(skipped, info.Name()):
			return fs.SkipDir
		}
		visit(path, info)
		return nil
	}))
}

// digest hashes the blocks that are not all zeros, with their offsets, so that holes cost nothing.
func digest(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	const blockSize = 64 << 10
	hash, block := sha256.New(), make([]byte, blockSize)
	for offset := int64(0); ; offset += blockSize {
		offset, err = file.Seek(offset, unix.SEEK_DATA)
		if errors.Is(err, unix.ENXIO) {
			return fmt.Sprintf("%.8x", hash.Sum(nil)), nil
		} else if err != nil {
			return "", err
		}
		offset -= offset % blockSize
		n, err := file.ReadAt(block, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
		if bytes.Count(block[:n], []byte{0}) < n {
			fmt.Fprintln(hash, offset)
			hash.Write(block[:n])
		}
	}
}

// differences compares a tree with its directory as it is now.
func (w *world) differences(then tree) (lines []string) {
	now := w.readTree(then.dir, then.skipped...)
	all := maps.Clone(then.entries)
	maps.Copy(all, now.entries)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if now.entries[path] != then.entries[path] {
			lines = append(lines, fmt.Sprintf("%q is %q; want %q", path, now.entries[path], then.entries[path]))
		}
	}
	return lines
}

func (w *world) expectSame(then tree) {
	w.Helper()
	if lines := w.differences(then); len(lines) > 0 {
		w.Errorf("%d paths differ in %s:\n%s", len(lines), then.dir, strings.Join(lines[:min(len(lines), 8)], "\n"))
	}
}

// requireChanged stops a test whose run left nothing to undo.
func (w *world) requireChanged(then tree) {
	w.Helper()
	if len(w.differences(then)) == 0 {
		w.Fatalf("set-up: nothing changed in %s", then.dir)
	}
}

func (w *world) storedBytes() (total int64) {
	w.walk(w.store(), nil, func(_ string, info fs.FileInfo) {
		if info.Mode().IsRegular() {
			total += info.Size()
		}
	})
	return total
}

func (w *world) stat(name string) (stat unix.Stat_t) {
	w.Helper()
	if err := unix.Lstat(w.path(name), &stat); err != nil {
		w.Fatalf("%s: %v", name, err)
	}
	return stat
}
