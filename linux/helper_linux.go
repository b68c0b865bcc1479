package linux

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/contain/contain/core"
	_ "github.com/contain/contain/linux/internal/bigstack" // for a shorter start
	"github.com/contain/contain/linux/internal/keeper"
	"github.com/contain/contain/linux/internal/layer"
	"github.com/contain/contain/linux/internal/seccomp"
	"github.com/contain/contain/linux/internal/thread"
	"github.com/contain/contain/linux/internal/wire"
)

// hooked records that this program would act as the helper if it were re-invoked.
var hooked atomic.Bool

func notHookedError() error {
	return fmt.Errorf("%w: this program cannot act as its own helper; "+
		"call MaybeRunHelper(os.Args) first in main or TestMain", core.ErrContainmentUnavailable)
}

// Wrap returns a command line that runs name with args inside p. A bare name is
// looked up in this process's PATH. What cannot be known before the launch, such
// as a taken seccomp listener, makes the helper exit with 125 and a message.
func (b Backend) Wrap(p core.Policy, name string, args []string) (string, []string, error) {
	if err := checkInAdvance(p); err != nil {
		return "", nil, err
	}
	helper, err := b.helperPath()
	if err != nil {
		return "", nil, err
	}
	program, err := core.LookPath(name)
	if err != nil {
		return "", nil, err
	}
	request := wire.NewRequest(p, program, slices.Concat([]string{name}, args))
	return helper, slices.Concat([]string{Sentinel}, request.Args()), nil
}

func (b Backend) helperPath() (string, error) {
	if b.Helper == "" && !hooked.Load() {
		return "", notHookedError()
	}
	path, err := b.locateHelper()
	if err != nil {
		// Not wrapped, or a missing helper would pass for a missing command.
		return "", fmt.Errorf("%w: cannot find the helper: %s", core.ErrContainmentUnavailable, err.Error())
	}
	return path, nil
}

func (b Backend) locateHelper() (string, error) {
	if b.Helper == "" {
		return os.Executable()
	}
	path, err := exec.LookPath(b.Helper)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// MaybeRunHelper is the entry point of a program that serves as its own helper.
// Call it first in main, with all of os.Args:
//
//	if handled, err := linux.MaybeRunHelper(os.Args); handled {
//		fmt.Fprintln(os.Stderr, "contain:", err)
//		os.Exit(core.ExitCode(err))
//	}
//
// Unless argv[1] is [Sentinel], it returns false at once. Otherwise it runs the
// command and ends as the command does, and returns only if the launch failed.
func MaybeRunHelper(argv []string) (handled bool, err error) {
	hooked.Store(true)
	if !isHelper(argv) {
		return false, nil
	}
	args := argv[2:]
	if len(args) > 0 {
		switch args[0] {
		case serveFlag:
			return true, serveSurvivors(args[1:])
		case buildFlag:
			return true, fmt.Errorf("malformed helper arguments: %s is for the helper's own use: %w", buildFlag, layer.RunBuilder())
		case reportFlag:
			return true, runForHost(args[1:])
		}
	}
	return true, runHelper(args, nil)
}

// runHelper returns only if the launch failed. host is nil unless [Start] is waiting for news.
func runHelper(args []string, host *hostLink) error {
	env := os.Environ()
	request, err := wire.Parse(args)
	if err != nil {
		return err
	}
	p, err := request.Policy()
	if err != nil {
		return err
	}
	o := host.options()
	b, err := newBoundary(p, o, syscall.Stdout, syscall.Stderr)
	if err != nil {
		return err
	}
	if request.Program == "" {
		if request.Program, err = core.LookPath(request.Command[0]); err != nil {
			return err
		}
	}
	if b.Filter == nil && b.Layer == nil && host == nil {
		return b.exec(request.Program, request.Command, env)
	}
	status, err := b.runJob(keeper.Job{Path: request.Program, Args: request.Command, Env: env, Started: host.started(b)}, o)
	if err == nil {
		Exit(status)
	}
	return err
}

// exec replaces this process with the command.
func (b *boundary) exec(program string, args, env []string) error {
	if seccomp.Supported() {
		keeper.PrepareExec()
	}
	// Landlock binds one thread, and execve keeps only the thread that calls it.
	// Without the lock, the goroutine can move to a free thread in between.
	runtime.LockOSThread()
	thread.InheritDeathSignal()
	if _, failure := b.Enter(); failure.Errno != 0 {
		return b.explain(failure)
	}
	return execError(program, syscall.Exec(program, args, env))
}

func execError(program string, err error) error {
	switch _, statErr := os.Stat(program); {
	case errors.Is(err, syscall.ENOENT) && statErr == nil:
		err = fmt.Errorf("its interpreter or loader is missing: %w", err)
	case errors.Is(err, syscall.ENOEXEC):
		err = fmt.Errorf("%w; a script needs a #! line", err)
	}
	return &core.ExecError{Name: program, Err: err}
}
