//go:build !linux && !darwin

package tree

import (
	"errors"
	"syscall"
)

// These systems never contain a command, and no process can be looked at.

const sigStop, sigContinue = syscall.Signal(0), syscall.Signal(0)

type process struct {
	Member
	parent, group int
	isThread      bool
}

func open(int) (*process, error)       { return nil, errors.ErrUnsupported }
func (*process) close()                {}
func (*process) readStat() error       { return errors.ErrUnsupported }
func (*process) running() bool         { return false }
func (*process) stopped() bool         { return false }
func (*process) signal(syscall.Signal) {}
func checkTable() error                { return errors.ErrUnsupported }
func listPIDs() ([]int, error)         { return nil, errors.ErrUnsupported }
func newestPID() int                   { return 0 }
