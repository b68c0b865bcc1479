//go:build !linux

package linux

import (
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/supervisor"
)

var errNotLinux = fmt.Errorf("%w: Landlock is part of Linux, and this is %s", core.ErrContainmentUnavailable, runtime.GOOS)

// Available reports false, since this is not Linux.
func Available() bool { return false }

// CanIsolateSockets reports false, since this is not Linux.
func CanIsolateSockets() bool { return false }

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

// Supervise refuses, since this is not Linux.
func Supervise(core.Policy, *exec.Cmd, Options) (status syscall.WaitStatus, err error) {
	return status, errNotLinux
}

// Exit ends this process as the command ended.
func Exit(status syscall.WaitStatus) { supervisor.Exit(status) }

// MaybeRunHelper refuses a helper's command line, since this is not Linux. It does
// run a supervisor, which has no boundary of its own here.
func MaybeRunHelper(argv []string) (handled bool, err error) {
	if supervisor.Requested(argv) {
		return true, supervisor.Main(argv, nil)
	}
	if !isHelper(argv) {
		return false, nil
	}
	return true, errNotLinux
}
