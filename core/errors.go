package core

import (
	"errors"
	"fmt"
)

// ErrContainmentUnavailable means that this machine cannot enforce the policy.
// The command was not started.
var ErrContainmentUnavailable = errors.New("containment is unavailable")

// Errors about a policy. Match them with [errors.Is].
var (
	ErrRootNotAbsolute    = errors.New("root is not an absolute path")
	ErrRootNotDirectory   = errors.New("root is not a directory")
	ErrRootTooBroad       = errors.New("root is too broad")
	ErrGrantNotAbsolute   = errors.New("write path is not absolute")
	ErrGrantUnresolvable  = errors.New("write path cannot be resolved")
	ErrGrantTooBroad      = errors.New("write path is too broad")
	ErrTooManyGrants      = errors.New("too many write paths")
	ErrUnknownGap         = errors.New("unknown gap")
	ErrUnknownFeature     = errors.New("this backend does not know the feature")
	ErrRestrictionInvalid = errors.New("invalid restriction")
	ErrZeroPolicy         = errors.New("policy is empty; build it with NewPolicy")
)

// A Gap names a part of the promise that some machines cannot keep. A backend
// refuses to run there until the policy accepts the gap; see [Policy.Accept].
type Gap string

// The gaps.
const (
	GapMetadata Gap = "metadata" // mode, owner, times, xattrs and flags of outside files can change
	GapTruncate Gap = "truncate" // outside files can be truncated
	GapProtect  Gap = "protect"  // protected paths can change
	GapHide     Gap = "hide"     // hidden paths can be read and changed
	GapSignals  Gap = "signals"  // signals reach outside processes, although isolation is required
	GapSockets  Gap = "sockets"  // outside sockets can be reached, although isolation is required

	// GapHardLinks lets a file change through another of its names, in a writable place. No
	// backend closes or reports it. The CLI and ralphint detach such files, unless it is accepted.
	GapHardLinks Gap = "hardlinks"
)

// Gaps returns every gap.
func Gaps() []Gap {
	return []Gap{GapMetadata, GapTruncate, GapProtect, GapHide, GapSignals, GapSockets, GapHardLinks}
}

// A GapError refuses a run because of a gap that the policy does not accept.
// It matches [ErrContainmentUnavailable].
type GapError struct {
	Gap   Gap
	Cause string
}

func (e *GapError) Error() string {
	return fmt.Sprintf("%v: %s, which leaves the gap %q open; to run anyway, pass --accept-gap %s",
		ErrContainmentUnavailable, e.Cause, e.Gap, e.Gap)
}

// Unwrap returns [ErrContainmentUnavailable].
func (e *GapError) Unwrap() error { return ErrContainmentUnavailable }
