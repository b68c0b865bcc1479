package inuse

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// look asks lsof, which begins each field with a letter; see "Output for other
// programs" in lsof(8). It exits with 1 whenever some process is closed to it.
func (u *Users) look() {
	out, _ := exec.Command("/usr/sbin/lsof", "-nPw", "-F", "pcfan", "-p", "^"+strconv.Itoa(os.Getpid())).Output()
	fields := map[byte]string{}
	for line := range strings.Lines(string(out)) {
		fields[line[0]] = strings.TrimSuffix(line[1:], "\n")
		switch {
		case line[0] == 'f':
			fields['a'] = ""
		case line[0] != 'n':
		case fields['f'] == "cwd":
			u.workingIn[fields['n']] = describe(fields['c'], fields['p'])
		case fields['a'] == "w" || fields['a'] == "u":
			u.writing[fields['n']] = describe(fields['c'], fields['p'])
		}
	}
}
