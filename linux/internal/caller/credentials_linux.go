package caller

import (
	"slices"
	"strconv"
	"strings"

	"github.com/contain/contain/linux/internal/thread"
	"golang.org/x/sys/unix"
)

// credentials are what the kernel consults when a thread changes a file.
type credentials struct {
	uid, gid int // the file system ids
	groups   []int
	caps     capabilities
}

func (c credentials) equal(other credentials) bool {
	return c.uid == other.uid && c.gid == other.gid && c.caps == other.caps && slices.Equal(c.groups, other.groups)
}

// identity is who this process is.
type identity struct {
	credentials
	userNamespace string

	// sharedByCallers says that no descendant can be anyone else. That holds for a
	// process with no capability, one user id and one group id, because the
	// boundary sets no_new_privs, under which exec adds neither.
	sharedByCallers bool
}

func ownIdentity() identity {
	ruid, euid, suid := unix.Getresuid()
	rgid, egid, sgid := unix.Getresgid()
	groups, _ := unix.Getgroups()
	caps, err := capabilitiesOf(0)
	namespace, _ := readLink(unix.AT_FDCWD, "/proc/self/ns/user")
	unprivileged := err == nil && caps.permitted == 0
	hasOneUser, hasOneGroup := ruid == euid && euid == suid, rgid == egid && egid == sgid
	return identity{
		credentials:     credentials{uid: euid, gid: egid, groups: groups, caps: caps},
		userNamespace:   namespace,
		sharedByCallers: unprivileged && hasOneUser && hasOneGroup,
	}
}

// HasCapability reports whether the calling thread has an effective capability.
func HasCapability(capability int) bool {
	caps, err := capabilitiesOf(0)
	return err == nil && caps.effective&(1<<capability) != 0
}

// WithCredentials runs f with the caller's credentials, so that nothing is done
// for a caller that it could not have done itself. If they cannot be taken on,
// f does not run.
func (c *Caller) WithCredentials(f func() error) error {
	want, err := c.callerCredentials()
	if err != nil {
		return err
	}
	if want.equal(c.self.credentials) {
		return f()
	}
	// The thread ends with this function, so its credentials reach no other code.
	thread.Run(func() {
		err = c.self.become(want)
		if err != nil {
			err = ErrUnreadable
			return
		}
		c.lowered = &want.caps
		err = f()
		c.lowered = nil
	})
	return err
}

// callerCredentials returns the credentials with which to act for the caller. They
// are this process's own wherever the caller's would give the same results.
func (c *Caller) callerCredentials() (credentials, error) {
	if c.self.sharedByCallers {
		return c.self.credentials, nil
	}
	theirs, err := capabilitiesOf(c.dir.tid)
	if err != nil {
		return credentials{}, ErrUnreadable
	}
	// A capability counts only in its holder's user namespace. If that cannot be
	// read it counts as another, which leaves the caller with fewer rights.
	var namespace string
	_ = c.dir.look("ns/user", func(dir int, name string) (err error) {
		namespace, err = readLink(dir, name)
		return err
	})
	if namespace != c.self.userNamespace {
		theirs.effective = 0
	}

	// With these capabilities, a thread's ids make no difference to a guarded call.
	const overriding = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID
	stillRoot := theirs.effective == c.self.caps.effective && theirs.effective&overriding == overriding
	if stillRoot {
		return c.self.credentials, nil
	}

	// These lines give the real, effective, saved and file system ids.
	const fileSystemID = 3
	status := readFields(c.dir.tid, "status")
	uids, gids := numbers(status.get("Uid")), numbers(status.get("Gid"))
	if len(uids) <= fileSystemID || len(gids) <= fileSystemID {
		return credentials{}, ErrUnreadable
	}
	permitted := c.self.caps.permitted
	return credentials{
		uid:    uids[fileSystemID],
		gid:    gids[fileSystemID],
		groups: numbers(status.get("Groups")),
		caps:   capabilities{effective: theirs.effective & permitted, permitted: permitted},
	}, nil
}

// become gives the calling thread other credentials. The capabilities come last,
// because the other two steps need them, and a change of user resets them.
func (id identity) become(want credentials) error {
	if !slices.Equal(want.groups, id.groups) {
		if err := setGroups(want.groups); err != nil {
			return err
		}
	}
	if err := setIDs(want.uid, want.gid); err != nil {
		return err
	}
	return setCapabilities(want.caps)
}

// RaiseCapabilities gives this thread its own capabilities back, within
// WithCredentials, until restore is called. It is for what a caller can do without
// asking, such as reading its own memory, and never for making its change.
func (c *Caller) RaiseCapabilities() (restore func()) {
	if c.lowered == nil {
		return func() {}
	}
	// If this fails, so does what it was for, and the call is refused.
	_ = setCapabilities(capabilities{effective: c.lowered.permitted, permitted: c.lowered.permitted})
	return func() {
		if err := setCapabilities(*c.lowered); err != nil {
			panic("guard: cannot drop capabilities again: " + err.Error()) // going on would lend them to the caller
		}
	}
}

func numbers(list string) []int {
	var all []int
	for field := range strings.FieldsSeq(list) {
		n, _ := strconv.Atoi(field)
		all = append(all, n)
	}
	return all
}
