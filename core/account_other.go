//go:build !darwin

package core

import (
	"bufio"
	"bytes"
	"math"
	"os"
	"strconv"
	"strings"
	"syscall"
)

const passwdPath = "/etc/passwd"

// accountHome returns the home that /etc/passwd gives this user, or "".
// It avoids os/user, which would link importers against libc, and os.Open,
// which would have every launch set up Go's poller.
func accountHome() string {
	fd, err := syscall.Open(passwdPath, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	passwd := os.NewFile(uintptr(fd), passwdPath)
	defer passwd.Close()

	uid := strconv.Itoa(os.Getuid())
	lines := bufio.NewScanner(passwd)
	lines.Buffer(make([]byte, 1024), math.MaxInt)
	for lines.Scan() {
		if !bytes.Contains(lines.Bytes(), []byte(":"+uid+":")) {
			continue
		}
		fields := strings.Split(lines.Text(), ":")
		if len(fields) == 7 && fields[2] == uid {
			return fields[5]
		}
	}
	return ""
}
