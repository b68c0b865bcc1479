package layer

// The layer follows the host's mounts, so that a disk which is unmounted there is not
// held by a run. The kernel cannot pass on unmounts without mounts, and a mount
// arrives as it is on the host: writable. Landlock refuses its data from the start.
// Its metadata is held once it has been made read-only here, a moment later.

import (
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// sealArrivals never returns. Call it on the thread that has built the layer. Only
// mounts at and beneath writable may stay so. It keeps the masks on too.
func sealArrivals(writable []string, hidden *masks) {
	fd, err := unix.Open("/proc/thread-self/mountinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return // the plan has just read it
	}
	table := os.NewFile(uintptr(fd), "mountinfo")
	defer table.Close()
	writable = append(slices.Clone(writable), os.DevNull)
	var granted map[string]bool // remembered, since a grant may be renamed
	for {
		before := granted
		granted = map[string]bool{}
		text, _ := io.ReadAll(io.NewSectionReader(table, 0, 1<<62))
		for _, m := range parseMounts(string(text)) {
			if key := m.id + " " + m.device; before[key] || withinAny(writable, m.path) {
				granted[key] = true
			} else if m.isWritable {
				// It fails if the mount has gone again, or the user cannot reach it.
				const asItIs = unix.AT_SYMLINK_NOFOLLOW | unix.AT_NO_AUTOMOUNT
				_ = unix.MountSetattr(unix.AT_FDCWD, m.path, asItIs, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
			}
		}
		hidden.keepOnUntil(unix.PollFd{Fd: int32(fd), Events: unix.POLLPRI})
	}
}
