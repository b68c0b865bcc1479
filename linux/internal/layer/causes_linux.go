package layer

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const insideAnother = "inside another contain run or a container; run outside it, or let its seccomp profile allow namespaces and mounts"

// refusedUserNamespace explains why the builder could not be started.
func refusedUserNamespace(err error) error {
	cause := "they are refused, as " + insideAnother
	switch {
	case errors.Is(err, unix.ENOSPC):
		cause = "the limit on them is reached; raise the sysctl user.max_user_namespaces"
	case errors.Is(err, unix.EINVAL):
		cause = "this kernel has none; use one with CONFIG_USER_NS"
	case errors.Is(err, unix.EAGAIN), errors.Is(err, unix.ENOMEM), errors.Is(err, unix.EMFILE):
		cause = "no process can be started; end some, or raise the limits"
	case sysctl("kernel/unprivileged_userns_clone") == "0":
		cause = "they are turned off; set the sysctl kernel.unprivileged_userns_clone to 1"
	case appArmorRestricts():
		cause = appArmorAdvice()
	}
	return fmt.Errorf("cannot make a user namespace (%w): %s", err, cause)
}

// refusedMounts explains a failure of the steps that every plan has.
func refusedMounts(err error) error {
	cause := "they are refused, as " + insideAnother
	switch {
	case errors.Is(err, unix.ENOSPC):
		cause = "the limit on mount namespaces is reached; raise the sysctl user.max_mnt_namespaces"
	case errors.Is(err, unix.EINVAL):
		cause = "the root directory is no mount point, as in a chroot; bind it onto itself first"
	case os.Geteuid() != 0 && appArmorRestricts():
		cause = appArmorAdvice()
	}
	return fmt.Errorf("cannot change mounts (%w): %s", err, cause)
}

func mountError(what, path string, err error) error {
	if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOSYS) {
		return refusedMounts(err)
	}
	return fmt.Errorf("cannot mount %s %s (%w); check that path", what, quote(path), err)
}

// appArmorRestricts is true on Ubuntu from 24.04, where a program gets a user
// namespace but no capability in it.
func appArmorRestricts() bool { return sysctl("kernel/apparmor_restrict_unprivileged_userns") == "1" }

func appArmorAdvice() string {
	program, _ := os.Executable()
	return fmt.Sprintf("AppArmor restricts user namespaces; as root, put `abi <abi/4.0>, profile contain %s flags=(unconfined) { userns, }` "+
		"in /etc/apparmor.d/contain, and run `apparmor_parser -r /etc/apparmor.d/contain` "+
		"(that does not help inside a container or another contain run)", quote(program))
}

func sysctl(name string) string {
	value, _ := os.ReadFile("/proc/sys/" + name)
	return strings.TrimSpace(string(value))
}
