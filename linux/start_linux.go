package linux

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/landlock"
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
//
// With namespaces on, the command runs through the helper instead, as with
// [Backend.Wrap], and cmd.Process is the helper; see [Options.Helper].
//
// Without a helper, namespaces that are optional give way to the guard. Launching from a
// thread has these effects:
//
//   - Under Yama's scope 1, as on Ubuntu, the guard cannot inspect a process that has lost
//     its parent. Its chmod fails inside too, unless this process is root or a subreaper.
//   - The thread's end fires the Pdeathsig of any child that it started earlier, so start
//     such children from a goroutine that stays locked. That of cmd works.
//   - If this process is root, each guarded call from a child with other ids ends a thread
//     too, and makes this process non-dumpable.
//   - UidMappings, GidMappings and CLONE_NEWNS in Unshareflags cannot work from inside the
//     boundary. Use [Backend.Wrap] for those.
func Start(p core.Policy, cmd *exec.Cmd, o Options) error {
	_, err := start(p, cmd, o, false)
	return err
}

// StartTree is [Start], and returns the means to end the command together with
// all that it spawns. Close the tree once that is no longer wanted.
func StartTree(p core.Policy, cmd *exec.Cmd, o Options) (*Tree, error) {
	return start(p, cmd, o, true)
}

// start returns a tree only if tracked is set.
func start(p core.Policy, cmd *exec.Cmd, o Options, tracked bool) (*Tree, error) {
	if o.Timeout != 0 || o.OnSurvivors != nil {
		return nil, errors.New("the options Timeout and OnSurvivors are for Supervise; use StartTree and Tree.End")
	}
	helper, noLayer := layerHelper(p, o.Helper)
	if noLayer == nil {
		return startThroughHelper(helper, p, cmd, o, tracked)
	}
	b := &boundary{}
	err := b.prepare(p, setting{outputs: descriptors(cmd.Stdout, cmd.Stderr), onRefusal: o.OnRefusal, noLayer: noLayer})
	if err := cmp.Or(err, commandError(cmd), attributeError(cmd.SysProcAttr)); err != nil {
		b.close()
		return nil, err
	}
	var t *Tree
	if tracked {
		t = newTree()
	}
	started := make(chan error, 1)
	thread.Go(func() {
		if err := b.startOnThisThread(cmd); err != nil {
			started <- err
			return
		}
		// cmd is the caller's again once started has been sent to.
		pid := cmd.Process.Pid
		hasDeathSignal := cmd.SysProcAttr != nil && cmd.SysProcAttr.Pdeathsig != 0
		if tracked {
			t.trackDomain(pid, b.scopes&landlock.Signals != 0)
		}
		started <- nil
		if tracked {
			t.serve()
		}
		if hasDeathSignal { // it fires when this thread ends
			awaitExit(pid)
		}
	})
	if err := <-started; err != nil {
		return nil, err
	}
	if o.OnStart != nil {
		o.OnStart(b.support(true))
	}
	return t, nil
}

// startOnThisThread binds the calling thread for good, and starts cmd from it.
// It sees to it that b is closed.
func (b *boundary) startOnThisThread(cmd *exec.Cmd) error {
	// The guard has to be up first, because os/exec may make a watched call: it
	// opens /dev/null for output that is not wanted.
	if err := b.enter(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return startError(cmd, err)
	}
	return nil
}

// attributeError refuses what os/exec would do by changing files or mounts.
//
// The boundary would refuse those calls anyway. But os/exec makes them between
// vfork and exec, while its thread holds up the Go scheduler and the collector.
// A call that is trapped there may wait forever for a guard that cannot run.
func attributeError(attr *syscall.SysProcAttr) error {
	switch {
	case attr == nil:
		return nil
	case attr.UidMappings != nil || attr.GidMappings != nil:
		return fmt.Errorf("%w: id mappings cannot be written from inside the boundary; use Backend.Wrap", core.ErrContainmentUnavailable)
	case attr.Unshareflags&unix.CLONE_NEWNS != 0:
		return fmt.Errorf("%w: with CLONE_NEWNS in Unshareflags, os/exec changes a mount, which the boundary refuses; use Backend.Wrap", core.ErrContainmentUnavailable)
	}
	return nil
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
	if dirErr := unix.Access(cmd.Dir+"/.", unix.X_OK); cmd.Dir != "" && dirErr != nil {
		return &fs.PathError{Op: "chdir", Path: cmd.Dir, Err: dirErr}
	}
	return execError(pathErr.Path, pathErr.Err)
}

// awaitExit waits for the child to end, and leaves it for cmd.Wait to collect.
func awaitExit(pid int) {
	var info unix.Siginfo
	for {
		err := unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOWAIT, nil)
		if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
