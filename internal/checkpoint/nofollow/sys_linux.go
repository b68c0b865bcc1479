package nofollow

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// searchOnly opens a directory that may be entered but not listed.
const searchOnly = unix.O_PATH

func statEntry(dir int, name string) (Stat, error) {
	return statx(dir, name, unix.AT_SYMLINK_NOFOLLOW|unix.AT_NO_AUTOMOUNT)
}

func statDescriptor(fd int) (Stat, error) { return statx(fd, "", unix.AT_EMPTY_PATH) }

func statx(dir int, name string, flags int) (Stat, error) {
	var raw unix.Statx_t
	err := unix.Statx(dir, name, flags, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &raw)
	if err != nil {
		return Stat{}, err
	}
	stat := Stat{
		Type:       typeOf(raw.Mode),
		Mode:       uint32(raw.Mode) & permissionBits,
		UID:        raw.Uid,
		GID:        raw.Gid,
		Size:       int64(raw.Size),
		Allocated:  int64(raw.Blocks) * blockSize,
		Device:     unix.Mkdev(raw.Dev_major, raw.Dev_minor),
		Inode:      raw.Ino,
		Modified:   nanoseconds(raw.Mtime),
		Changed:    nanoseconds(raw.Ctime),
		MountPoint: raw.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0,
	}
	if raw.Mask&unix.STATX_BTIME != 0 {
		stat.Born = nanoseconds(raw.Btime)
	}
	return stat, nil
}

func nanoseconds(t unix.StatxTimestamp) int64 { return t.Sec*1e9 + int64(t.Nsec) }

// Chmod goes through a descriptor, because before Linux 6.6 a chmod by name
// always follows a symlink.
func (d directory) Chmod(name string, mode uint32) error {
	fd, err := openat(int(d), name, unix.O_PATH)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	stat, err := statDescriptor(fd)
	if err != nil {
		return err
	}
	if stat.Type == Symlink {
		return unix.ELOOP
	}
	return unix.Chmod("/proc/self/fd/"+strconv.Itoa(fd), mode)
}
