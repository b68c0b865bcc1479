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
func Supervise(cmd *exec.Cmd, p plan.Plan) (status syscall.WaitStatus, err error) {
	nothingToSupervise := !p.Contained() && p.Timeout <= 0 && !p.EndSurvivors
	if !nothingToSupervise {
		return supervise(cmd, p, hasKeeper && p.Contained())
	}
	if _, err := prepare(context.Background(), cmd, p, nil); err != nil {
		return status, err
	}
	return status, replace(cmd)
}

func supervise(cmd *exec.Cmd, p plan.Plan, withKeeper bool) (status syscall.WaitStatus, err error) {
	h := &hold{forKeeper: withKeeper}
	h.begin()
	defer h.release()
	r, err := prepare(context.Background(), cmd, p, h)
	if err != nil {
		return status, err
	}
	h.share()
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
	o := linux.Options{OnRefusal: r.watch, Timeout: r.plan.Timeout, Grace: r.grace()}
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
		return status, timeoutError(r.plan.Timeout)
	}
	return status, nil
}
