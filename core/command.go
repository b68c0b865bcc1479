package core

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// ErrNoCommand means that there was nothing to run.
var ErrNoCommand = errors.New("no command given")

// An ExecError means that the command itself could not be found or executed,
// as opposed to a failure of the boundary.
type ExecError struct {
	Name string
	Err  error
}

func (e *ExecError) Error() string { return fmt.Sprintf("cannot run %q: %v", e.Name, cause(e.Err)) }

// Unwrap returns the underlying error.
func (e *ExecError) Unwrap() error { return e.Err }

// LookPath returns the program that a shell would run for name. A name with a
// directory in it is returned as it is, because it is relative to wherever the
// command starts. A failed search gives an [ExecError].
func LookPath(name string) (string, error) {
	if name == "" {
		return "", ErrNoCommand
	}
	if filepath.Base(name) != name {
		return name, nil
	}
	// A match in a relative PATH entry is allowed: it runs contained like any other.
	path, err := exec.LookPath(name)
	if err == nil || errors.Is(err, exec.ErrDot) {
		return filepath.Abs(path)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path = filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return "", &ExecError{Name: path, Err: fs.ErrPermission}
		}
	}
	return "", &ExecError{Name: name, Err: errors.Unwrap(err)}
}

// ExitCode returns the status with which env(1) would report a launch that
// failed with err: 127 not found, 126 not executable, and 125 for the rest.
func ExitCode(err error) int {
	var execErr *ExecError
	switch {
	case err == nil:
		return 0
	case !errors.As(err, &execErr):
		return 125
	case errors.Is(execErr, exec.ErrNotFound), errors.Is(execErr, fs.ErrNotExist):
		return 127
	}
	return 126
}
