package guard

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// Usable says why a guard could not inspect its callers on this machine, if so.
func Usable() error {
	if !seccomp.Supported() {
		return errors.New("there is no seccomp filter for " + runtime.GOARCH)
	}
	if self, _ := readLink(unix.AT_FDCWD, "/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return errors.New("/proc is not mounted for this process's PID namespace")
	}
	if scope := yamaScope(); scope >= '2' {
		if caps, _, _ := capabilities(0); scope > '2' || caps&(1<<unix.CAP_SYS_PTRACE) == 0 {
			return fmt.Errorf("kernel.yama.ptrace_scope is %c, and it needs 0 or 1 to read a call's arguments", scope)
		}
	}
	// A process may always read itself, so anything but EFAULT is an outer filter.
	if _, err := readMemory(os.Getpid(), 0, make([]byte, 1)); !errors.Is(err, unix.EFAULT) {
		return fmt.Errorf("process_vm_readv is blocked (%w)", err)
	}
	return nil
}

func yamaScope() byte {
	text, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	if len(text) == 0 {
		return '0'
	}
	return text[0]
}
