package caller

import (
	"strings"

	"golang.org/x/sys/unix"
)

// Info is what identifies a file. The zero value, which a failure gives, matches
// no file and no type.
type Info struct {
	ID       FileID
	Mount    uint64 // the mount through which it was reached
	Type     uint16 // the S_IFMT bits
	Unlinked bool   // it has no name left
}

// A FileID is unique for as long as the file is pinned.
type FileID struct{ Device, Inode uint64 }

// InfoOf describes a pinned file.
func InfoOf(fd int) Info { return InfoAt(fd, "") }

// InfoAt describes the file at a path, or with "", dir itself. It follows no
// final symlink, and asks no file server, which might stall.
func InfoAt(dir int, path string) Info {
	const flags = unix.AT_EMPTY_PATH | unix.AT_SYMLINK_NOFOLLOW | unix.AT_NO_AUTOMOUNT | unix.AT_STATX_DONT_SYNC
	const mask = unix.STATX_TYPE | unix.STATX_INO | unix.STATX_NLINK | unix.STATX_MNT_ID
	var st unix.Statx_t
	if err := unix.Statx(dir, path, flags, mask, &st); err != nil {
		return Info{}
	}
	return Info{
		ID:       FileID{Device: unix.Mkdev(st.Dev_major, st.Dev_minor), Inode: st.Ino},
		Mount:    st.Mnt_id,
		Type:     st.Mode & unix.S_IFMT,
		Unlinked: st.Nlink == 0,
	}
}

// SameFile reports whether i and other describe one file, through whichever mounts.
func (i Info) SameFile(other Info) bool { return i.Type != 0 && i.ID == other.ID }

// IsDir reports whether the file is a directory.
func (i Info) IsDir() bool { return i.Type == unix.S_IFDIR }

// IsSpecial reports whether the file is a device or a FIFO, whose data is not
// stored in the file system.
func (i Info) IsSpecial() bool {
	return i.Type == unix.S_IFCHR || i.Type == unix.S_IFBLK || i.Type == unix.S_IFIFO
}

// Anonymous reports whether a file is a pipe, a socket or a memfd, none of which
// is in any directory. path is what [Inspector.PathOf] gave for it. No other file
// can pass for one: its path would begin with a slash, and it would have a name.
func Anonymous(path string, info Info) bool {
	isMemfd := strings.HasPrefix(path, "/memfd:") && info.Unlinked
	return isMemfd || strings.HasPrefix(path, "pipe:[") || strings.HasPrefix(path, "socket:[")
}

func onProc(fd int) bool {
	var fs unix.Statfs_t
	return unix.Fstatfs(fd, &fs) == nil && fs.Type == unix.PROC_SUPER_MAGIC
}
