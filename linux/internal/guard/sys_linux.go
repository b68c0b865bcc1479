package guard

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func readMemory(tid int, address uintptr, buf []byte) (int, error) {
	local := unix.Iovec{Base: unsafe.SliceData(buf)}
	local.SetLen(len(buf))
	return unix.ProcessVMReadv(tid, []unix.Iovec{local}, []unix.RemoteIovec{{Base: address, Len: len(buf)}}, 0)
}

// pointer returns the address of buf for use in a syscall argument. Storing buf
// in c puts it on the heap, where it stays in place until the call is answered.
func (c *caller) pointer(buf []byte) uint64 {
	c.buffers = append(c.buffers, buf)
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(buf))))
}

func invoke(number uintptr, a [6]uint64) (int, error) {
	for {
		switch result, _, errno := unix.Syscall6(number,
			uintptr(a[0]), uintptr(a[1]), uintptr(a[2]), uintptr(a[3]), uintptr(a[4]), uintptr(a[5])); errno {
		case 0:
			return int(result), nil
		case unix.EINTR:
		default:
			return 0, errno
		}
	}
}

func readLink(dir int, name string) (string, error) {
	var buf [unix.PathMax]byte
	n, err := unix.Readlinkat(dir, name, buf[:])
	return string(buf[:max(n, 0)]), err
}

// fileInfo is the little that the guard needs from statx. The zero value,
// which a failure gives, matches no file and no type.
type fileInfo struct {
	id       fileID
	mount    uint64
	kind     uint16 // S_IFMT bits
	unlinked bool
}

type fileID struct {
	major, minor uint32
	inode        uint64
}

func infoOf(fd int) fileInfo {
	var st unix.Statx_t
	const mask = unix.STATX_TYPE | unix.STATX_INO | unix.STATX_NLINK | unix.STATX_MNT_ID
	if unix.Statx(fd, "", unix.AT_EMPTY_PATH|unix.AT_STATX_DONT_SYNC, mask, &st) != nil {
		return fileInfo{}
	}
	return fileInfo{fileID{st.Dev_major, st.Dev_minor, st.Ino}, st.Mnt_id, st.Mode & unix.S_IFMT, st.Nlink == 0}
}

func (f fileInfo) is(other fileInfo) bool { return f.kind != 0 && f.id == other.id }

func capabilities(tid int) (effective, permitted uint64, err error) {
	var data [2]unix.CapUserData
	err = unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3, Pid: int32(tid)}, &data[0])
	return uint64(data[1].Effective)<<32 | uint64(data[0].Effective), uint64(data[1].Permitted)<<32 | uint64(data[0].Permitted), err
}

// The setters change the calling thread only, unlike those in package syscall.

func setCapabilities(effective, permitted uint64) error {
	data := [2]unix.CapUserData{
		{Effective: uint32(effective), Permitted: uint32(permitted)},
		{Effective: uint32(effective >> 32), Permitted: uint32(permitted >> 32)},
	}
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &data[0])
}

func setGroups(groups []int) error { return unix.Setgroups(groups) }

// setIDs leaves the saved ids alone, which keeps the permitted capabilities.
func setIDs(uid, gid int) error {
	const unchanged = 1<<32 - 1
	_, err := invoke(unix.SYS_SETRESGID, [6]uint64{uint64(gid), uint64(gid), unchanged})
	if err == nil {
		_, err = invoke(unix.SYS_SETRESUID, [6]uint64{uint64(uid), uint64(uid), unchanged})
	}
	return err
}
