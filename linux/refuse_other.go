//go:build !linux

package linux

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/contain/contain/core"
)

var errNotLinux = fmt.Errorf("%w: Landlock is part of Linux, and this is %s", core.ErrContainmentUnavailable, runtime.GOOS)

// Available reports false, since this is not Linux.
func Available() bool { return false }

// Probe refuses, since this is not Linux.
func (Backend) Probe(core.Policy) (core.Support, error) { return core.Support{}, errNotLinux }

// Wrap refuses, since this is not Linux.
func (Backend) Wrap(core.Policy, string, []string) (string, []string, error) {
	return "", nil, errNotLinux
}

// Start refuses, since this is not Linux.
func Start(core.Policy, *exec.Cmd, Options) error { return errNotLinux }

// StartTree refuses, since this is not Linux.
func StartTree(core.Policy, *exec.Cmd, Options) (*Tree, error) { return nil, errNotLinux }

// A Tree is never made, since this is not Linux.
type Tree struct{}

// End refuses, since this is not Linux.
func (*Tree) End(time.Duration) ([]Process, error) { return nil, errNotLinux }

// Close does nothing, since this is not Linux.
func (*Tree) Close() {}

// HoldSignals does nothing, since this is not Linux.
func HoldSignals() (release func()) { return func() {} }

// Supervise refuses, since this is not Linux.
func Supervise(core.Policy, *exec.Cmd, Options) (status syscall.WaitStatus, err error) {
	return status, errNotLinux
}

// Exit ends this process with the exit code in status.
func Exit(status syscall.WaitStatus) { os.Exit(status.ExitStatus()) }

// MaybeRunHelper refuses a helper's command line, since this is not Linux.
func MaybeRunHelper(argv []string) (handled bool, err error) {
	if !isHelper(argv) {
		return false, nil
	}
	return true, errNotLinux
}
