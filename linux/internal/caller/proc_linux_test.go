package caller

import (
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAReusedThreadIDIsLookedUpAfresh(t *testing.T) {
	gone := exec.Command("/bin/sh", "-c", "exit")
	if err := gone.Start(); err != nil {
		t.Fatal(err)
	}
	fd, err := unix.Open(procPath(gone.Process.Pid, ""), pinDirectory, 0)
	if err != nil {
		t.Fatal(err)
	}
	if err := gone.Wait(); err != nil {
		t.Fatal(err)
	}

	dir := threadDir{tid: os.Getpid(), fd: fd} // as if this process had been given that id
	var program string
	err = dir.look("exe", func(dir int, name string) (err error) {
		program, err = readLink(dir, name)
		return err
	})
	dir.close()
	if want, _ := os.Executable(); err != nil || program != want {
		t.Errorf("got %q, %v; want %q", program, err, want)
	}
}
