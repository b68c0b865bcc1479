package linux

// os/exec cannot make a child join a namespace. So with namespaces on, Start runs
// the helper, which tells it over a socket how the launch went and what is refused.

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/wire"
	"golang.org/x/sys/unix"
)

// reportFlag is no part of the API. After it come the socket's number, whether to
// watch for refusals, and the usual arguments.
const reportFlag = "--report-to"

func startThroughHelper(helper string, p core.Policy, cmd *exec.Cmd, o Options, tracked bool) (*Tree, error) {
	if err := checkInAdvance(p); err != nil {
		return nil, err
	}
	if err := commandError(cmd); err != nil {
		return nil, err
	}
	socket, err := startHelper(helper, p, cmd, o)
	if err != nil {
		return nil, err
	}
	news := bufio.NewReader(socket)
	first, err := wire.ReadNews(news)
	if err != nil || first.Started == nil {
		_ = socket.Close()
		if hasEnded := first.Err != nil || errors.Is(err, io.EOF); !hasEnded {
			_ = cmd.Process.Kill()
		}
		return nil, abandon(cmd, first.Err)
	}
	var t *Tree
	if tracked {
		t = treeBeneath(first.Started.Supervisor, cmd)
	}
	if o.OnStart != nil {
		o.OnStart(first.Started.Support)
	}
	if o.OnRefusal == nil {
		_ = socket.Close()
	} else {
		go passOnRefusals(news, socket, o.OnRefusal)
	}
	return t, nil
}

// startHelper starts cmd as the helper, and leaves cmd's own fields as they were.
func startHelper(helper string, p core.Policy, cmd *exec.Cmd, o Options) (socket *os.File, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	_ = unix.SetNonblock(ends[0], true) // so that reading it holds no thread
	socket, theirs := os.NewFile(uintptr(ends[0]), "helper"), os.NewFile(uintptr(ends[1]), "host")
	defer theirs.Close()

	path, args, files := cmd.Path, cmd.Args, cmd.ExtraFiles
	defer func() { cmd.Path, cmd.Args, cmd.ExtraFiles = path, args, files }()
	command := args
	if len(command) == 0 {
		command = []string{path}
	}
	const firstExtraFile = 3
	own := []string{"contain-helper", Sentinel, reportFlag, strconv.Itoa(firstExtraFile + len(files)), strconv.FormatBool(o.OnRefusal != nil)}
	cmd.Path, cmd.Args = helper, slices.Concat(own, wire.NewRequest(p, path, command).Args())
	cmd.ExtraFiles = append(slices.Clone(files), theirs)

	err = cmd.Start()
	if err == nil {
		return socket, nil
	}
	_ = socket.Close()
	err = startError(cmd, err)
	if execErr, blamesHelper := err.(*core.ExecError); blamesHelper { //nolint:errorlint // startError does not wrap it
		// Not wrapped, or a helper that cannot run would pass for a command that cannot.
		err = fmt.Errorf("%w: cannot start the helper: %s", core.ErrContainmentUnavailable, execErr.Err.Error())
	}
	return nil, err
}

// abandon collects a helper that has started no command, and returns the reason.
func abandon(cmd *exec.Cmd, reported error) error {
	var state *os.ProcessState
	if _, isFile := cmd.Stdin.(*os.File); isFile || cmd.Stdin == nil {
		_ = cmd.Wait()
		state = cmd.ProcessState
	} else {
		state, _ = cmd.Process.Wait() // cmd.Wait would wait for the input to end
	}
	switch {
	case reported != nil:
		return reported
	case state != nil && !state.Exited():
		return fmt.Errorf("the launch was ended before the command started (%v)", state)
	}
	return fmt.Errorf("%w: the helper ended without a report; use a helper of this release", core.ErrContainmentUnavailable)
}

func passOnRefusals(news *bufio.Reader, socket *os.File, onRefusal func(core.Refusal)) {
	defer socket.Close()
	for {
		n, err := wire.ReadNews(news)
		if err != nil {
			return
		}
		if n.Refusal != nil {
			onRefusal(*n.Refusal)
			_, _ = socket.Write([]byte{0}) // the refused call waits for this
		}
	}
}

// runForHost is the helper's main function under Start. It returns only if its
// arguments are malformed, or if the run fails after the command has started.
func runForHost(args []string) error {
	malformed := fmt.Errorf("malformed helper arguments: %s is for the library's own use", reportFlag)
	if len(args) < 2 {
		return malformed
	}
	fd, err := strconv.Atoi(args[0])
	if _, notSocket := unix.Getsockname(fd); err != nil || notSocket != nil {
		return malformed
	}
	unix.CloseOnExec(fd)
	// The host started this as /proc/self/exe, and ps would call it "exe".
	_ = os.WriteFile("/proc/self/comm", []byte("contain-helper"), 0)
	host, hasStarted := os.NewFile(uintptr(fd), "host"), false
	var o Options
	if args[1] == "true" {
		o.OnRefusal = func(r core.Refusal) {
			// If the host has gone, the run goes on unreported.
			if wire.WriteNews(host, wire.News{Refusal: &r}) == nil {
				_, _ = io.ReadFull(host, make([]byte, 1))
			}
		}
	}
	err = runHelper(args[2:], o, func(started wire.Started) {
		hasStarted = true
		_ = wire.WriteNews(host, wire.News{Started: &started})
	})
	if hasStarted || wire.WriteNews(host, wire.News{Err: err}) != nil {
		return err
	}
	syscall.Exit(core.ExitCode(err)) // the host returns the error, so it is not printed here too
	return nil
}
