package doctor

import (
	"os"

	"golang.org/x/sys/unix"
)

// setFlag sets "no dump", which needs no privilege.
func setFlag(file string) error {
	const noDump = 0x40
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	flags, err := unix.IoctlGetUint32(int(f.Fd()), unix.FS_IOC_GETFLAGS)
	if err != nil {
		return err
	}
	return unix.IoctlSetPointerInt(int(f.Fd()), unix.FS_IOC_SETFLAGS, int(flags|noDump))
}

var awkward = map[uint32]string{
	unix.V9FS_MAGIC:           "the root is on 9p (a Windows drive under WSL), where granted writes can be refused; move the checkout to a Linux file system",
	unix.ECRYPTFS_SUPER_MAGIC: "the root is on eCryptfs, where Landlock refuses even granted writes; move the checkout to another file system",
}

func fileSystemWarning(root string) string {
	var fs unix.Statfs_t
	_ = unix.Statfs(root, &fs) // no type, no warning
	return awkward[uint32(fs.Type)]
}
