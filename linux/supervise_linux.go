package linux

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/confine"
	"github.com/contain/contain/linux/internal/guard"
	"github.com/contain/contain/linux/internal/keeper"
	"github.com/contain/contain/linux/internal/seccomp"
)

// Supervise runs cmd inside p with this process standing in for it, and returns
// as soon as cmd has ended. Clean up, and then call [Exit].
//
// Only cmd's Path, Args and Env count. The command gets this process's directory
// and descriptors, and this process soon gives up all of them but standard error.
// Signals reach the command once, and this process stops when the command does.
// A detached process serves whatever the command leaves running, so main must
// begin with [MaybeRunHelper]. Call Supervise once in a process.
//
// Package os/signal sees no more signals, except that with OnRefusal set it still
// sees SIGHUP, SIGINT and SIGTERM, so that the program can report on a hung command.
//
// On architectures other than amd64 and arm64 it returns [errors.ErrUnsupported].
func Supervise(p core.Policy, cmd *exec.Cmd, o Options) (syscall.WaitStatus, error) {
	if !seccomp.Supported() {
		return 0, errors.ErrUnsupported
	}
	if !hooked.Load() {
		return 0, errNotHooked
	}
	b, err := newBoundary(p, o, syscall.Stdout, syscall.Stderr)
	if err != nil {
		return 0, err
	}
	if err := commandError(cmd); err != nil {
		b.close()
		return 0, err
	}
	args := cmd.Args
	if len(args) == 0 {
		args = []string{cmd.Path}
	}
	return b.supervise(cmd.Path, args, cmd.Environ())
}

// Exit ends this process as the command ended: with its code, or by its signal.
func Exit(status syscall.WaitStatus) { keeper.Exit(status) }

func (b *boundary) supervise(program string, args, env []string) (syscall.WaitStatus, error) {
	defer b.close()
	server := []string{"contain-guard", Sentinel, serveFlag, strconv.Itoa(int(b.guard.Traps))}
	for _, fd := range b.guard.Scope.FDs {
		server = append(server, strconv.Itoa(fd))
	}
	job := keeper.Job{
		Restriction: &b.Restriction, Path: program, Args: args, Env: env,
		Answer: b.guard.Answer, ServerArgs: server, ServerFDs: b.guard.Scope.FDs,
	}
	if b.traps&seccomp.Watch != 0 {
		job.SharedSignals = []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM}
	}
	status, err := keeper.Run(job)
	var failure confine.Failure
	switch {
	case !errors.As(err, &failure):
		return status, err
	case failure.Step == confine.Exec:
		return 0, execError(program, failure.Errno)
	}
	return 0, b.explain(failure)
}

// serveFlag passes between two runs of one binary, and is no part of the API.
const serveFlag = "--serve-survivors"

// serveSurvivors guards what a command left running, until all of it has ended.
// The arguments are the traps and the grants' descriptors.
func serveSurvivors(args []string) error {
	var numbers []int
	for _, arg := range args {
		if n, err := strconv.Atoi(arg); err == nil {
			numbers = append(numbers, n)
		}
	}
	if len(args) < 2 || len(numbers) != len(args) {
		return fmt.Errorf("malformed helper arguments: %s is for the helper's own use", serveFlag)
	}
	g := guard.Guard{Traps: seccomp.Traps(numbers[0]), Scope: guard.Scope{FDs: numbers[1:]}}
	go g.Serve(seccomp.Listener(syscall.Stdin))
	for {
		if _, err := syscall.Wait4(-1, nil, syscall.WALL, nil); errors.Is(err, syscall.ECHILD) {
			os.Exit(0)
		}
	}
}
