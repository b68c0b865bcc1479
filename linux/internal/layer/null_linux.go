package layer

// "touch /dev/null" is common in scripts, and fails on a read-only mount. Its owner
// could also change its mode on a writable one, for the whole machine.

import (
	"os"

	"golang.org/x/sys/unix"
)

// addNull gives the host's /dev/null to whoever can do no more than touch it, and
// root a device node of its own.
func (p *plan) addNull() {
	var null unix.Stat_t
	if !p.privileged && unix.Lstat(os.DevNull, &null) == nil && int(null.Uid) != os.Geteuid() {
		p.writable = append(p.writable, os.DevNull)
	}
}

// makeNull makes that node in the directory memory. Root in a container may not,
// and then keeps the read-only one.
func makeNull(memory int, open *descriptors) []attachment {
	const name = "null"
	if unix.Mknodat(memory, name, unix.S_IFCHR, int(unix.Mkdev(memoryDevices, 3))) != nil || unix.Fchmodat(memory, name, 0o666, 0) != nil {
		return nil
	}
	tree, err := open.keep(cloneTree(memory, name))
	if err != nil || unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_NODEV}) != nil {
		return nil
	}
	return []attachment{{tree: tree, path: os.DevNull}}
}

// OpenNull opens the command's /dev/null as O_PATH. It may not be the host's.
func (l *Layer) OpenNull() (int, error) { return l.open(os.DevNull, unix.O_PATH) }
