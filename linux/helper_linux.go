package linux

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/wire"
	"github.com/contain/contain/linux/supervisor"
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
// It returns false at once, unless this package has started the program again or
// argv[1] is [Sentinel]. Then it returns only if the launch failed.
func MaybeRunHelper(argv []string) (handled bool, err error) {
	hooked.Store(true)
	switch {
	case supervisor.Requested(argv):
		return true, supervisor.Main(argv, &supervisedBoundary{})
	case !isHelper(argv):
		return false, nil
	case len(argv) > 2 && argv[2] == reportFlag:
		return true, runForHost(argv[3:])
	}
	return true, runHelper(argv[2:], Options{}, nil)
}

// runHelper returns only if the run failed.
func runHelper(args []string, o Options, onStart func(wire.Started)) error {
	env := os.Environ()
	request, err := wire.Parse(args)
	if err != nil {
		return err
	}
	p, err := request.Policy()
	if err != nil {
		return err
	}
	if request.Program == "" {
		if request.Program, err = core.LookPath(request.Command[0]); err != nil {
			return err
		}
	}
	status, err := supervise(p, supervisor.Job{Path: request.Program, Args: request.Command, Env: env}, o, onStart)
	if err == nil {
		Exit(status)
	}
	supervisor.ReleaseSignals()
	return err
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
