package landlock

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ABI returns the Landlock version of the running kernel.
func ABI() (int, error) {
	version, _, errno := unix.RawSyscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, errno
	}
	return int(version), nil
}

// A Ruleset denies its handled rights everywhere but where they are allowed.
type Ruleset struct {
	fd      uintptr
	handled Rights
}

// NewRuleset returns a ruleset that allows the handled rights nowhere.
func NewRuleset(handled Rights) (*Ruleset, error) { return NewScopedRuleset(handled, 0) }

// NewScopedRuleset is [NewRuleset] with scopes. An older kernel accepts the
// longer structure as long as the fields that it does not know are zero.
func NewScopedRuleset(handled Rights, scopes Scopes) (*Ruleset, error) {
	attr := unix.LandlockRulesetAttr{Access_fs: uint64(handled), Scoped: uint64(scopes)}
	fd, _, errno := unix.RawSyscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return nil, errno
	}
	return &Ruleset{fd: fd, handled: handled}, nil
}

// Try reports whether the kernel can handle the rights and scopes. The ABI
// version does not say: some vendors' kernels report 6 and reject its scopes.
func Try(handled Rights, scopes Scopes) error {
	r, err := NewScopedRuleset(handled, scopes)
	if err != nil {
		return err
	}
	r.Close()
	return nil
}

// Allow grants those of rights that r handles, on the file fd or beneath it.
func (r *Ruleset) Allow(fd int, rights Rights) error {
	rule := unix.LandlockPathBeneathAttr{Allowed_access: uint64(rights & r.handled), Parent_fd: int32(fd)}
	_, _, errno := unix.RawSyscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// Restrict binds the calling thread, and no other, for good.
func (r *Ruleset) Restrict() syscall.Errno {
	_, _, errno := syscall.RawSyscall6(unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0, 0)
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(unix.SYS_LANDLOCK_RESTRICT_SELF, r.fd, 0, 0, 0, 0, 0)
	}
	return errno
}

// Close releases r. Threads that it restricts stay restricted.
func (r *Ruleset) Close() { _ = unix.Close(int(r.fd)) }
