package guard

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
	caps     uint64 // effective
}

// identity is who the guard is.
type identity struct {
	credentials
	permitted uint64
	namespace string
	fixed     bool // no descendant can become anyone else
}

// overriding capabilities make a thread's ids irrelevant to the guarded calls.
const overriding = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID

func ownIdentity() *identity {
	ruid, euid, suid := unix.Getresuid()
	rgid, egid, sgid := unix.Getresgid()
	groups, _ := unix.Getgroups()
	effective, permitted, err := capabilities(0)
	namespace, _ := readLink(unix.AT_FDCWD, "/proc/self/ns/user")
	return &identity{
		credentials: credentials{euid, egid, groups, effective},
		permitted:   permitted,
		namespace:   namespace,
		// Under no_new_privs, exec adds nothing to what the first process had.
		fixed: err == nil && permitted == 0 && ruid == euid && euid == suid && rgid == egid && egid == sgid,
	}
}

// as runs f with the caller's credentials, so that the guard never does what
// the caller could not.
func (id *identity) as(c *caller, f func() error) error {
	if id.fixed {
		return f()
	}
	caps, _, err := capabilities(int(c.TID))
	if err != nil {
		return errOpaque
	}
	var namespace string
	_ = c.look("ns/user", func(dir int, name string) (err error) {
		namespace, err = readLink(dir, name)
		return err
	})
	if namespace != id.namespace {
		caps = 0 // they count only in the caller's own namespace
	}
	if caps == id.caps && caps&overriding == overriding {
		return f()
	}
	status := readFields(int(c.TID), "status")
	uids, gids := numbers(status.get("Uid")), numbers(status.get("Gid"))
	if len(uids) != 4 || len(gids) != 4 {
		return errOpaque
	}
	want := credentials{uids[3], gids[3], numbers(status.get("Groups")), caps & id.permitted}
	sameGroups := slices.Equal(want.groups, id.groups)
	if sameGroups && want.uid == id.uid && want.gid == id.gid && want.caps == id.caps {
		return f()
	}
	thread.Run(func() {
		if !sameGroups && setGroups(want.groups) != nil || setIDs(want.uid, want.gid) != nil ||
			setCapabilities(want.caps, id.permitted) != nil {
			err = errOpaque
			return
		}
		c.disguise = &disguise{want.caps, id.permitted}
		err = f()
		c.disguise = nil
	})
	return err
}

// A disguise is the capabilities of a thread that poses as the caller.
type disguise struct{ effective, permitted uint64 }

// lift restores the guard's own capabilities, to look into the caller, until
// the returned function is called. A process may always look into itself.
func (d *disguise) lift() func() {
	if d == nil {
		return func() {}
	}
	_ = setCapabilities(d.permitted, d.permitted) // on failure the look fails, and the call is refused
	return func() {
		if err := setCapabilities(d.effective, d.permitted); err != nil {
			panic("guard: cannot drop capabilities again: " + err.Error())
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
