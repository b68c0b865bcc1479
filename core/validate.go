package core

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Errors about a declared path. Match them with [errors.Is].
var (
	ErrPathInvalid      = errors.New("declared path is not a relative file name")
	ErrPathEscapes      = errors.New("declared path escapes the project")
	ErrPathUnresolvable = errors.New("declared path cannot be resolved")
)

const (
	maxDeclaredBytes = 4096 // PATH_MAX on Linux
	maxSymlinks      = 40   // as in Linux's path walk
)

// Declarations are the files that a task says it will read and produce, as
// paths relative to the project root.
type Declarations struct {
	Inputs  []string
	Outputs []string
}

// Check applies [SecureProjectPath] to every path and reports each failure.
// Call it before the task starts and again at completion, because the task
// may have replaced a path with a symlink in between.
func (d Declarations) Check(root string) error {
	var errs []error
	check := func(role string, paths []string) {
		for _, path := range paths {
			if _, err := SecureProjectPath(root, path); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", role, err))
			}
		}
	}
	check("input", d.Inputs)
	check("output", d.Outputs)
	return errors.Join(errs...)
}

// SecureProjectPath returns the resolved path that declared names beneath root.
// The file need not exist: a dangling symlink is judged by where a write to it
// would land. On every OS it refuses an empty path, a leading / or \, a drive
// letter, and more than 4096 bytes.
//
// The result is only a string. Another process can swap part of it for a
// symlink at any time, and only a [Backend] stops the write that follows.
func SecureProjectPath(root, declared string) (string, error) {
	if len(declared) > maxDeclaredBytes {
		return "", fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrPathInvalid, len(declared), maxDeclaredBytes)
	}
	if !isRelativeName(declared) {
		return "", fmt.Errorf("%w: %q; write it relative to the project root", ErrPathInvalid, declared)
	}
	if !filepath.IsAbs(root) {
		return "", fmt.Errorf("%w: %q", ErrRootNotAbsolute, root)
	}
	base, info, err := resolve(root)
	if err != nil || !info.IsDir() {
		return "", fmt.Errorf("%w: %q", ErrRootNotDirectory, root)
	}
	path, err := follow(base, declared)
	if err != nil {
		return "", fmt.Errorf("%w: %q: %w", ErrPathUnresolvable, declared, cause(err))
	}
	if !within(base, path) {
		return "", fmt.Errorf("%w: %q leads to %q", ErrPathEscapes, declared, path)
	}
	return path, nil
}

func isRelativeName(path string) bool {
	if path == "" || path[0] == '/' || path[0] == '\\' || strings.ContainsRune(path, 0) {
		return false
	}
	if letter := path[0] | 0x20; 'a' <= letter && letter <= 'z' && strings.HasPrefix(path[1:], ":") {
		return false
	}
	for _, name := range components(path) {
		// On Windows, NUL is a device and a:b is a stream, in any directory.
		if name != "" && name != ".." && !filepath.IsLocal(name) {
			return false
		}
	}
	return true
}

// follow walks path from dir as the kernel would, treating each missing name
// as a directory yet to be made.
func follow(dir, path string) (string, error) {
	rest := components(path)
	for links := 0; len(rest) > 0; {
		// The separator is kept so that "file/.." fails here as it does in the kernel.
		info, err := os.Lstat(dir + string(filepath.Separator) + rest[0])
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		next := filepath.Join(dir, rest[0])
		rest = rest[1:]
		// A Windows junction is irregular, not a symlink.
		if err != nil || info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
			dir = next
			continue
		}
		if links++; links > maxSymlinks {
			return "", errors.New("too many levels of symbolic links")
		}
		target, err := os.Readlink(next)
		if err != nil {
			return "", err
		}
		volume := filepath.VolumeName(target)
		if target = target[len(volume):]; volume != "" || os.IsPathSeparator(target[0]) {
			dir = volume + string(filepath.Separator)
		}
		rest = append(components(target), rest...)
	}
	return dir, nil
}

func components(path string) []string {
	if runtime.GOOS == "windows" {
		path = filepath.Clean(path) // Windows drops "name\.." before it looks at name
	}
	return strings.Split(filepath.ToSlash(path), "/")
}
