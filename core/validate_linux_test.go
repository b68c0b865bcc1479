package core

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// A bind mount is Linux's way to give one directory two resolved names.
func TestLinkToAnotherSpellingOfTheRoot(t *testing.T) {
	const baseVariable = "CORE_TEST_MOUNTS"
	base := os.Getenv(baseVariable)
	if base == "" {
		rerunWithOwnMounts(t, baseVariable+"="+tempDir(t))
		return
	}
	root, alias, outside := mkdir(t, base, "root"), mkdir(t, base, "alias"), mkdir(t, base, "outside")
	mkdir(t, root, "covered")
	touch(t, root, "file")
	symlink(t, alias, root, "link")
	must(t, syscall.Mount(root, alias, "", syscall.MS_BIND, ""))
	must(t, syscall.Mount(outside, alias+"/covered", "", syscall.MS_BIND, ""))

	for declared, want := range map[string]string{"link": ".", "link/file": "file", "link/new/x": "new/x", "../alias/new": "new"} {
		wantPath(t, root, declared, want)
	}
	wantRefused(t, root, ErrPathEscapes, "link/covered/x", "link/../x")
}

// rerunWithOwnMounts runs the test again, in a user and a mount namespace.
func rerunWithOwnMounts(t *testing.T, variable string) {
	inNamespaces := func(pattern string) *exec.Cmd {
		cmd := exec.Command(os.Args[0], "-test.run="+pattern)
		cmd.Env = append(os.Environ(), variable)
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:   syscall.CLONE_NEWUSER,
			Unshareflags: syscall.CLONE_NEWNS, // with this, Go makes every mount private
			UidMappings:  []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings:  []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		return cmd
	}
	if err := inNamespaces("^$").Run(); err != nil {
		t.Skip("this machine gives no mount namespace:", err)
	}
	if output, err := inNamespaces("^" + t.Name() + "$").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
