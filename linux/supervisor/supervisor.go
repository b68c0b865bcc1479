// Package supervisor runs a command beneath a program that stands in for it.
//
//	front -> supervisor -> command
//
// The front is the calling program. It stops and ends as the command does, and is
// free to do other work meanwhile. The supervisor is the same binary, started again.
// It never stops, and does what has to go on whatever happens to the front:
//
//   - It enters the boundary on one thread, and starts the command from there.
//   - It shares the process group of the other two, so a signal that it gets too
//     went to the whole group, and must not be passed on.
//   - It keeps the deadline. On Linux it also adopts the command's orphans, and
//     stays until the last has ended.
//
// Read front.go, serve.go and relay.go, in that order.
//
// The package is the same on Linux and macOS but for its sys files. It is exported
// only so that contain's other modules can use it, and is no part of the API.
//
// # How the command differs from a bare one
//
//   - It is the front's grandchild, and signals to its parent are dropped. If it starts a
//     process group, it leaves the shell's job: at a terminal, use timeout --foreground.
//   - SIGHUP, SIGINT and SIGTERM are never lost during a launch, but a signal to the group
//     in the instant of the start may arrive twice. Two close together may merge.
//   - A signal to the front and the supervisor together, as by "pkill -P $pid; kill $pid",
//     can pass for one to the group, and then does not reach the command.
//   - A fault signal, such as SIGSEGV, crashes the front and is not passed on.
//   - SIGHUP, SIGINT and the terminal's stops stay ignored if they were. Go's runtime
//     resets most others, and unblocks some.
//   - While it is stopped, its other processes work on and the deadline comes nearer.
//   - It leaves its core, but the wait status lacks the flag.
//   - A closed stdin, stdout or stderr is opened on /dev/null. The front keeps stderr open,
//     and the other two if they are a terminal or a file. Inherited fcntl locks are lost.
//   - Of a repeated variable, one value stays. GODEBUG and a low ulimit -v affect the front
//     too.
//   - A script without #! exits with 126.
//   - If the supervisor is killed, so is the command. Its other processes run on, confined
//     but without the guard.
package supervisor

import (
	"sync/atomic"
	"syscall"
	"time"

	"github.com/contain/contain/linux/tree"
)

// The supervisor's command line does not have the word "contain" in it. If pkill
// signalled both the front and the supervisor, that would pass for the whole group.
const (
	processName = "supervisor"
	flag        = "--supervise-for-parent"
)

// hooked records that this program would act as a supervisor if it were started again.
var hooked atomic.Bool

// Requested reports whether argv is that of a supervisor, which must call [Main].
// A program has to ask before it can be its own supervisor.
func Requested(argv []string) bool {
	hooked.Store(true)
	return len(argv) > 1 && argv[1] == flag
}

// A Job is a command to run. It gets the front's directory and descriptors.
type Job struct {
	Path      string
	Args, Env []string

	// Boundary is given to [Boundary.Enter]. If it is empty the command runs as it is.
	Boundary []string

	Timeout      time.Duration // if positive, when every process of the run is ended
	EndSurvivors bool          // end what the command leaves running
	Spare        []string      // but not the programs of these names
	Grace        time.Duration // from SIGTERM to SIGKILL, for both

	// OnStart, if set, is called once the command runs, with the boundary's answer.
	OnStart func(answer []string)
	// OnReport is given each of the boundary's reports. The reporter waits for it.
	OnReport func(report []string)
}

// A Result is how a run ended.
type Result struct {
	Status    syscall.WaitStatus
	TimedOut  bool
	Survivors []tree.Member // those that were ended after the command had exited
	EndErr    error         // why the processes that were to be ended could not all be
}

// A Boundary is the supervisor's side of [Job.Boundary].
type Boundary interface {
	// Enter binds the calling thread for good. The command starts only if ok is
	// true. Otherwise the answer becomes a [RefusedError]. Call report for one
	// thing at a time.
	Enter(description []string, report func([]string)) (answer []string, ok bool)

	// Finish is called once the command has ended, before the front hears of it. If
	// other processes outlive it, Finish is called again after the last.
	Finish() error
}

// A RefusedError is the answer of a boundary that could not be entered.
type RefusedError []string

func (RefusedError) Error() string { return "the boundary was refused" }

// An ExecError is why the command could not be executed.
type ExecError struct{ syscall.Errno }
