package nofollow

import "golang.org/x/sys/unix"

// searchOnly is the weakest way to open a directory on every macOS.
const searchOnly = unix.O_RDONLY

func statEntry(dir int, name string) (Stat, error) {
	var raw unix.Stat_t
	err := unix.Fstatat(dir, name, &raw, unix.AT_SYMLINK_NOFOLLOW)
	return convert(&raw), err
}

func statDescriptor(fd int) (Stat, error) {
	var raw unix.Stat_t
	err := unix.Fstat(fd, &raw)
	return convert(&raw), err
}

// convert leaves Born out, since macOS moves it back when tar sets a file's time.
func convert(raw *unix.Stat_t) Stat {
	return Stat{
		Type:      typeOf(raw.Mode),
		Mode:      uint32(raw.Mode) & permissionBits,
		UID:       raw.Uid,
		GID:       raw.Gid,
		Size:      raw.Size,
		Allocated: raw.Blocks * blockSize,
		Device:    uint64(raw.Dev),
		Inode:     raw.Ino,
		Modified:  raw.Mtim.Nano(),
		Changed:   raw.Ctim.Nano(),
	}
}

func (d directory) Chmod(name string, mode uint32) error {
	return unix.Fchmodat(int(d), name, mode, unix.AT_SYMLINK_NOFOLLOW)
}
