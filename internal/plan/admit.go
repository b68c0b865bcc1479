package plan

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/contain/contain/internal/config"
)

// ErrProviderIncapable means that a provider, or the mode that it was asked to
// run in, cannot be contained.
var ErrProviderIncapable = errors.New("provider does not support containment")

// A modeError refuses one mode of a provider whose other modes can be contained.
type modeError string

func (e modeError) Error() string { return string(e) }
func (modeError) Unwrap() error   { return ErrProviderIncapable }

// Admit returns why the planned run may not start, or nil. unavailable is why
// this machine cannot contain it, as [Plan.Probe] says.
func (p Plan) Admit(unavailable error) error {
	if !p.Contained() {
		return nil
	}
	return cmp.Or(CheckCapable(p.Binding), unavailable, p.refusedMode)
}

// CheckCapable refuses a provider that is declared unable to run contained.
func CheckCapable(b config.Binding) error {
	if b.SupportsContainment == nil || *b.SupportsContainment {
		return nil
	}
	return fmt.Errorf("%w: %q has supports_containment = false; use another provider, "+
		"or declare its write_paths (contain learn finds them) and drop that setting", ErrProviderIncapable, b.Name)
}

// CheckMode refuses a command line with which the provider's work would run outside the boundary.
func CheckMode(p Plan) error { return p.refusedMode }
