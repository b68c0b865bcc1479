package ralphint

import (
	"cmp"

	"github.com/contain/contain/internal/plan"
)

// ErrProviderIncapable means that containment was requested for a provider
// that cannot run contained: its binding says so, or its arguments choose a
// mode that hands the work to a process outside the boundary.
var ErrProviderIncapable = plan.ErrProviderIncapable

// Admission is the way a provider may run.
type Admission int

// The outcomes of [Admit].
const (
	Refused Admission = iota
	Contained
	Unconfined
)

// Admit decides how a provider runs. unavailable is why this machine cannot
// contain it, or nil. The error gives the reason for [Refused]: a request for
// containment never ends in [Unconfined].
func Admit(requested bool, b Binding, unavailable error) (Admission, error) {
	if !requested {
		return Unconfined, nil
	}
	if err := cmp.Or(plan.CheckCapable(b), unavailable); err != nil {
		return Refused, err
	}
	return Contained, nil
}
