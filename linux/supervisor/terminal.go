//go:build linux || darwin

package supervisor

import (
	"errors"
	"os/signal"

	"golang.org/x/sys/unix"
)

// A terminal is the user's terminal, as it was before the command started.
type terminal struct {
	modes *unix.Termios // nil if there is none to look after
}

// saveTerminal notes the terminal if this job has it to itself. In a pipeline,
// its modes may be another program's business, such as a pager's.
func saveTerminal() terminal {
	foreground, err := foregroundGroup()
	if err != nil || foreground != unix.Getpgrp() {
		return terminal{}
	}
	modes, err := unix.IoctlGetTermios(unix.Stdout, getModes)
	if err != nil {
		return terminal{}
	}
	return terminal{modes: modes}
}

func foregroundGroup() (int, error) {
	group, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	return int(int32(group)), err
}

// restore does what a shell does after a job, so that this program can read an
// answer and be interrupted. It takes the terminal back from a group that has
// died with it. If the command was killed, and so could not put the terminal's
// modes back, it does that too.
func (t terminal) restore(commandWasKilled bool) {
	if t.modes == nil {
		return
	}
	foreground, err := foregroundGroup()
	if err != nil || foreground <= 0 {
		return
	}
	if foreground != unix.Getpgrp() {
		// Signal 0 sends nothing. A group that lives may be the shell's, after bg.
		abandoned := errors.Is(unix.Kill(-foreground, 0), unix.ESRCH)
		if !abandoned {
			return
		}
		takeForeground()
	}
	if commandWasKilled {
		_ = unix.IoctlSetTermios(unix.Stdout, setModes, t.modes)
	}
}

// takeForeground ignores SIGTTOU, without which a background job may not do this.
func takeForeground() {
	signal.Ignore(unix.SIGTTOU)
	defer restoreDefault(unix.SIGTTOU)
	_ = unix.IoctlSetPointerInt(unix.Stdin, unix.TIOCSPGRP, unix.Getpgrp())
}
