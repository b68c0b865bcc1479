package scratch

import (
	"slices"

	"golang.org/x/sys/unix"
)

// notForOverlays are the file systems that cannot take an overlay's changes.
var notForOverlays = []uint32{
	unix.OVERLAYFS_SUPER_MAGIC, unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC,
	unix.AFS_FS_MAGIC, unix.V9FS_MAGIC, unix.FUSE_SUPER_MAGIC, unix.ECRYPTFS_SUPER_MAGIC, unix.MSDOS_SUPER_MAGIC, unix.EXFAT_SUPER_MAGIC,
}

func canHoldOverlay(dir string) bool {
	var fileSystem unix.Statfs_t
	return unix.Statfs(dir, &fileSystem) == nil && !slices.Contains(notForOverlays, uint32(fileSystem.Type))
}
