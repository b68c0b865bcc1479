package linux

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/confine"
	"github.com/contain/contain/linux/internal/thread"
	"golang.org/x/sys/unix"
)

// Start is cmd.Start inside p. Go on with cmd.Wait as usual. A [core.ExecError]
// is the command's own fault; after any error, nothing has started.
//
// The command is started from a restricted thread that then ends, so the rest
// of this process stays free. The guard runs in this process until the command
// and all its descendants are gone. If this process exits first they stay
// contained, but chmod and its kin fail with ENOSYS, inside the policy too. With
// OnRefusal set, so does every other change.
func Start(p core.Policy, cmd *exec.Cmd, o Options) error {
	b, err := newBoundary(p, o, descriptors(cmd.Stdout, cmd.Stderr)...)
	if err != nil {
		return err
	}
	if err := commandError(cmd); err != nil {
		b.close()
		return err
	}
	started := make(chan error, 1)
	thread.Go(func() {
		listener, failure := b.Enter()
		if failure.Errno != 0 {
			b.close()
			started <- b.explain(failure)
			return
		}
		b.Rules.Close()
		// The guard has to be up first, because os/exec may make a watched call.
		go func() {
			defer b.guard.Close()
			if listener != confine.NoListener {
				b.guard.Serve(listener)
				_ = unix.Close(int(listener))
			}
		}()
		if err := cmd.Start(); err != nil {
			started <- startError(cmd, err)
			return
		}
		pid, tied := cmd.Process.Pid, cmd.SysProcAttr != nil && cmd.SysProcAttr.Pdeathsig != 0
		started <- nil
		if tied { // Pdeathsig fires when this thread ends
			awaitExit(pid)
		}
	})
	return <-started
}

func descriptors(outputs ...io.Writer) []int {
	var fds []int
	for _, w := range outputs {
		if file, ok := w.(*os.File); ok && file != nil {
			fds = append(fds, int(file.Fd())) // os/exec calls Fd too
		}
	}
	return fds
}

// commandError reports what exec.Command has already found wrong.
func commandError(cmd *exec.Cmd) error {
	var lookErr *exec.Error
	switch {
	case errors.As(cmd.Err, &lookErr):
		return &core.ExecError{Name: lookErr.Name, Err: lookErr.Err}
	case cmd.Err == nil && cmd.Path == "":
		return core.ErrNoCommand
	}
	return cmd.Err
}

// startError finds the cause of err. os/exec blames the program for any step in the child.
func startError(cmd *exec.Cmd, err error) error {
	var pathErr *fs.PathError
	if !errors.As(err, &pathErr) || pathErr.Op != "fork/exec" {
		return err
	}
	if attr := cmd.SysProcAttr; attr != nil && (attr.UidMappings != nil || attr.GidMappings != nil) {
		return fmt.Errorf("%w: id mappings cannot be written from inside the boundary; use Backend.Wrap", core.ErrContainmentUnavailable)
	}
	if dirErr := unix.Access(cmd.Dir+"/.", unix.X_OK); cmd.Dir != "" && dirErr != nil {
		return &fs.PathError{Op: "chdir", Path: cmd.Dir, Err: dirErr}
	}
	return execError(pathErr.Path, pathErr.Err)
}

// awaitExit waits for the child to end, and leaves it for cmd.Wait to collect.
func awaitExit(pid int) {
	var info unix.Siginfo
	for errors.Is(unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
		continue
	}
}
