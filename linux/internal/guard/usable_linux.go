package guard

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/contain/contain/linux/internal/caller"
	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// Usable says why a guard could not inspect its callers on this machine, if so.
func Usable() error {
	if !seccomp.Supported() {
		return errors.New("there is no seccomp filter for " + runtime.GOARCH)
	}
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return errors.New("/proc is not mounted for this process's PID namespace")
	}
	// The Yama security module limits who may read a process's memory. At scope 2
	// that takes a capability, and at 3 nobody may. Without Yama the file is absent.
	text, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	scope, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if scope > 2 || scope == 2 && !caller.HasCapability(unix.CAP_SYS_PTRACE) {
		return fmt.Errorf("kernel.yama.ptrace_scope is %d, and it needs 0 or 1 to read a call's arguments", scope)
	}
	if err := caller.CheckMemoryAccess(); err != nil {
		return fmt.Errorf("process_vm_readv is blocked (%w)", err)
	}
	return nil
}
