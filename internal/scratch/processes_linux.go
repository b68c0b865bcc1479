package scratch

import (
	"os"
	"strings"
)

// anyProcessHas reports whether a visible process started with NAME=value in its environment.
func anyProcessHas(variable string) bool {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return true // nobody can tell, so nothing may be removed
	}
	for _, entry := range entries {
		vars, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
		if strings.Contains("\x00"+string(vars), "\x00"+variable+"\x00") {
			return true
		}
	}
	return false
}
