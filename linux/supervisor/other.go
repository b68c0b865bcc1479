//go:build !linux && !darwin

package supervisor

import (
	"errors"
	"os"
	"syscall"
)

// A Supervisor is never made on this system.
type Supervisor struct{}

// Spawn returns [errors.ErrUnsupported].
func Spawn(string, *syscall.SysProcAttr) (*Supervisor, error) { return nil, errors.ErrUnsupported }

// Run returns [errors.ErrUnsupported].
func (*Supervisor) Run(Job) (Result, error) { return Result{}, errors.ErrUnsupported }

// Main returns [errors.ErrUnsupported].
func Main([]string, Boundary) error { return errors.ErrUnsupported }

// HoldUserSignals does nothing.
func HoldUserSignals() {}

// HoldSignals does nothing.
func HoldSignals() {}

// ReleaseSignals does nothing.
func ReleaseSignals() {}

// Exit ends this process with the exit code in status.
func Exit(status syscall.WaitStatus) { os.Exit(status.ExitStatus()) }
