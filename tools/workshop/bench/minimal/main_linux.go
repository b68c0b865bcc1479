// Command minimal is the benchmark's floor for a re-exec helper: a Go program
// that restricts itself to one directory, execs, and does nothing else.
//
//	minimal DIR PROGRAM [ARG]...
package main

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

func main() {
	runtime.LockOSThread()
	rule := unix.LandlockPathBeneathAttr{Allowed_access: unix.LANDLOCK_ACCESS_FS_WRITE_FILE}
	ruleset, _, errno := unix.RawSyscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&rule.Allowed_access)), 8, 0)
	dir, err := unix.Open(os.Args[1], unix.O_PATH|unix.O_CLOEXEC, 0)
	if errno != 0 || err != nil {
		os.Exit(125)
	}
	rule.Parent_fd = int32(dir)
	_, _, added := unix.RawSyscall(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)))
	err = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	if _, _, errno = unix.RawSyscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); added == 0 && err == nil && errno == 0 {
		_ = syscall.Exec(os.Args[2], os.Args[2:], os.Environ())
	}
	os.Exit(125)
}
