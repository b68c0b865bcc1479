package linux

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// skip gives up on a proof that this machine cannot run, which CI may not do.
func skip(t *testing.T, reason any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("cannot skip in CI:", reason)
	}
	t.Skip(reason)
}

// needLayer skips where there are no namespaces, as in a default container.
func needLayer(t *testing.T) {
	t.Helper()
	if _, err := (Backend{}).Probe(newSite(t).restricted(withLayer)); err != nil {
		skip(t, err)
	}
}

// needMode skips where commands cannot run in that mode.
func needMode(t *testing.T, m mode) {
	t.Helper()
	if m == layered || m == layeredHost {
		needLayer(t)
	}
}

// needRoot guards the tests named TestRoot*, which other users leave out with -skip.
func needRoot(t *testing.T) {
	t.Helper()
	var sets [2]unix.CapUserData
	check(t, unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]))
	if os.Getuid() != 0 || sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) == 0 {
		skip(t, "needs root, with CAP_SYS_ADMIN")
	}
}
