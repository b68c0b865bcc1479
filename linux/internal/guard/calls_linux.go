package guard

import (
	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// form says how a call names its target.
type form uint8

const (
	byPath form = iota // (path, ...)
	byLink             // (path, ...), and a symlink is itself the target
	byFD               // (fd, ...)
	byAt               // (dirfd, path, ...)
)

// descriptorForm says when a byAt call acts on dirfd as an open file, for
// which an O_PATH descriptor will not do.
type descriptorForm uint8

const (
	never          descriptorForm = iota
	onNullPath                    // the path is NULL
	onEmpty                       // AT_EMPTY_PATH, and the path is NULL or empty
	onEmptyEvenCwd                // the same, and AT_FDCWD then counts as a bad descriptor
)

// A call describes one guarded syscall, so that the guard can repeat it on the
// pinned file. The kernel then supplies every errno itself.
type call struct {
	op         core.Op
	form       form
	flags      int // the argument with AT_ flags; 0 if there is none
	descriptor descriptorForm
	memory     []operand

	// The call that is made in its place. A byLink or byFD call needs one that follows a path.
	sibling     uintptr
	siblingIsAt bool
}

// An operand is an argument that points into the caller's memory.
type operand struct {
	arg     int
	size    int // fixed; or
	sizeArg int // the argument that gives it; with neither, an xattr name
	inner   []innerPointer
}

// An innerPointer gives the offsets of a 64-bit pointer and its 32-bit length.
type innerPointer struct{ pointerAt, sizeAt int }

const twoTimes = 32 // two struct timeval or timespec

var (
	xattrName  = []operand{{arg: 1}}
	xattrValue = []operand{{arg: 1}, {arg: 2, sizeArg: 3}}
)

var calls = map[string]call{
	"chmod":     {op: core.OpChmod, sibling: unix.SYS_FCHMODAT, siblingIsAt: true},
	"fchmod":    {op: core.OpChmod, form: byFD, sibling: unix.SYS_FCHMODAT, siblingIsAt: true},
	"fchmodat":  {op: core.OpChmod, form: byAt},
	"fchmodat2": {op: core.OpChmod, form: byAt, flags: 3},

	"chown":    {op: core.OpChown},
	"lchown":   {op: core.OpChown, form: byLink, sibling: unix.SYS_FCHOWNAT, siblingIsAt: true},
	"fchown":   {op: core.OpChown, form: byFD, sibling: unix.SYS_FCHOWNAT, siblingIsAt: true},
	"fchownat": {op: core.OpChown, form: byAt, flags: 4},

	"utime":     {op: core.OpTimes, memory: []operand{{arg: 1, size: 16}}},
	"utimes":    {op: core.OpTimes, memory: []operand{{arg: 1, size: twoTimes}}},
	"futimesat": {op: core.OpTimes, form: byAt, descriptor: onNullPath, memory: []operand{{arg: 2, size: twoTimes}}},
	"utimensat": {op: core.OpTimes, form: byAt, flags: 3, descriptor: onNullPath, memory: []operand{{arg: 2, size: twoTimes}}},

	"setxattr":  {op: core.OpXattr, memory: xattrValue},
	"lsetxattr": {op: core.OpXattr, form: byLink, sibling: unix.SYS_SETXATTR, memory: xattrValue},
	"fsetxattr": {op: core.OpXattr, form: byFD, sibling: unix.SYS_SETXATTR, memory: xattrValue},
	"setxattrat": {op: core.OpXattr, form: byAt, flags: 2, descriptor: onEmpty,
		memory: []operand{{arg: 3}, {arg: 4, sizeArg: 5, inner: []innerPointer{{0, 8}}}}},

	"removexattr":   {op: core.OpXattr, memory: xattrName},
	"lremovexattr":  {op: core.OpXattr, form: byLink, sibling: unix.SYS_REMOVEXATTR, memory: xattrName},
	"fremovexattr":  {op: core.OpXattr, form: byFD, sibling: unix.SYS_REMOVEXATTR, memory: xattrName},
	"removexattrat": {op: core.OpXattr, form: byAt, flags: 2, descriptor: onEmptyEvenCwd, memory: []operand{{arg: 3}}},

	"file_setattr": {op: core.OpFlags, form: byAt, flags: 4, descriptor: onEmpty, memory: []operand{{arg: 2, sizeArg: 3}}},

	"truncate": {op: core.OpTruncate},
}

// ioctlOperands describes the argument of each ioctl that the guard repeats.
// The filter traps others, which reach past their file; those are refused.
var ioctlOperands = map[uint32]operand{
	0x40086602: {arg: 2, size: 4},  // FS_IOC_SETFLAGS, which reads an int despite its number
	0x40046602: {arg: 2, size: 4},  // FS_IOC32_SETFLAGS
	0x40087602: {arg: 2, size: 4},  // FS_IOC_SETVERSION
	0x40047602: {arg: 2, size: 4},  // FS_IOC32_SETVERSION
	0x40086604: {arg: 2, size: 4},  // EXT4_IOC_SETVERSION
	0x40046604: {arg: 2, size: 4},  // EXT4_IOC32_SETVERSION
	0x00006609: {arg: 2, size: 1},  // EXT4_IOC_MIGRATE, which reads nothing
	0x401c5820: {arg: 2, size: 28}, // FS_IOC_FSSETXATTR
	0x800c6613: {arg: 2, size: 24}, // FS_IOC_SET_ENCRYPTION_POLICY
	0x40047211: {arg: 2, size: 4},  // FAT_IOCTL_SET_ATTRIBUTES
	0x4004f50d: {arg: 2, size: 4},  // F2FS_IOC_SET_PIN_FILE
	0x4008941a: {arg: 2, size: 8},  // BTRFS_IOC_SUBVOL_SETFLAGS

	0x40806685: {arg: 2, size: 128, inner: []innerPointer{{16, 12}, {32, 24}}}, // FS_IOC_ENABLE_VERITY
}
