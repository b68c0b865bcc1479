package inuse

import (
	"os"
	"strconv"
	"strings"
)

// look reads /proc. A process may end at any point, so errors mean nothing.
func (u *Users) look() {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid == os.Getpid() {
			continue
		}
		dir := "/proc/" + entry.Name()
		name, _ := os.ReadFile(dir + "/comm")
		process := describe(strings.TrimSpace(string(name)), entry.Name())
		u.workingIn[target(dir+"/cwd")] = process
		descriptors, _ := os.ReadDir(dir + "/fd")
		for _, descriptor := range descriptors {
			// The link's own mode says how the file was opened.
			if info, err := descriptor.Info(); err == nil && info.Mode()&0o200 != 0 {
				u.writing[target(dir+"/fd/"+descriptor.Name())] = process
			}
		}
	}
}

func target(link string) string {
	path, _ := os.Readlink(link)
	return strings.TrimSuffix(path, " (deleted)")
}
