package core

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAccountHomeIsTheSystems(t *testing.T) {
	// With HOME unset, zsh asks the system.
	zsh := exec.Command("/bin/zsh", "-fc", "print -rn -- ~")
	zsh.Env = []string{}
	want, err := zsh.Output()
	must(t, err)
	if got := accountHome(); got != string(want) {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestLinkToAnotherSpellingOfTheRoot(t *testing.T) {
	root := mkdir(t, tempDir(t), "Root")
	for name, spelling := range map[string]string{"case": strings.ToUpper(root), "volume": "/System/Volumes/Data" + root} {
		if exists(spelling) {
			symlink(t, spelling, root, name)
			wantPath(t, root, name+"/new", "new")
		}
	}
}

func TestEmptySymlinkOnDisk(t *testing.T) {
	root := tempDir(t)
	symlink(t, "", root, "empty")
	wantRefused(t, root, ErrPathUnresolvable, "empty", "empty/x")
}
