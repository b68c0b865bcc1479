package guard

import (
	"os"
	"os/exec"
	"testing"
)

func TestAReusedThreadIDIsLookedUpAfresh(t *testing.T) {
	gone := exec.Command("/bin/sh", "-c", "exit")
	if err := gone.Start(); err != nil {
		t.Fatal(err)
	}
	p := newProcDirs()
	defer p.close()
	p.turnTo(uint32(gone.Process.Pid))
	p.turnTo(uint32(gone.Process.Pid))
	if err := gone.Wait(); err != nil || p.caller < 0 {
		t.Fatalf("no directory is kept (%v)", err)
	}

	p.tid = uint32(os.Getpid()) // as if this process had been given that id
	var program string
	err := p.look("exe", func(dir int, name string) (err error) {
		program, err = readLink(dir, name)
		return err
	})
	if want, _ := os.Executable(); err != nil || program != want {
		t.Errorf("got %q, %v; want %q", program, err, want)
	}
}
