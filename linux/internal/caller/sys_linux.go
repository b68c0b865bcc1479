package caller

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func readMemory(tid int, address uintptr, buf []byte) (int, error) {
	local := unix.Iovec{Base: unsafe.SliceData(buf)}
	local.SetLen(len(buf))
	return unix.ProcessVMReadv(tid, []unix.Iovec{local}, []unix.RemoteIovec{{Base: address, Len: len(buf)}}, 0)
}

func startOf(buf []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(buf)))) }

// capabilities are two of a thread's sets, with one bit for each capability.
type capabilities struct{ effective, permitted uint64 }

// capabilitiesOf returns the capabilities of a thread, or with 0, of the calling one.
func capabilitiesOf(tid int) (capabilities, error) {
	var data [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3, Pid: int32(tid)}, &data[0])
	return capabilities{
		effective: uint64(data[1].Effective)<<32 | uint64(data[0].Effective),
		permitted: uint64(data[1].Permitted)<<32 | uint64(data[0].Permitted),
	}, err
}

// The setters change the calling thread only, unlike those in package syscall.

func setCapabilities(caps capabilities) error {
	data := [2]unix.CapUserData{
		{Effective: uint32(caps.effective), Permitted: uint32(caps.permitted)},
		{Effective: uint32(caps.effective >> 32), Permitted: uint32(caps.permitted >> 32)},
	}
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &data[0])
}

func setGroups(groups []int) error { return unix.Setgroups(groups) }

// setIDs leaves the saved ids alone, which keeps the permitted capabilities.
// The group comes first, because changing the user may end the right to change it.
func setIDs(uid, gid int) error {
	const unchanged = 1<<32 - 1
	_, _, errno := unix.RawSyscall(unix.SYS_SETRESGID, uintptr(gid), uintptr(gid), unchanged)
	if errno == 0 {
		_, _, errno = unix.RawSyscall(unix.SYS_SETRESUID, uintptr(uid), uintptr(uid), unchanged)
	}
	if errno != 0 {
		return errno
	}
	return nil
}
