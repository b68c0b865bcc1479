package ralphint

import (
	"errors"
	"testing"

	"github.com/contain/contain/core"
)

func TestAdmit(t *testing.T) {
	yes, no, unavailable := true, false, core.ErrContainmentUnavailable
	for i, c := range []struct {
		requested bool
		capable   *bool
		machine   error
		want      Admission
		reason    error
	}{
		{false, nil, nil, Unconfined, nil},
		{false, &no, unavailable, Unconfined, nil},
		{true, nil, nil, Contained, nil},
		{true, &yes, nil, Contained, nil},
		{true, &no, nil, Refused, ErrProviderIncapable},
		{true, &yes, unavailable, Refused, unavailable},
	} {
		got, err := Admit(c.requested, Binding{SupportsContainment: c.capable}, c.machine)
		if got != c.want || !errors.Is(err, c.reason) {
			t.Errorf("row %d: got %v, %v; want %v, %v", i, got, err, c.want, c.reason)
		}
	}
}
