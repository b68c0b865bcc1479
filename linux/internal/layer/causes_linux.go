package layer

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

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

// appArmorAdvice ends with a command that installs and loads a profile for this program. That
// is named after the program's path, so that it replaces neither the package's nor another copy's.
func appArmorAdvice() string {
	program, _ := os.Executable()
	name, pattern := []byte("contain"+program), []byte(program)
	for i, c := range name {
		if !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789_-", unicode.ToLower(rune(c))) {
			name[i] = '.'
		}
	}
	for i, c := range pattern {
		if c < ' ' || strings.ContainsRune(`[]{}*^@'"\`, rune(c)) {
			pattern[i] = '?' // it matches any one byte, and means nothing to the shell here
		}
	}
	return fmt.Sprintf("AppArmor restricts user namespaces; outside any container or contain run, this lifts that: "+
		`echo 'abi <abi/4.0>, profile %s "%s" flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/%[1]s | sudo apparmor_parser -r`, name, pattern)
}

func sysctl(name string) string {
	value, _ := os.ReadFile("/proc/sys/" + name)
	return strings.TrimSpace(string(value))
}
