// Package layer builds a mount namespace in which all but the grants is read-only.
//
// A read-only mount refuses chmod and its kin, which Landlock cannot, so under
// the layer no call has to be trapped. Landlock stays the boundary for data, and
// it forbids mounts, so the command cannot take the layer apart.
//
// The namespace is finished before the command's process exists, so a failure
// here leaves the caller free to run without it. That process only joins it.
//
// Read the files in this order:
//
//	plan_linux.go         what to mount
//	mounts_linux.go       mounting it; the temp, ssh and null files are its extras
//	builder_linux.go      the process that does so for an ordinary user
//	descriptors_linux.go  inherited descriptors, which lead around the mounts
//	sys_linux.go          joining
package layer

import (
	"errors"
	"os"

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

	handles
	joining  []step
	temps    []string
	reopened map[int]int // for an inherited descriptor, the same file on a mount of the layer
}

// handles are the descriptors by which a process joins a layer.
type handles struct {
	userNamespace  int // noDescriptor if the layer is in this process's own
	mountNamespace int
	root, dir      int // the command's root and working directory
}

const noDescriptor = -1

// Build makes the layer for p, for a command that will have this process's
// directory and descriptors. builder is a command line that calls [RunBuilder].
// An error gives the cause and the fix.
func Build(p core.Policy, builder []string) (*Layer, error) {
	privileged, err := isPrivileged()
	if err != nil {
		return nil, err
	}
	if !canJoin() {
		return nil, errors.New("cannot join namespaces: setns is refused, as " + insideAnother)
	}
	l := &Layer{Privileged: privileged}
	var planned plan
	var risky []openFile
	makePlan := func() (plan, error) {
		if planned, err = newPlan(p, privileged); err == nil {
			risky, err = l.riskyDescriptors(&planned)
		}
		return planned, err
	}
	var built result
	if privileged {
		built, err = buildOnThread(makePlan)
	} else {
		built, err = buildInProcess(builder, makePlan)
	}
	if err != nil {
		return nil, err
	}
	l.handles, l.NoTemp = built.handles, built.noTemp
	l.joining = l.joiningSteps()
	if l.NoTemp == nil {
		l.temps = planned.temps
	}
	l.Leak = l.reopenInherited(risky)
	if planned.automount != "" {
		l.Leak = "mounts can appear during the run at " + quote(planned.automount)
	}
	return l, nil
}

// buildOnThread serves root, who needs no user namespace. A single thread can
// have a mount namespace of its own, so no process has to be started.
func buildOnThread(makePlan func() (plan, error)) (built result, err error) {
	planned, err := makePlan()
	if err != nil {
		return result{}, err
	}
	thread.Run(func() { built, err = planned.build() })
	return built, err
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

// Close lets go of the layer. It lasts as long as a process is in it.
func (l *Layer) Close() {
	l.close()
	for _, fd := range l.reopened {
		_ = unix.Close(fd)
	}
	l.reopened = nil
}

func (h *handles) close() {
	for _, fd := range []*int{&h.userNamespace, &h.mountNamespace, &h.root, &h.dir} {
		if *fd != noDescriptor {
			_ = unix.Close(*fd)
		}
		*fd = noDescriptor
	}
}
