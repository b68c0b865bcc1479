package scratch

import (
	"bytes"

	"golang.org/x/sys/unix"
)

// anyProcessHas reports whether a visible process started with NAME=value in its environment.
func anyProcessHas(variable string) bool {
	processes, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return true // nobody can tell, so nothing may be removed
	}
	for _, process := range processes {
		argsAndVars, _ := unix.SysctlRaw("kern.procargs2", int(process.Proc.P_pid))
		if bytes.Contains(argsAndVars, []byte("\x00"+variable+"\x00")) {
			return true
		}
	}
	return false
}
