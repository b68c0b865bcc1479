//go:build !darwin

package core

import (
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// accountHome returns the home that /etc/passwd gives this user, or "".
// It avoids os/user, which would link importers against libc.
func accountHome() string {
	passwd := readPasswd()
	uid := strconv.Itoa(os.Getuid())
	uidField := ":" + uid + ":"
	for line := range strings.Lines(string(passwd)) {
		if !strings.Contains(line, uidField) {
			continue
		}
		fields := strings.Split(line, ":")
		if len(fields) == 7 && fields[2] == uid {
			return fields[5]
		}
	}
	return ""
}

// readPasswd avoids os.Open, which would have every launch set up Go's poller.
func readPasswd() []byte {
	const path = "/etc/passwd"
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(fd), path)
	defer file.Close()
	passwd, _ := io.ReadAll(file)
	return passwd
}
