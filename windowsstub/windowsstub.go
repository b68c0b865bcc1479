// Package windowsstub is the backend for native Windows. It refuses every run.
//
// That is a decision. On Windows, providers run under WSL, where the Linux
// backend contains them, so a native boundary would guard a launch that nobody
// makes. Passing the command through would claim a containment that is not there.
package windowsstub

import (
	"fmt"

	"github.com/contain/contain/core"
)

func refusal() error {
	return fmt.Errorf("%w: native Windows has no write boundary; run this under WSL 2, with the checkout in its Linux file system",
		core.ErrContainmentUnavailable)
}

// Backend is a [core.Backend] that refuses every policy, on every OS.
type Backend struct{}

var _ core.Backend = Backend{}

// Available reports false.
func Available() bool { return false }

// Probe returns an error that matches [core.ErrContainmentUnavailable].
func (Backend) Probe(core.Policy) (core.Support, error) { return core.Support{}, refusal() }

// Wrap returns no command, and an error that matches [core.ErrContainmentUnavailable].
func (Backend) Wrap(core.Policy, string, []string) (string, []string, error) {
	return "", nil, refusal()
}
