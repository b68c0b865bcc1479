package seccomp

import (
	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// LastReviewed is the highest syscall number that was checked for ways to change
// a file. With the Metadata or Mounts group, higher ones answer ENOSYS, as on an
// older kernel. So do x32's calls, whose numbers have bit 30 set.
const LastReviewed = 471

// metadata is the groups of every call that changes a file's metadata.
const metadata = Metadata | WatchMetadata

// Rules returns every syscall that a filter stops; all others run. After a change,
// run "go run ./tools/workshop/genfilter" from the top of the repository.
//
// A rule for a syscall that an architecture lacks is left out there. The guard
// cannot decode the calls of 32-bit programs, so for them the filter answers
// EACCES where it would guard, and lets through what it would only watch.
//
// It is a function so that a launch, which needs only the generated filter, does
// not pay for building it.
func Rules() []Rule {
	return []Rule{
		// Metadata, which no version of Landlock judges.
		{Groups: metadata, Syscall: "chmod", Op: core.OpChmod, Target: byPath},
		{Groups: metadata, Syscall: "fchmod", Op: core.OpChmod, Target: byFD},
		{Groups: metadata, Syscall: "fchmodat", Op: core.OpChmod, Target: byAt},
		{Groups: metadata, Syscall: "fchmodat2", Op: core.OpChmod, Target: byAt, Flags: Fourth},

		{Groups: metadata, Syscall: "chown", Op: core.OpChown, Target: byPath},
		{Groups: metadata, Syscall: "lchown", Op: core.OpChown, Target: byLink},
		{Groups: metadata, Syscall: "fchown", Op: core.OpChown, Target: byFD},
		{Groups: metadata, Syscall: "fchownat", Op: core.OpChown, Target: byAt, Flags: Fifth},

		{Groups: metadata, Syscall: "utime", Op: core.OpTimes, Target: byPath, Memory: []Operand{{Arg: Second, Size: 16}}},
		{Groups: metadata, Syscall: "utimes", Op: core.OpTimes, Target: byPath, Memory: []Operand{{Arg: Second, Size: twoTimes}}},
		{Groups: metadata, Syscall: "futimesat", Op: core.OpTimes, Target: byAtOrNull, Memory: []Operand{{Arg: Third, Size: twoTimes}}},
		{Groups: metadata, Syscall: "utimensat", Op: core.OpTimes, Target: byAtOrNull, Flags: Fourth, Memory: []Operand{{Arg: Third, Size: twoTimes}}},

		{Groups: metadata, Syscall: "setxattr", Op: core.OpXattr, Target: byPath, Memory: xattrNameAndValue},
		{Groups: metadata, Syscall: "lsetxattr", Op: core.OpXattr, Target: byLink, Memory: xattrNameAndValue},
		{Groups: metadata, Syscall: "fsetxattr", Op: core.OpXattr, Target: byFD, Memory: xattrNameAndValue},
		{Groups: metadata, Syscall: "setxattrat", Op: core.OpXattr, Target: byAtOrEmpty, Flags: Third, Memory: []Operand{
			{Arg: Fourth, XattrName: true},
			{Arg: Fifth, SizeArg: Sixth, Pointers: []Pointer{{AddressAt: 0, SizeAt: 8}}}, // struct xattr_args
		}},
		{Groups: metadata, Syscall: "removexattr", Op: core.OpXattr, Target: byPath, Memory: xattrName},
		{Groups: metadata, Syscall: "lremovexattr", Op: core.OpXattr, Target: byLink, Memory: xattrName},
		{Groups: metadata, Syscall: "fremovexattr", Op: core.OpXattr, Target: byFD, Memory: xattrName},
		{Groups: metadata, Syscall: "removexattrat", Op: core.OpXattr, Target: byAtOrEmptyEver, Flags: Third, Memory: []Operand{{Arg: Fourth, XattrName: true}}},

		{Groups: metadata, Syscall: "file_setattr", Op: core.OpFlags, Target: byAtOrEmpty, Flags: Fifth, Memory: []Operand{{Arg: Third, SizeArg: Fourth}}},

		// The forms that only 32-bit programs have.
		{Groups: Metadata, Syscall: "chown32", Errno: unix.EACCES},
		{Groups: Metadata, Syscall: "lchown32", Errno: unix.EACCES},
		{Groups: Metadata, Syscall: "fchown32", Errno: unix.EACCES},
		{Groups: Metadata, Syscall: "utimensat_time64", Errno: unix.EACCES},

		// Ioctls that change a file through a descriptor that is open only for reading.
		// Those that need one open for writing are not here, because Landlock judged
		// that open: cloning, and F2FS's compress, decompress and set-compress-option.
		fileIoctl(4, unix.FS_IOC_SETFLAGS, fsIoc32SetFlags), // both read an int, whatever their numbers say
		fileIoctl(4, fsIocSetVersion, fsIoc32SetVersion, ext4IocSetVersion, ext4Ioc32SetVersion),
		fileIoctl(4, fatIoctlSetAttributes, f2fsIocSetPinFile),
		fileIoctl(28, fsIocFSSetXattr),
		fileIoctl(24, unix.FS_IOC_SET_ENCRYPTION_POLICY),
		fileIoctl(8, btrfsIocSubvolSetFlags),
		fileIoctl(48, btrfsIocDefragRange),
		fileIoctl(0, ext4IocMigrate, btrfsIocDefrag), // both read nothing
		{Groups: metadata, Syscall: "ioctl", When: isCommand(unix.FS_IOC_ENABLE_VERITY), Op: core.OpFlags, Target: byFD, Memory: []Operand{
			{Arg: Third, Size: 128, Pointers: []Pointer{{AddressAt: 16, SizeAt: 12}, {AddressAt: 32, SizeAt: 24}}}, // its salt and signature
		}},
		refusedIoctl(subvolumeIoctls...),
		refusedIoctl(unrepeatableIoctls...),
		refusedIoctl(fileSystemIoctls...),

		// io_uring sets xattrs where no filter sees it.
		{Groups: Metadata, Syscall: "io_uring_setup", Errno: unix.ENOSYS},
		{Groups: Metadata, Syscall: "io_uring_enter", Errno: unix.ENOSYS},
		{Groups: Metadata, Syscall: "io_uring_register", Errno: unix.ENOSYS},

		// Once the guard is gone, a listener of the command's own could let calls through.
		{Groups: Metadata, Syscall: "seccomp", When: Condition{Arg: Second, Mask: unix.SECCOMP_FILTER_FLAG_NEW_LISTENER}, Errno: unix.EBUSY},

		// Landlock refuses mount(2), but not these ways for root to change a mount's options.
		{Groups: Metadata | Mounts, Syscall: "mount_setattr", Errno: unix.EPERM},
		{Groups: Metadata | Mounts, Syscall: "open_tree_attr", Errno: unix.EPERM},
		{Groups: Metadata | Mounts, Syscall: "fspick", Errno: unix.EPERM},

		// Ways for root to reach a file, or its file system, other than through a read-only mount.
		{Groups: Mounts, Syscall: "fsopen", Errno: unix.EPERM},
		{Groups: Mounts, Syscall: "fsmount", Errno: unix.EPERM},
		{Groups: Mounts, Syscall: "open_tree", When: Condition{Arg: Third, Mask: unix.OPEN_TREE_CLONE}, Errno: unix.EPERM},
		{Groups: Mounts, Syscall: "open_by_handle_at", Errno: unix.EPERM},
		{Groups: Mounts, Syscall: "setns", Errno: unix.EPERM},
		{Groups: Mounts, Syscall: "ioctl", When: isCommand(fileSystemIoctls...), Errno: unix.EPERM},

		// Landlock below ABI 3 misses truncation by name, and by an open that does not ask to write.
		{Groups: Truncate, Syscall: "truncate", Op: core.OpTruncate, Target: byPath},
		{Groups: Truncate, Syscall: "open", When: truncatesWithoutWriting(Second), Op: core.OpTruncate, Target: byPath, Flags: Second},
		{Groups: Truncate, Syscall: "openat", When: truncatesWithoutWriting(Third), Op: core.OpTruncate, Target: byAt, Flags: Third},
		{Groups: Truncate, Syscall: "open_by_handle_at", When: truncatesWithoutWriting(Third), Errno: unix.EACCES},
		{Groups: Truncate, Syscall: "truncate64", Errno: unix.EACCES}, // 32-bit only
		{Groups: Truncate, Syscall: "openat2", Errno: unix.ENOSYS},    // its flags are in memory, which a filter cannot read

		// Landlock keeps signals inside a run, but not these. An id of 0 is the caller itself.
		adjusts("prlimit64", First),
		adjusts("sched_setaffinity", First),
		adjusts("sched_setscheduler", First),
		adjusts("sched_setparam", First),
		adjusts("sched_setattr", First),
		adjusts("setpriority", Second),
		adjusts("ioprio_set", Second),
		{Groups: ProcessSets, Syscall: "setpriority", When: isKind(unix.PRIO_PGRP, unix.PRIO_USER), Errno: unix.EPERM},
		{Groups: ProcessSets, Syscall: "ioprio_set", When: isKind(ioprioWhoGroup, ioprioWhoUser), Errno: unix.EPERM},

		// Changes that Landlock judges. They are stopped only to be reported on.
		{Groups: Watch, Syscall: "open", When: mayChange(Second), Op: core.OpWrite, Target: byPath, Flags: Second},
		{Groups: Watch, Syscall: "openat", When: mayChange(Third), Op: core.OpWrite, Target: byAt, Flags: Third},
		{Groups: Watch, Syscall: "openat2", Op: core.OpWrite, Target: byAt},
		{Groups: Watch, Syscall: "creat", Op: core.OpWrite, Target: byPath},
		{Groups: Watch, Syscall: "truncate", Op: core.OpTruncate, Target: byPath},

		{Groups: Watch, Syscall: "mkdir", Op: core.OpMkdir, Target: File{Path: First}},
		{Groups: Watch, Syscall: "mkdirat", Op: core.OpMkdir, Target: File{FD: First, Path: Second}},
		{Groups: Watch, Syscall: "mknod", Op: core.OpCreate, Target: File{Path: First}},
		{Groups: Watch, Syscall: "mknodat", Op: core.OpCreate, Target: File{FD: First, Path: Second}},
		{Groups: Watch, Syscall: "symlink", Op: core.OpCreate, Target: File{Path: Second}},
		{Groups: Watch, Syscall: "symlinkat", Op: core.OpCreate, Target: File{FD: Second, Path: Third}},
		{Groups: Watch, Syscall: "bind", Op: core.OpCreate}, // its path is in a socket address
		{Groups: Watch, Syscall: "connect", Op: core.OpConnect},

		{Groups: Watch, Syscall: "unlink", Op: core.OpRemove, Target: File{Path: First}},
		{Groups: Watch, Syscall: "unlinkat", Op: core.OpRemove, Target: File{FD: First, Path: Second}},
		{Groups: Watch, Syscall: "rmdir", Op: core.OpRemove, Target: File{Path: First}},

		{Groups: Watch, Syscall: "rename", Op: core.OpRename, Source: byPath, Target: File{Path: Second}},
		{Groups: Watch, Syscall: "renameat", Op: core.OpRename, Source: byAt, Target: File{FD: Third, Path: Fourth}},
		{Groups: Watch, Syscall: "renameat2", Op: core.OpRename, Source: byAt, Target: File{FD: Third, Path: Fourth}, Flags: Fifth},
		{Groups: Watch, Syscall: "link", Op: core.OpLink, Source: byPath, Target: File{Path: Second}},
		{Groups: Watch, Syscall: "linkat", Op: core.OpLink, Source: byAt, Target: File{FD: Third, Path: Fourth}, Flags: Fifth},

		{Groups: Watch, Syscall: "mount", Op: core.OpMount, Target: File{Path: Second}},
		{Groups: Watch, Syscall: "umount2", Op: core.OpMount, Target: File{Path: First}},
		{Groups: Watch, Syscall: "move_mount", Op: core.OpMount, Target: File{FD: Third, Path: Fourth}},
		{Groups: Watch, Syscall: "pivot_root", Op: core.OpMount, Target: File{Path: First}},
	}
}

// adjusts is the rule for a call that changes the thread which an argument names.
func adjusts(syscall string, thread Arg) Rule {
	return Rule{Groups: Processes, Syscall: syscall, When: Condition{Arg: thread, Mask: allBits}, Thread: thread}
}

const allBits = 1<<32 - 1

const ioprioWhoGroup, ioprioWhoUser = 2, 3 // from linux/ioprio.h

func isKind(kinds ...uint32) Condition { return Condition{Arg: First, Mask: allBits, OneOf: kinds} }

// The usual ways to name a file.
var (
	byPath          = File{Path: First}
	byLink          = File{Path: First, NoFollow: true}
	byFD            = File{FD: First}
	byAt            = File{FD: First, Path: Second}
	byAtOrNull      = File{FD: First, Path: Second, FDAlone: IfPathIsNull}
	byAtOrEmpty     = File{FD: First, Path: Second, FDAlone: IfPathIsEmpty}
	byAtOrEmptyEver = File{FD: First, Path: Second, FDAlone: IfPathIsEmptyEver}
)

const twoTimes = 32 // the size of two struct timeval, or two struct timespec

var (
	xattrName         = []Operand{{Arg: Second, XattrName: true}}
	xattrNameAndValue = []Operand{{Arg: Second, XattrName: true}, {Arg: Third, SizeArg: Fourth}}
)

// truncatesWithoutWriting matches an open with O_TRUNC whose access mode is
// O_RDONLY, or the nonstandard 3. With O_PATH, the kernel ignores O_TRUNC.
func truncatesWithoutWriting(flags Arg) Condition {
	return Condition{
		Arg:   flags,
		Mask:  unix.O_TRUNC | unix.O_PATH | unix.O_ACCMODE,
		OneOf: []uint32{unix.O_TRUNC | unix.O_RDONLY, unix.O_TRUNC | unix.O_ACCMODE},
	}
}

// mayChange matches an open that asks for anything but reading.
func mayChange(flags Arg) Condition {
	return Condition{Arg: flags, Mask: unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC}
}
