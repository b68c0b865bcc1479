package nofollow

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// The kinds of file system that need care, by the numbers of statfs(2).
var (
	kernelViews = []uint32{
		unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.DEVPTS_SUPER_MAGIC, unix.CGROUP_SUPER_MAGIC,
		unix.CGROUP2_SUPER_MAGIC, unix.DEBUGFS_MAGIC, unix.TRACEFS_MAGIC, unix.BPF_FS_MAGIC,
	}
	// These write nothing back, so they need not notice that a mapped page is dirty.
	inMemory = []uint32{unix.TMPFS_MAGIC, unix.RAMFS_MAGIC, unix.HUGETLBFS_MAGIC}
	// These refuse a lease unless their server has granted one.
	onNetwork = []uint32{unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC}
)

func kindOf(fd int) (kind uint32, readOnly bool) {
	var stat unix.Statfs_t
	_ = unix.Fstatfs(fd, &stat) // it then counts as an ordinary one
	return uint32(stat.Type), stat.Flags&unix.ST_RDONLY != 0
}

func (d directory) FileSystem() FileSystem {
	kind, readOnly := kindOf(int(d))
	return FileSystem{
		HoldsNoWork:  readOnly || slices.Contains(kernelViews, kind),
		MissesWrites: slices.Contains(inMemory, kind),
	}
}

// HasWriter is [File.HasWriter] for a descriptor. It asks for a read lease, which the kernel
// refuses while there is a writer. The lease ends at once, because a new writer would have to wait for it.
func HasWriter(fd int) bool {
	// Such a writer would send us SIGIO. Go's runtime swallows this signal instead.
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETSIG, int(unix.SIGURG))
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK) // closing ends it too
	}
	if !errors.Is(err, unix.EAGAIN) {
		return false
	}
	kind, _ := kindOf(fd)
	return !slices.Contains(onNetwork, kind)
}

func (f file) Clone(path string) error {
	clone, err := openat(unix.AT_FDCWD, path, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return err
	}
	defer unix.Close(clone)
	err = unix.IoctlFileClone(clone, int(f))
	if err != nil {
		_ = unix.Unlink(path) // the first error says more
	}
	return err
}

// Identify returns a text that stays with the directory at path while it is
// renamed, and that no later one gets. An inode's number is soon used again, so
// its birth goes with it, or else the handle by which NFS tells such inodes apart.
func Identify(path string) (identity string, stat Stat, err error) {
	stat, err = statEntry(unix.AT_FDCWD, path)
	if err != nil || stat.Born != 0 {
		return fmt.Sprint(stat.Inode, "-", stat.Born), stat, err
	}
	handle, _, err := unix.NameToHandleAt(unix.AT_FDCWD, path, 0)
	if err != nil {
		return fmt.Sprint(stat.Inode, "-on-", stat.Device), stat, nil
	}
	return fmt.Sprintf("%d-%x", stat.Inode, handle.Bytes()), stat, nil
}

// FixIdentity keeps a write from changing what [Identify] says of a directory. The
// first change beneath one on overlayfs makes a copy, which has a birth of its own.
func FixIdentity(dir *os.File) {
	if kind, _ := kindOf(int(dir.Fd())); kind == unix.OVERLAYFS_SUPER_MAGIC {
		_ = dir.Chown(-1, -1) // whoever may not do this cannot cause the copy either
	}
}
