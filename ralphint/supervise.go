package ralphint

import (
	"os/exec"
	"syscall"

	"github.com/contain/contain/internal/launch"
)

// Supervise is [Start] and [Process.Wait] for a program that only wraps cmd, as
// `contain run` does. Of cmd it uses Path, Args and Env: the command gets this
// process's descriptors, directory and signals. Call it once, and pass the
// status to [Exit].
//
// A signal that comes while the run is being prepared waits for the command. Once
// Supervise has returned, signals have their usual effect again. After a timeout
// the error matches context.DeadlineExceeded.
//
// Without a ContainmentRoot, a Timeout or EndSurvivors, this process becomes the
// command, so Supervise returns only on failure and the declarations are not
// checked again.
func Supervise(cmd *exec.Cmd, o Options) (status syscall.WaitStatus, err error) {
	p, err := launch.Plan(cmd, o)
	if err != nil {
		return status, err
	}
	status, err = launch.Supervise(cmd, p)
	return status, launch.Failed(p.Options, err)
}

// Exit ends this process as the command ended: with its code, or by its signal.
func Exit(status syscall.WaitStatus) { launch.Exit(status) }

// A run with namespaces, or under [Supervise], starts this program again.
func init() { launch.RunHelperOrReturn() }

// MaybeRunHelper need not be called, since this package's init has done its work before main begins.
func MaybeRunHelper(argv []string) (handled bool, err error) { return launch.MaybeRunHelper(argv) }
