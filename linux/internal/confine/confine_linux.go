// Package confine is the one step by which every launch enters its boundary.
package confine

import (
	"errors"
	"syscall"

	"github.com/contain/contain/linux/internal/landlock"
	"github.com/contain/contain/linux/internal/layer"
	"github.com/contain/contain/linux/internal/seccomp"
)

// A Restriction is a boundary, ready to enter.
type Restriction struct {
	Layer  *layer.Layer // nil without namespaces
	Rules  *landlock.Ruleset
	Filter *seccomp.Filter // nil if nothing is trapped
}

// Step names a part of a launch.
type Step int32

// The steps, in order.
const (
	Namespaces Step = iota
	Landlock
	Seccomp
)

// A Failure says which step failed and why. Its Errno is 0 if none did.
type Failure struct {
	Step  Step
	Errno syscall.Errno
}

func (f Failure) Error() string { return f.Errno.Error() }

// NoListener stands for the listener of a Restriction without a filter.
const NoListener seccomp.Listener = -1

// Enter binds the calling thread, and whatever it starts, for good. Call it on
// a locked thread. After a failure the thread may be
// partly bound, and must start nothing.
func (r *Restriction) Enter() (seccomp.Listener, Failure) {
	if r.Layer != nil {
		if err := r.Layer.Join(); err != nil {
			errno := syscall.EINVAL
			errors.As(err, &errno)
			return NoListener, Failure{Step: Namespaces, Errno: errno}
		}
	}
	if errno := r.Rules.Restrict(); errno != 0 {
		return NoListener, Failure{Step: Landlock, Errno: errno}
	}
	if r.Filter == nil {
		return NoListener, Failure{}
	}
	listener, errno := r.Filter.Install()
	if errno != 0 {
		return NoListener, Failure{Step: Seccomp, Errno: errno}
	}
	return listener, Failure{}
}
