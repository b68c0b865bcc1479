package linux

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/landlock"
	"github.com/contain/contain/linux/internal/seccomp"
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
	choose := func(part isolation, lacking string) error {
		if try(part.rights, part.scopes) != nil {
			return errors.New("this kernel's Landlock cannot isolate " + lacking)
		}
		chosen.rights |= part.rights
		chosen.scopes |= part.scopes
		return nil
	}
	if r.IsolateSignals.On() {
		cause := choose(isolation{scopes: landlock.Signals}, "signals (Linux 6.12 can)")
		f.settle(core.FeatureIsolateSignals, cause, r.IsolateSignals == core.ModeRequire, core.GapSignals)
	}
	if !r.IsolateSockets.On() {
		return chosen
	}
	cause := choose(isolation{rights: landlock.ResolveUnix}, "sockets (ABI 9 can)")
	f.settle(core.FeatureIsolateSockets, cause, r.IsolateSockets == core.ModeRequire, core.GapSockets)
	if i := slices.IndexFunc(r.Sockets, isAbstract); i >= 0 {
		cause = fmt.Errorf("%q has to stay open, and the kernel closes all abstract sockets or none", r.Sockets[i])
	} else {
		cause = choose(isolation{scopes: landlock.AbstractSockets}, "abstract sockets (Linux 6.12 can)")
	}
	f.settle(core.FeatureIsolateAbstractSockets, cause, false, "")
	return chosen
}

func isAbstract(socket string) bool { return strings.HasPrefix(socket, "@") }

// CanIsolateSockets reports whether the kernel can close every outside socket that has a path.
func CanIsolateSockets() bool { return landlock.Try(landlock.ResolveUnix, 0) == nil }

// mustCoverSockets reports whether mounts have to close what they can of r's sockets.
func mustCoverSockets(r core.Restrictions) bool {
	return r.IsolateSockets.On() && len(r.KnownSockets) > 0 && !CanIsolateSockets()
}

// isolateLimits has the guard keep prlimit, renice and their kin inside the run,
// wherever Landlock keeps signals there.
func (b *boundary) isolateLimits(accepted []core.Gap) {
	switch {
	case b.scopes&landlock.Signals == 0:
	case slices.Contains(accepted, core.GapMetadata):
		b.settle(core.FeatureIsolateLimits, errors.New("the guard is off"), false, "")
	case guardUsable() != nil:
		b.settle(core.FeatureIsolateLimits, guardUsable(), false, "")
	default:
		b.traps |= seccomp.Processes | seccomp.ProcessSets
	}
}

func (b *boundary) allowSockets(named []string) error {
	allow := func(fd int, err error) error {
		if err != nil {
			return err
		}
		return b.allow(fd, landlock.ResolveUnix, &b.guard.OpenSockets)
	}
	b.guard.Sockets.Open = &b.guard.OpenSockets
	for _, path := range slices.DeleteFunc(named, isAbstract) {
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
