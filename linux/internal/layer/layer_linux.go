// Package layer builds a mount namespace in which all but the grants is read-only.
//
// A read-only mount refuses chmod and its kin, which Landlock cannot, so under
// the layer no call has to be trapped. Landlock stays the boundary for data, and
// it forbids mounts, so the command cannot take the layer apart.
//
// The front plans the layer, and the supervisor builds it. For an ordinary user the
// supervisor is started in a user namespace of its own. The layer is finished before
// the command's thread joins it, so a failure leaves the front free to start another
// supervisor without it.
//
// What must hold:
//
//   - No mount is changed in the host's namespace, and no symlink is followed to a mount's
//     source or target.
//   - An ordinary user has no capability after the join, and root gets the filter's group
//     Mounts.
//   - The working directory is looked up again inside, since the old one is on a writable
//     mount. Each inherited descriptor is harmless or replaced, or else the guard runs too.
//   - The host's later mounts are made read-only as they arrive. With an automounter that
//     is too late, so the guard runs too.
//   - Landlock's rule for a private /tmp is on the overlay, never on the host's directory.
//     It also covers what is mounted beneath, so each host path there that is no grant is
//     read-only.
//
// One weak point follows from mounts. If something outside moves a directory out of a
// grant, a process that is inside it stays on the grant's mount, and can still change it.
//
// Read the files in this order:
//
//	plan_linux.go         what to mount
//	mounts_linux.go       mounting it; the temp, shm, sockets, ssh and null files are its extras
//	masks_linux.go        hidden paths
//	arrivals_linux.go     mounts that the host makes later
//	descriptors_linux.go  inherited descriptors, which lead around the mounts
package layer

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/thread"
	"golang.org/x/sys/unix"
)

// A Layer is a finished namespace that no process is in yet.
type Layer struct {
	// Privileged says that the command will hold CAP_SYS_ADMIN, with which it could
	// make a mount writable again. A seccomp filter has to refuse that.
	Privileged bool

	// Leak, if not empty, describes a way around the read-only mounts in this run.
	// Metadata then holds only if the guard runs too.
	Leak string

	// NoTemp says why there is no private /tmp, if the policy asks for one.
	NoTemp error

	// Covered lists the sockets that mounts keep from connecting.
	Covered []string

	handles
	temps    []string
	shm      *sharedMemory
	standIns []standIn
	outputs  []*output
}

// handles are the descriptors by which a thread joins a layer.
type handles struct {
	mountNamespace int
	root, dir      int // the command's root and working directory
}

const noDescriptor = -1

// builderCapabilities count only inside the user namespace. The last three are for
// the overlay, which copies files with the rights of whoever mounted it.
var builderCapabilities = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN}

// StartBuilder calls start with the attributes that a process needs to call [Build].
// An error gives the cause and the fix, as do all of this package's.
func StartBuilder(start func(*syscall.SysProcAttr) error) error {
	privileged, err := isPrivileged()
	switch {
	case err != nil:
		return err
	case !canJoin():
		return errors.New("cannot join namespaces: setns is refused, as " + insideAnother)
	case privileged:
		return start(nil)
	}
	// An ordinary user can mount only in a user namespace of their own, and a process
	// with threads cannot move to one.
	same := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	err = start(&syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER,
		UidMappings: same(os.Geteuid()), GidMappings: same(os.Getegid()),
		AmbientCaps: builderCapabilities,
	})
	if err != nil {
		return refusedUserNamespace(err)
	}
	return nil
}

// Plan returns what [Build] is to make of p, for a command that will have this
// process's directory. It is made out here, where files still show their owners.
// coverSockets is for a kernel whose Landlock cannot isolate them.
func Plan(p core.Policy, coverSockets bool) (string, error) {
	privileged, _ := isPrivileged() // StartBuilder has reported a failure
	planned, err := newPlan(p, privileged, coverSockets)
	return planned.encode(), err
}

// Build makes the layer, for a command that will have this process's descriptors.
// The process looks after it from then on, until it exits.
func Build(encodedPlan string) (*Layer, error) {
	planned, ok := decode(encodedPlan)
	if !ok {
		return nil, errors.New("the helper does not understand the plan; use a helper of this release")
	}
	l := &Layer{Privileged: planned.privileged, Covered: planned.covered}
	risky, err := l.riskyDescriptors(&planned)
	if err != nil {
		return nil, err
	}
	var built result
	outcome := make(chan error)
	thread.Go(func() { // a single thread can have a mount namespace of its own
		var err error
		built, err = planned.build()
		if outcome <- err; err == nil {
			sealArrivals(planned.staysWritable(built), built.masks)
		}
	})
	if err := <-outcome; err != nil {
		return nil, err
	}
	for _, r := range built.refreshers {
		go r.run()
	}
	l.handles, l.NoTemp, l.shm = built.handles, built.noTemp, built.shm
	if l.NoTemp == nil {
		l.temps = planned.temps
	}
	l.Leak = l.findStandIns(risky)
	if planned.automount != "" {
		l.Leak = "mounts can appear during the run at " + quote(planned.automount)
	}
	return l, nil
}

// staysWritable returns the paths at and beneath which the layer's mounts are writable.
func (p *plan) staysWritable(built result) []string {
	if built.noTemp != nil {
		return slices.Concat(p.writable, p.unlessPrivate)
	}
	return slices.Concat(p.writable, p.temps)
}

// Join moves the calling thread into the layer, for good. After a failure the
// thread must start nothing.
func (l *Layer) Join() error {
	// The steps after setns undo its move to the top of the namespace, which may be above a chroot.
	err := cmp.Or(unix.Unshare(unix.CLONE_FS), unix.Setns(l.mountNamespace, unix.CLONE_NEWNS),
		unix.Fchdir(l.root), unix.Chroot("."), unix.Fchdir(l.dir))
	if err != nil || l.Privileged {
		return err
	}
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}

// isPrivileged reports whether this process may mount. It fails for one that has
// only some capabilities, since a user namespace would take those away.
func isPrivileged() (bool, error) {
	const needed = 1<<unix.CAP_SYS_ADMIN | 1<<unix.CAP_SYS_CHROOT
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return false, os.NewSyscallError("capget", err)
	}
	if sets[0].Effective&needed == needed {
		return true, nil
	}
	if os.Geteuid() == 0 || sets[0].Permitted|sets[1].Permitted != 0 {
		return false, errors.New("this process is root or has capabilities, but not CAP_SYS_ADMIN and CAP_SYS_CHROOT, " +
			"as in a default container; give it those, or run as an ordinary user")
	}
	return false, nil
}

// canJoin reports whether setns reaches the kernel, which then faults the descriptor.
func canJoin() bool { return errors.Is(unix.Setns(noDescriptor, 0), unix.EBADF) }

// OpenTemps opens the private /tmp and /dev/shm, if there are any, as O_PATH.
// The caller closes what is returned, after an error too.
func (l *Layer) OpenTemps() (fds []int, err error) {
	for _, path := range l.temps {
		fd, err := l.open(path, unix.O_PATH)
		if err != nil {
			return fds, err
		}
		fds = append(fds, fd)
	}
	return fds, nil
}

// open opens a resolved path as the command will see it.
func (l *Layer) open(path string, flags int) (int, error) {
	return openWithoutSymlinks(l.root, "."+path, flags)
}

func (h *handles) close() {
	for _, fd := range []*int{&h.mountNamespace, &h.root, &h.dir} {
		if *fd != noDescriptor {
			_ = unix.Close(*fd)
		}
		*fd = noDescriptor
	}
}
