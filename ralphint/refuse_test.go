//go:build !linux && !darwin

package ralphint

import (
	"errors"
	"os"
	"os/exec"
	"testing"

	"github.com/contain/contain/core"
)

func TestStartRefusesWithAnEvent(t *testing.T) {
	var events writes
	cmd := exec.Command(os.Args[0], "-test.run=^$")
	_, err := Start(t.Context(), cmd, Options{ContainmentRoot: os.TempDir(), Events: JSONLines(&events)})
	if !errors.Is(err, core.ErrContainmentUnavailable) || len(events) != 1 || cmd.Process != nil {
		t.Errorf("got %v, events %q, process %v", err, events, cmd.Process)
	}
}
