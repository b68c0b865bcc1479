package ralphint

import (
	"os/exec"
	"syscall"

	"github.com/contain/contain/ralphint/internal/platform"
)

// Supervise is [Start] and [Process.Wait] for a program that only wraps cmd, as
// `contain run` does. Of cmd it uses Path, Args and Env: the command gets this
// process's descriptors, directory and signals. Call it once, and pass the
// status to [Exit]. main must begin with [MaybeRunHelper].
//
// Without a ContainmentRoot, this process becomes the command, so Supervise
// returns only on failure and the declarations are not checked again.
func Supervise(cmd *exec.Cmd, o Options) (status syscall.WaitStatus, err error) {
	l, err := prepare(cmd, o)
	if err != nil {
		return status, err
	}
	if !l.contained() {
		return status, platform.Replace(cmd)
	}
	if status, l.ended, err = platform.Supervise(l.policy, cmd, l.watch); err != nil {
		return status, l.abort(err)
	}
	return status, l.finish()
}

// Exit ends this process as the command ended: with its code, or by its signal.
func Exit(status syscall.WaitStatus) { platform.Exit(status) }

// MaybeRunHelper must be the first call in a main that uses [Supervise], given
// os.Args. If it reports handled, print err and exit with core.ExitCode(err).
func MaybeRunHelper(argv []string) (handled bool, err error) { return platform.MaybeRunHelper(argv) }
