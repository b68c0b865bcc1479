package main

import seccomp "github.com/elastic/go-seccomp-bpf"

// The same on every architecture that the filter covers.
const (
	notify = seccomp.ActionUserNotify
	eperm  = seccomp.ActionErrno | 1
	eacces = seccomp.ActionErrno | 13
	ebusy  = seccomp.ActionErrno | 16
	enosys = seccomp.ActionErrno | 38
)

// lastReviewed is the highest syscall number known to change no file unseen.
// Higher ones answer ENOSYS, as on an older kernel, and so do x32's, which
// have bit 30 set.
const lastReviewed = 471

// newerThanTables numbers the syscalls that the library's tables lack.
var newerThanTables = map[string]int{"open_tree_attr": 467, "file_setattr": 469}

// A rule gives the action for some syscalls, if their arguments pass the test.
type rule struct {
	syscalls []string
	when     test
	action   seccomp.Action
}

// A part is a stretch of filter that either decides or falls through to the
// next part. The guard cannot decode 32-bit calls, so there notify means refuse.
type part struct {
	name         string
	rules        []rule
	nativeOnly   bool
	blockUnknown bool
}

var parts = []part{
	{name: "metadataPart", blockUnknown: true, rules: []rule{
		{action: notify, syscalls: []string{
			"chmod", "fchmod", "fchmodat", "fchmodat2",
			"chown", "lchown", "fchown", "fchownat", "chown32", "lchown32", "fchown32",
			"utime", "utimes", "futimesat", "utimensat", "utimensat_time64",
			"setxattr", "lsetxattr", "fsetxattr", "setxattrat",
			"removexattr", "lremovexattr", "fremovexattr", "removexattrat",
			"file_setattr",
		}},
		{action: notify, syscalls: []string{"ioctl"}, when: oneOf(1, mutatingIoctls)},
		// io_uring sets xattrs where no filter sees it.
		{action: enosys, syscalls: []string{"io_uring_setup", "io_uring_enter", "io_uring_register"}},
		// Landlock refuses mount(2), but not these ways for root to change a mount.
		{action: eperm, syscalls: []string{"mount_setattr", "fspick"}},
		// Once the guard is gone, a listener of the command's own could wave calls through.
		{action: ebusy, syscalls: []string{"seccomp"}, when: anyBit(1, flagNewListener)},
	}},
	// Landlock below ABI 3 misses truncation by name, and by an open that does not ask to write.
	{name: "truncatePart", rules: []rule{
		{action: notify, syscalls: []string{"truncate", "truncate64"}},
		{action: notify, syscalls: []string{"open"}, when: truncatesWithoutWriting(1)},
		{action: notify, syscalls: []string{"openat"}, when: truncatesWithoutWriting(2)},
		{action: eacces, syscalls: []string{"open_by_handle_at"}, when: truncatesWithoutWriting(2)},
		// Its flags are in memory, which a filter cannot read.
		{action: enosys, syscalls: []string{"openat2"}},
	}},
	{name: "watchPart", nativeOnly: true, rules: []rule{
		{action: notify, syscalls: []string{"open"}, when: anyBit(1, oWronly|oRdwr|oCreat|oTrunc)},
		{action: notify, syscalls: []string{"openat"}, when: anyBit(2, oWronly|oRdwr|oCreat|oTrunc)},
		{action: notify, syscalls: []string{
			"creat", "openat2", "truncate",
			"mkdir", "mkdirat", "mknod", "mknodat", "symlink", "symlinkat", "bind",
			"unlink", "unlinkat", "rmdir", "rename", "renameat", "renameat2", "link", "linkat",
			"mount", "umount2", "move_mount", "pivot_root",
		}},
	}},
	{name: "watchMetadataPart", nativeOnly: true},
	{name: "mountsPart", blockUnknown: true, rules: []rule{
		{action: eperm, syscalls: []string{"mount_setattr", "fspick", "open_tree_attr"}},
	}},
}

// mutatingIoctls change a file through a descriptor that is not open for writing.
var mutatingIoctls = []uint32{
	0x40086602, 0x40046602, // FS_IOC_SETFLAGS, and its 32-bit form
	0x40087602, 0x40047602, // FS_IOC_SETVERSION
	0x40086604, 0x40046604, // EXT4_IOC_SETVERSION
	0x00006609,             // EXT4_IOC_MIGRATE
	0x401c5820,             // FS_IOC_FSSETXATTR
	0x40806685,             // FS_IOC_ENABLE_VERITY
	0x800c6613,             // FS_IOC_SET_ENCRYPTION_POLICY
	0x41009432,             // FS_IOC_SETFSLABEL
	0x40047211,             // FAT_IOCTL_SET_ATTRIBUTES
	0x4004f50d,             // F2FS_IOC_SET_PIN_FILE
	0x4008941a,             // BTRFS_IOC_SUBVOL_SETFLAGS
	0x5000940e, 0x50009418, // BTRFS_IOC_SUBVOL_CREATE, and V2
	0x50009401, 0x50009417, // BTRFS_IOC_SNAP_CREATE, and V2
	0x5000940f, 0x5000943f, // BTRFS_IOC_SNAP_DESTROY, and V2
	0xc0c89425, 0xc0c09425, // BTRFS_IOC_SET_RECEIVED_SUBVOL, and its 32-bit form
}
