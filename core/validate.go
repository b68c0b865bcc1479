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
	beneath, inside := respell(base, path)
	if !inside {
		return "", fmt.Errorf("%w: %q leads to %q", ErrPathEscapes, declared, path)
	}
	return beneath, nil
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
		links++
		if links > maxSymlinks {
			return "", errors.New("too many levels of symbolic links")
		}
		target, err := os.Readlink(next)
		if err != nil {
			return "", err
		}
		start, names, err := splitTarget(dir, target)
		if err != nil {
			return "", err
		}
		dir, rest = start, append(names, rest...)
	}
	return dir, nil
}

// splitTarget returns the directory from which the target of a symlink in dir
// is walked, and the names to walk.
func splitTarget(dir, target string) (start string, names []string, err error) {
	if target == "" {
		return "", nil, errors.New("a symbolic link is empty")
	}
	volume := filepath.VolumeName(target)
	target = target[len(volume):]
	if volume != "" || os.IsPathSeparator(target[0]) {
		dir = volume + string(filepath.Separator)
	}
	return dir, components(target), nil
}

// respell returns path as a name beneath dir, and whether it lies there. Both
// must be resolved. Even so, one directory can have two spellings: macOS ignores
// case and Unicode form, and has every home under /System/Volumes/Data too.
func respell(dir, path string) (string, bool) {
	if within(dir, path) {
		return path, true
	}
	// Only what exists has an identity to compare.
	existing := path
	for !exists(existing) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
	}
	for alias := existing; alias != filepath.Dir(alias); alias = filepath.Dir(alias) {
		// A mount beneath the alias could lead elsewhere, so both ends must agree.
		if sameFile(alias, dir) && sameFile(existing, dir+existing[len(alias):]) {
			return dir + path[len(alias):], true
		}
	}
	return "", false
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func components(path string) []string {
	if runtime.GOOS == "windows" {
		path = filepath.Clean(path) // Windows drops "name\.." before it looks at name
	}
	return strings.Split(filepath.ToSlash(path), "/")
}
