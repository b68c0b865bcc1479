package linux

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/confine"
	"github.com/contain/contain/linux/internal/guard"
	"github.com/contain/contain/linux/internal/landlock"
	"github.com/contain/contain/linux/internal/layer"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// devices are granted one by one, because /dev also holds disks and /dev/shm.
var devices = [...]struct{ path, reason string }{
	{"/dev/null", "discards output"},
	{"/dev/zero", "discards output"},
	{"/dev/full", "fails every write"},
	{"/dev/random", "mixes in entropy"},
	{"/dev/urandom", "mixes in entropy"},
	{"/dev/tty", "the controlling terminal"},
	{"/dev/ptmx", "opens a pseudo-terminal"},
	{"/dev/pts", "pseudo-terminals"},
}

// A boundary is a policy in the kernel's terms, not yet entered.
type boundary struct {
	mechanism
	confine.Restriction
	guard guard.Guard

	scopes landlock.Scopes
	features
}

// A setting is what a boundary needs to know besides its policy.
type setting struct {
	outputs   []int // the descriptors that the command will have as stdout and stderr
	onRefusal func(core.Refusal)

	// One of these is set.
	layer   *layer.Layer
	noLayer error
}

// prepare leaves in b what it has learned, after an error too. Close b either way.
func (b *boundary) prepare(p core.Policy, s setting) (err error) {
	b.Layer = s.layer
	if b.abi, err = checkPolicy(p); err != nil {
		return err
	}
	b.handled = landlock.Mutating(b.abi)
	isolating := b.chooseIsolation(p.Restrictions(), landlock.Try)
	if b.Rules, err = landlock.NewScopedRuleset(b.handled|isolating.rights, isolating.scopes); err != nil {
		return fmt.Errorf("%w: cannot create a Landlock ruleset: %w", core.ErrContainmentUnavailable, err)
	}
	b.scopes = isolating.scopes
	b.guard.Sockets.Abstract = b.scopes&landlock.AbstractSockets != 0
	if err := b.allowAll(p, s.outputs); err != nil {
		return err
	}
	if isolating.rights != 0 {
		if err := b.allowSockets(p.Restrictions().Sockets); err != nil {
			return err
		}
	}
	if err := b.addLayer(p.Restrictions(), s.noLayer); err != nil {
		return err
	}
	if err := b.chooseTraps(p.AcceptedGaps(), s.onRefusal != nil); err != nil {
		return err
	}
	b.isolateLimits(p.AcceptedGaps())
	if b.traps != 0 {
		b.Filter = seccomp.NewFilter(b.traps)
	}
	b.guard.Traps, b.guard.Handled, b.guard.OnRefusal = b.traps, b.handled, s.onRefusal
	b.guard.ReadOnlyMounts = b.Layer != nil
	return b.refuseGaps(p.AcceptedGaps())
}

func (b *boundary) allowAll(p core.Policy, outputs []int) error {
	for _, g := range p.Grants() {
		if err := b.allowGrant(g); errors.Is(err, unix.ELOOP) {
			return fmt.Errorf("%w: %q has become a symlink since it was checked; build the policy again", core.ErrGrantUnresolvable, g.Path)
		} else if err != nil {
			return fmt.Errorf("%w: %q: %w", core.ErrGrantUnresolvable, g.Path, err)
		}
	}
	for _, device := range devices {
		// A device that this machine lacks needs no rule.
		if err := b.allowData(device.path, landlock.WriteFile); err != nil && !errors.Is(err, unix.ENOENT) {
			return fmt.Errorf("%w: cannot grant %s: %w", core.ErrContainmentUnavailable, device.path, err)
		}
	}
	for _, fd := range outputs {
		if needsRule(fd) {
			// This rule only lets /dev/stdout be opened again. It fails for a memfd,
			// which needs none, and without /proc, where nothing can be opened again.
			_ = b.allowData(descriptorPath(fd), landlock.FileWrites)
		}
	}
	return nil
}

func (b *boundary) allowGrant(g core.Grant) error {
	// The path was resolved when the policy was made. A symlink in it now would
	// lead somewhere that nobody checked, and so would a file turned directory.
	fd, err := openWithoutSymlinks(g.Path)
	if err != nil {
		return err
	}
	switch g.Kind {
	case core.KindDirectory:
		return b.allow(fd, b.handled, &b.guard.Scope)
	case core.KindFile:
		var st unix.Stat_t
		if unix.Fstat(fd, &st) != nil || st.Mode&unix.S_IFMT == unix.S_IFDIR {
			_ = unix.Close(fd)
			return unix.EISDIR
		}
		return b.allow(fd, landlock.FileWrites, &b.guard.Scope)
	case core.KindDevice:
		return b.allow(fd, landlock.WriteFile, &b.guard.DataOnly)
	}
	_ = unix.Close(fd)
	return fmt.Errorf("this backend does not know the kind %q", g.Kind)
}

func openWithoutSymlinks(path string) (int, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	if !errors.Is(err, unix.ENOSYS) { // which an outer guard answers on Landlock ABI 1 or 2
		return fd, err
	}
	if fd, err = unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
		return -1, err
	}
	if actual, _ := os.Readlink(descriptorPath(fd)); actual != path {
		_ = unix.Close(fd)
		return -1, unix.ELOOP
	}
	return fd, nil
}

func (b *boundary) allowData(path string, rights landlock.Rights) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	return b.allow(fd, rights, &b.guard.DataOnly)
}

// allow gives Landlock and the guard the very same file. It takes over fd.
func (b *boundary) allow(fd int, rights landlock.Rights, scope *guard.Scope) error {
	scope.FDs = append(scope.FDs, fd)
	return b.Rules.Allow(fd, rights)
}

// enter binds the calling thread for good, and starts the guard, which releases
// the rest of b when it is done. After a failure b is closed.
func (b *boundary) enter() error {
	listener, failure := b.Enter()
	if failure.Step == confine.Seccomp && failure.Errno == unix.EBUSY {
		listener, failure.Errno = b.filterDespiteAnOuterListener()
	}
	if failure.Errno != 0 {
		b.close()
		return b.explain(failure)
	}
	b.Rules.Close()
	go func() {
		defer b.guard.Close()
		if listener != confine.NoListener {
			b.guard.Serve(listener)
			_ = unix.Close(int(listener))
		}
	}()
	return nil
}

// filterDespiteAnOuterListener asks for the listener, unless b can go without.
func (b *boundary) filterDespiteAnOuterListener() (seccomp.Listener, unix.Errno) {
	if rest := b.traps &^ seccomp.Processes; rest.NeedsListener() {
		seccomp.AskForListener()
	} else {
		b.traps = rest
		b.settle(core.FeatureIsolateLimits, errors.New("the one seccomp listener is taken"), false, "")
	}
	return seccomp.NewFilter(b.traps).Install()
}

func (b *boundary) close() {
	if b.Rules != nil {
		b.Rules.Close()
	}
	b.guard.Close()
}

// needsRule reports whether fd is open for writing on something that has a name.
func needsRule(fd int) bool {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	if mode := flags & unix.O_ACCMODE; err != nil || mode != unix.O_WRONLY && mode != unix.O_RDWR {
		return false
	}
	var fs unix.Statfs_t
	return unix.Fstatfs(fd, &fs) == nil && fs.Type != unix.PIPEFS_MAGIC && fs.Type != unix.SOCKFS_MAGIC
}

func descriptorPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// implicitGrants lists what allowAll adds to a policy, for this process's output.
func implicitGrants() []core.Grant {
	var grants []core.Grant
	for _, device := range devices {
		if unix.Access(device.path, unix.F_OK) == nil {
			grants = append(grants, core.Grant{Path: device.path, Kind: core.KindDevice, Origin: core.OriginDevice, Reason: device.reason})
		}
	}
	for i, reason := range []string{"standard output", "standard error"} {
		fd := unix.Stdout + i
		if path, err := os.Readlink(descriptorPath(fd)); err == nil && needsRule(fd) {
			kind := core.KindFile
			if info, err := os.Stat(descriptorPath(fd)); err == nil && info.Mode()&os.ModeDevice != 0 {
				kind = core.KindDevice
			}
			grants = append(grants, core.Grant{Path: path, Kind: kind, Origin: core.OriginOutput, Reason: reason})
		}
	}
	return grants
}
