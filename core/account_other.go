//go:build !darwin

package core

import (
	"os"
	"strconv"
	"strings"
)

// accountHome returns the home that /etc/passwd gives this user, or "".
// It avoids os/user, which would link importers against libc.
func accountHome() string {
	passwd, _ := os.ReadFile("/etc/passwd")
	uid := strconv.Itoa(os.Getuid())
	for line := range strings.Lines(string(passwd)) {
		fields := strings.Split(line, ":")
		if len(fields) == 7 && fields[2] == uid {
			return fields[5]
		}
	}
	return ""
}
