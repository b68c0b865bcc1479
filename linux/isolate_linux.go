package linux

import (
	"errors"
	"fmt"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/landlock"
	"golang.org/x/sys/unix"
)

// lookupSockets stay reachable when sockets are isolated, because the C library
// asks them for the names of users, groups and hosts.
var lookupSockets = [...]string{
	"/var/run/nscd/socket",
	"/run/systemd/resolve/io.systemd.Resolve",
	"/run/systemd/userdb",
	"/var/lib/sss/pipes/nss",
	"/run/nslcd/socket",
	"/run/samba/winbindd/pipe",
	"/run/avahi-daemon/socket",
}

// An isolation is what a ruleset handles besides changes to files. No grant
// carries its rights, so an outside daemon's socket in a grant does not connect.
type isolation struct {
	rights landlock.Rights
	scopes landlock.Scopes
}

// chooseIsolation returns the part of what r asks for that try accepts.
func (f *features) chooseIsolation(r core.Restrictions, try func(landlock.Rights, landlock.Scopes) error) (chosen isolation) {
	for _, kind := range []struct {
		isolation
		mode    core.Mode
		feature core.Feature
		gap     core.Gap
		lacking string
	}{
		{
			isolation: isolation{scopes: landlock.Signals},
			mode:      r.IsolateSignals, feature: core.FeatureIsolateSignals, gap: core.GapSignals,
			lacking: "this kernel's Landlock cannot isolate signals (Linux 6.12 can)",
		},
		{
			isolation: isolation{rights: landlock.ResolveUnix, scopes: landlock.AbstractSockets},
			mode:      r.IsolateSockets, feature: core.FeatureIsolateSockets, gap: core.GapSockets,
			lacking: "this kernel's Landlock cannot isolate sockets (ABI 9 can)",
		},
	} {
		if !kind.mode.On() {
			continue
		}
		var cause error
		if try(kind.rights, kind.scopes) == nil {
			chosen.rights |= kind.rights
			chosen.scopes |= kind.scopes
		} else {
			cause = errors.New(kind.lacking)
		}
		f.settle(kind.feature, cause, kind.mode == core.ModeRequire, kind.gap)
	}
	return chosen
}

func (b *boundary) allowSockets(named []string) error {
	allow := func(fd int, err error) error {
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		return b.Rules.Allow(fd, landlock.ResolveUnix)
	}
	for _, path := range named {
		if err := allow(openWithoutSymlinks(path)); err != nil {
			return fmt.Errorf("%w: the socket %q: %w; start its server, and build the policy again", core.ErrRestrictionInvalid, path, err)
		}
	}
	for _, path := range lookupSockets {
		// Most machines have only one or two of them.
		_ = allow(unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0))
	}
	return nil
}
