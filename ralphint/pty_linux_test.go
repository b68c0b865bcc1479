package ralphint

import (
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestStartWithAControllingTerminal(t *testing.T) {
	w := containedWorld(t)
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	w.must(err)
	defer master.Close()
	w.must(unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)
	w.must(err)
	tty, err := os.OpenFile("/dev/pts/"+strconv.Itoa(int(number)), os.O_RDWR|unix.O_NOCTTY, 0)
	w.must(err)

	cmd := w.sh(`stty -echo </dev/tty && read name </dev/tty && echo "got $name" >/dev/tty; touch $name $O/$name; true`)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	p, err := Start(t.Context(), cmd, Options{ContainmentRoot: w.root})
	tty.Close()
	w.must(err)
	_, err = master.WriteString("typed\n")
	w.must(err)
	shown, _ := io.ReadAll(master) // ends with EIO when the command has gone
	w.must(p.Wait())
	if !strings.Contains(string(shown), "got typed") || !exists(w.root+"/typed") {
		t.Errorf("the terminal showed %q", shown)
	}
	w.wantEmpty(w.out)
}
