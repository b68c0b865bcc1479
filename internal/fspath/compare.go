package fspath

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// Within reports whether the clean path is dir or lies beneath it. It compares
// text; see [Holds] for paths that may be spelt differently.
func Within(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}

// Holds is [Within] by identity, for file systems that ignore case or Unicode
// form. The path must be resolved.
func Holds(dir, path string) bool {
	if Within(dir, path) {
		return true
	}
	dirInfo, err := os.Stat(dir)
	if err != nil {
		return false
	}
	for ancestor := range Upward(path) {
		if info, err := os.Stat(ancestor); err == nil && os.SameFile(info, dirInfo) {
			return true
		}
	}
	return false
}

// SameEntry reports whether two resolved paths name one entry of one directory,
// however they are spelt. Hard links in two directories are not the same entry.
func SameEntry(a, b string) bool {
	return a == b || SameFile(a, b) && SameFile(filepath.Dir(a), filepath.Dir(b))
}

// SameFile reports whether both paths lead to one file that exists.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// IsMissing reports whether path is absolute and leads to nothing.
func IsMissing(path string) bool {
	_, err := os.Stat(path)
	return filepath.IsAbs(path) && errors.Is(err, fs.ErrNotExist)
}

// IsDir reports whether path leads to a directory.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// NearestExisting returns path, or the closest directory above it that exists.
func NearestExisting(path string) (existing string) {
	for existing = range Upward(path) {
		if _, err := os.Stat(existing); err == nil {
			break
		}
	}
	return existing
}

// Upward yields the clean path and then each directory above it, to the top.
func Upward(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := path; yield(at) && at != filepath.Dir(at); {
			at = filepath.Dir(at)
		}
	}
}
