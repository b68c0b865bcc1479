package linux

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// printSignals prints its pid, then the name of each signal, and exits on SIGTERM.
func printSignals(args []string) {
	if len(args) > 0 {
		_ = unix.Setpgid(0, 0)
	}
	incoming := make(chan os.Signal, 100)
	signal.Notify(incoming, unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGTERM, unix.SIGWINCH, unix.SIGPWR)
	fmt.Println(os.Getpid())
	for sig := range incoming {
		if fmt.Println(unix.SignalName(sig.(syscall.Signal))); sig == unix.SIGTERM {
			return
		}
	}
}

func startListener(t *testing.T, s site, m mode, args ...string) (cmd *exec.Cmd, out transcript, pid int) {
	cmd = s.command(m, role("signals", args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out = converse(t, cmd)
	pid = must(strconv.Atoi(out.next()))
	// Once this has been passed on the launch is over, and no signal can arrive twice.
	check(t, cmd.Process.Signal(unix.SIGPWR))
	out.expect("SIGPWR")
	return cmd, out, pid
}

func TestEachSignalArrivesOnce(t *testing.T) {
	inEveryMode(t, func(t *testing.T, s site, m mode) {
		for _, args := range [][]string{nil, {"in a group of its own"}} {
			cmd, out, _ := startListener(t, s, m, args...)
			for range times(20, 2) {
				for _, sig := range []syscall.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGWINCH} {
					for _, target := range []int{-cmd.Process.Pid, cmd.Process.Pid} {
						check(t, unix.Kill(target, sig))
						out.expect(unix.SignalName(sig))
						// Lower numbers are delivered first, so a second copy would arrive before this.
						check(t, cmd.Process.Signal(unix.SIGPWR))
						out.expect("SIGPWR")
					}
				}
			}
			check(t, cmd.Process.Signal(unix.SIGTERM))
			out.expect("SIGTERM")
			check(t, cmd.Wait())
		}
	})
}

func TestStopsAreMirrored(t *testing.T) {
	inEveryMode(t, func(t *testing.T, s site, m mode) {
		cmd, out, command := startListener(t, s, m)
		wrapper := cmd.Process.Pid
		for _, step := range []struct {
			target int
			sig    syscall.Signal
		}{{wrapper, unix.SIGTSTP}, {command, unix.SIGSTOP}, {-wrapper, unix.SIGTSTP}, {-wrapper, unix.SIGSTOP}} {
			check(t, unix.Kill(step.target, step.sig))
			var stopped unix.WaitStatus
			must(unix.Wait4(wrapper, &stopped, unix.WUNTRACED, nil))
			if stopped.StopSignal() != step.sig {
				t.Fatalf("%+v: got status %#x", step, stopped)
			}
			eventually(t, "the command has stopped", func() bool { return state(command) == "T" })
			check(t, unix.Kill(step.target, unix.SIGCONT))
			check(t, cmd.Process.Signal(unix.SIGUSR1))
			out.expect("SIGUSR1")
		}
	})
}

func TestKillingTheWrapperKillsTheCommand(t *testing.T) {
	inEveryMode(t, func(t *testing.T, s site, m mode) {
		cmd, _, command := startListener(t, s, m)
		check(t, cmd.Process.Kill())
		eventually(t, "the command is gone", func() bool { return gone(command) })

		cmd, _, command = startListener(t, s, m, "in a group of its own")
		check(t, unix.Kill(-cmd.Process.Pid, unix.SIGKILL))
		eventually(t, "a command that left the group is gone", func() bool { return gone(command) })
	})
}

func TestTheWrapperWakesWhenAStoppedCommandEnds(t *testing.T) {
	inEveryMode(t, func(t *testing.T, s site, m mode) {
		for round := range times(40, 4) {
			cmd := s.command(m, "/bin/sh", "-c", "echo $$; kill -STOP $$")
			command := must(strconv.Atoi(converse(t, cmd).next()))
			eventually(t, "the command has stopped", func() bool { return state(command) == "T" })
			check(t, unix.Kill(command, []syscall.Signal{unix.SIGCONT, unix.SIGKILL}[round%2]))
			eventually(t, "the wrapper has ended", func() bool { return gone(cmd.Process.Pid) })
		}
	})
}

func TestASignalToTheSupervisorAloneCancelsNoLaterOne(t *testing.T) {
	cmd, out, _ := startListener(t, newSite(t), guarded)
	check(t, unix.Kill(awaitSupervisor(cmd.Process.Pid), unix.SIGUSR1))
	// The first makes the supervisor notice it, and the second comes after the front's
	// question. The third comes after its answer.
	for range 3 {
		check(t, cmd.Process.Signal(unix.SIGPWR))
		out.expect("SIGPWR")
	}
	check(t, cmd.Process.Signal(unix.SIGUSR1))
	out.expect("SIGUSR1")
}

func TestKillingTheSupervisorKillsTheCommandAndSaysSo(t *testing.T) {
	s := newSite(t)
	cmd := s.command(guarded, role("signals")...)
	said := listen(t, must(cmd.StderrPipe()))
	out := converse(t, cmd)
	command := must(strconv.Atoi(out.next()))
	check(t, cmd.Process.Signal(unix.SIGPWR))
	out.expect("SIGPWR")
	check(t, unix.Kill(awaitSupervisor(cmd.Process.Pid), unix.SIGKILL))
	said.expect("contain: the supervisor process was killed, so the command was ended too")
	eventually(t, "the command is gone", func() bool { return gone(command) })
}

// actAsShell runs a foreground job, and resumes it as fg does whenever it stops.
func actAsShell(args []string) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
	cmd.SysProcAttr = &syscall.SysProcAttr{Foreground: true}
	must(0, cmd.Start())
	for {
		var job unix.WaitStatus
		if _, err := unix.Wait4(cmd.Process.Pid, &job, unix.WUNTRACED, nil); err == nil && !job.Stopped() {
			return
		} else if err == nil {
			must(0, unix.Kill(-cmd.Process.Pid, unix.SIGCONT))
			fmt.Println("resumed after", unix.SignalName(job.StopSignal()))
		}
	}
}

func TestJobControlInATerminal(t *testing.T) {
	inEveryMode(t, func(t *testing.T, s site, m mode) {
		keyboard := must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))
		defer keyboard.Close()
		master := int(keyboard.Fd())
		check(t, unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0))
		tty := must(os.OpenFile(fmt.Sprint("/dev/pts/", must(unix.IoctlGetUint32(master, unix.TIOCGPTN))), os.O_RDWR|unix.O_NOCTTY, 0))
		defer tty.Close()
		settings := must(unix.IoctlGetTermios(master, unix.TCGETS))
		settings.Lflag = settings.Lflag&^unix.ECHO | unix.NOFLSH
		check(t, unix.IoctlSetTermios(master, unix.TCSETS, settings))

		shell := s.command(bare, role("shell", s.argv(m, role("signals")...)...)...)
		shell.Stdin, shell.SysProcAttr = tty, &syscall.SysProcAttr{Setsid: true, Setctty: true}
		out := converse(t, shell)
		command := must(strconv.Atoi(out.next()))
		check(t, unix.Kill(must(unix.Getpgid(command)), unix.SIGPWR))
		out.expect("SIGPWR") // the launch is over
		for round := range times(20, 2) {
			must(keyboard.WriteString("\x1a"))
			out.expect("resumed after SIGTSTP")
			check(t, unix.IoctlSetWinsize(master, unix.TIOCSWINSZ, &unix.Winsize{Row: uint16(30 + round), Col: 100}))
			out.expect("SIGWINCH")
			must(keyboard.WriteString("\x03"))
			out.expect("SIGINT")
			// Unlike a person, the test could stop the job before the wrapper has seen it resume.
			check(t, unix.Kill(must(unix.Getpgid(command)), unix.SIGPWR))
			out.expect("SIGPWR")
		}
		check(t, unix.Kill(command, unix.SIGTERM))
		out.expect("SIGTERM")
		out.expect("")
	})
}
