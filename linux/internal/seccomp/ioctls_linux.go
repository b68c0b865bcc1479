package seccomp

import "github.com/contain/contain/core"

// fileIoctl is the rule for ioctls that change only their own file, and read size
// bytes of the caller's memory.
func fileIoctl(size int, commands ...uint32) Rule {
	return Rule{
		Groups: metadata, Syscall: "ioctl", When: isCommand(commands...), Op: core.OpFlags, Target: byFD,
		Memory: []Operand{{Arg: Third, Size: size}},
	}
}

// refusedIoctl is the rule for ioctls that the guard reports and never makes.
func refusedIoctl(commands ...uint32) Rule {
	return Rule{Groups: metadata, Syscall: "ioctl", When: isCommand(commands...), Op: core.OpFlags, Target: byFD, AlwaysRefused: true}
}

func isCommand(commands ...uint32) Condition {
	return Condition{Arg: Second, Mask: allBits, OneOf: commands}
}

// The ioctls that x/sys has no name for. Each has the name of the kernel's macro.
const (
	fsIoc32SetFlags   = 0x40046602
	fsIocSetVersion   = 0x40087602
	fsIoc32SetVersion = 0x40047602
	fsIocFSSetXattr   = 0x401c5820

	ext4IocSetVersion   = 0x40086604
	ext4Ioc32SetVersion = 0x40046604
	ext4IocMigrate      = 0x00006609

	fatIoctlSetAttributes = 0x40047211
	f2fsIocSetPinFile     = 0x4004f50d

	btrfsIocDefrag         = 0x50009402
	btrfsIocDefragRange    = 0x40309410
	btrfsIocSubvolSetFlags = 0x4008941a
)

// subvolumeIoctls change files other than the one that they are given.
var subvolumeIoctls = []uint32{
	0x5000940e, 0x50009418, // BTRFS_IOC_SUBVOL_CREATE, and V2
	0x50009401, 0x50009417, // BTRFS_IOC_SNAP_CREATE, and V2
	0x5000940f,             // BTRFS_IOC_SNAP_DESTROY
	0xc0c89425, 0xc0c09425, // BTRFS_IOC_SET_RECEIVED_SUBVOL, and its 32-bit form
}

// unrepeatableIoctls change one file, but the guard cannot make them in the
// caller's place. The first three write a result into the caller's memory. The
// last belongs to the caller's own open file, whose next commit replaces the data.
var unrepeatableIoctls = []uint32{
	0xc010f508, // F2FS_IOC_DEFRAGMENT
	0x8008f512, // F2FS_IOC_RELEASE_COMPRESS_BLOCKS
	0x8008f513, // F2FS_IOC_RESERVE_COMPRESS_BLOCKS
	0x0000f519, // F2FS_IOC_START_ATOMIC_REPLACE
}

// fileSystemIoctls let root change a whole file system, or any file in it, through
// a descriptor for any other. Upkeep that leaves the files and the settings as they
// are, such as trimming or scrubbing, is not listed.
var fileSystemIoctls = []uint32{
	0x41009432, // FS_IOC_SETFSLABEL
	0xc0045877, // FIFREEZE
	0x8004587d, // the shutdown of ext4, F2FS and XFS

	0x40086607, 0x40046607, // EXT4_IOC_GROUP_EXTEND, and its 32-bit form
	0x40286608, 0x40246608, // EXT4_IOC_GROUP_ADD, and its 32-bit form
	0x40086610, // EXT4_IOC_RESIZE_FS
	0x4008662c, // EXT4_IOC_SETFSUUID
	0x40e8662e, // EXT4_IOC_SET_TUNE_SB_PARAM
	0x4008f510, // F2FS_IOC_RESIZE_FS
	0x4010586e, // XFS_IOC_FSGROWFSDATA
	0x4008586f, // XFS_IOC_FSGROWFSLOG
	0x40105870, // XFS_IOC_FSGROWFSRT
	0x4048587b, // XFS_IOC_ATTRMULTI_BY_HANDLE

	0x5000943f,             // BTRFS_IOC_SNAP_DESTROY_V2, which can name a subvolume by its number
	0x40089413,             // BTRFS_IOC_DEFAULT_SUBVOL
	0x40309439,             // BTRFS_IOC_SET_FEATURES
	0x50009403,             // BTRFS_IOC_RESIZE
	0x5000940a,             // BTRFS_IOC_ADD_DEV
	0x5000940b, 0x5000943a, // BTRFS_IOC_RM_DEV, and V2
	0xca289435,             // BTRFS_IOC_DEV_REPLACE
	0x5000940c, 0xc4009420, // BTRFS_IOC_BALANCE, and V2
	0xc0109428, // BTRFS_IOC_QUOTA_CTL
	0x40189429, // BTRFS_IOC_QGROUP_ASSIGN
	0x4010942a, // BTRFS_IOC_QGROUP_CREATE
	0x8030942b, // BTRFS_IOC_QGROUP_LIMIT
}
