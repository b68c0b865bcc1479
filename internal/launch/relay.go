package launch

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux"
)

// superviseInside runs cmd inside p in this process's stead, until it exits. ended is as for startInside.
func superviseInside(p core.Policy, cmd *exec.Cmd, watch func(core.Refusal)) (status syscall.WaitStatus, ended func() error, err error) {
	if runtime.GOOS == "linux" {
		status, err = linux.Supervise(p, cmd, linux.Options{OnRefusal: watch})
		if !errors.Is(err, errors.ErrUnsupported) || errors.Is(err, core.ErrContainmentUnavailable) {
			return status, func() error { return nil }, err
		}
	}
	return relay(p, cmd, watch)
}

// relay is the portable supervisor: it waits, and passes signals on.
func relay(p core.Policy, cmd *exec.Cmd, watch func(core.Refusal)) (status syscall.WaitStatus, ended func() error, err error) {
	forward, stop := catchSignals()
	defer stop()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if ended, err = startInside(p, cmd, watch); err != nil {
		return status, nil, err
	}
	go forward(cmd.Process)
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return status, nil, err
	}
	return cmd.ProcessState.Sys().(syscall.WaitStatus), ended, nil
}
