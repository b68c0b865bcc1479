package launch

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/linux"
)

// hasKeeper says whether [linux.Supervise] works here.
const hasKeeper = runtime.GOOS == "linux" && (runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64")

// Supervise runs cmd in this process's stead, as ralphint.Supervise documents.
func Supervise(cmd *exec.Cmd, s plan.Settings, hooks Hooks) (status syscall.WaitStatus, err error) {
	endsSurvivors := s.EndSurvivors != nil && *s.EndSurvivors
	nothingToSupervise := s.Root == "" && s.Timeout <= 0 && !endsSurvivors
	if !nothingToSupervise {
		return supervise(cmd, s, hooks, hasKeeper && s.Root != "")
	}
	if _, err := prepare(context.Background(), cmd, s, hooks); err != nil {
		return status, err
	}
	return status, replace(cmd)
}

func supervise(cmd *exec.Cmd, s plan.Settings, hooks Hooks, withKeeper bool) (status syscall.WaitStatus, err error) {
	hooks.hold = &hold{forKeeper: withKeeper}
	hooks.hold.begin()
	defer hooks.hold.release()
	r, err := prepare(context.Background(), cmd, s, hooks)
	if err != nil {
		return status, err
	}
	hooks.hold.share()
	if withKeeper {
		status, err = r.superviseWithKeeper()
	} else {
		status, err = r.relay()
	}
	commandRan := err == nil || errors.Is(err, context.DeadlineExceeded)
	if !commandRan {
		r.abort()
		return status, err
	}
	if checkErr := r.finish(); checkErr != nil {
		return status, errors.Join(err, checkErr)
	}
	return status, err
}

func (r *run) superviseWithKeeper() (syscall.WaitStatus, error) {
	r.ended = nothingToDeliver
	o := linux.Options{OnRefusal: r.watch, Timeout: r.settings.Timeout, Grace: r.grace()}
	if r.endsSurvivors() {
		o.OnSurvivors = r.reportSurvivors
	}
	status, err := linux.Supervise(r.policy, r.cmd, o)
	if !errors.Is(err, linux.ErrNotEnded) {
		return status, err
	}
	// This is a warning: the command's own result stands.
	r.notify(strings.ReplaceAll(err.Error(), "\n", "; "))
	if errors.Is(err, context.DeadlineExceeded) {
		return status, timeoutError(r.settings.Timeout)
	}
	return status, nil
}
