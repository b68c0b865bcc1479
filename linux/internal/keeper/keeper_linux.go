// Package keeper runs a command beneath a wrapper process that must not show.
//
//	wrapper -> keeper -> command
//
// The wrapper is the calling program. It runs the guard, relays signals, and
// stops and ends as the command does. The keeper is a fork of it that runs no Go
// runtime, so it costs little. It does two things that the wrapper cannot:
//
//   - It shares the command's process group, so a signal that it also receives
//     went to the whole group, and the wrapper must not relay it.
//   - It adopts the command's orphans, so every process of the run descends from
//     it. If any outlive the command, it execs a server for them: Yama lets only
//     an ancestor inspect a process, and the wrapper has to exit.
//
// Read the files in this order:
//
//	report_linux.go        what the two say to each other
//	fork_linux.go          the rules after a fork, and the keeper's start; state_linux.go is its memory
//	fork_command_linux.go  the command, from its fork to its exec
//	fork_loop_linux.go     the keeper's loop
//	session_linux.go       the wrapper's loop; survivors_linux.go is what follows the command's end
//	hold_linux.go          how signals are caught; relay_linux.go decides which to pass on
//	handlers_linux.go      a signal that Go has begun to handle; stranded_linux.go is one that no thread has
//	stop_linux.go          a stopped command
//
// The boundary rests on one thing here: in forkCommand, the command is exec'd
// only after [confine.Restriction.Enter] has succeeded in the same process.
package keeper

import (
	"syscall"
	"time"

	"github.com/contain/contain/linux/internal/confine"
	"github.com/contain/contain/linux/internal/seccomp"
	"github.com/contain/contain/linux/internal/tree"
	"golang.org/x/sys/unix"
)

// A Job is a command and the boundary around it.
type Job struct {
	Restriction *confine.Restriction
	Path        string
	Args, Env   []string
	Guard       Guard

	// Started, if set, is called once the command runs, with the pid of the
	// keeper, which stays valid during the call.
	Started func(keeperPID int)
	// ShareInterrupts lets os/signal see SIGHUP, SIGINT and SIGTERM too.
	ShareInterrupts bool

	// Timeout, if positive, is when every process of the run is ended.
	Timeout time.Duration
	// EndSurvivors ends what the command leaves running, instead of serving it.
	EndSurvivors bool
	// Grace is the time from SIGTERM to SIGKILL in both cases.
	Grace time.Duration

	// ServerArgs is the command line with which this binary serves survivors. The
	// server inherits ServerFDs, and as its standard input the listener or /dev/null.
	ServerArgs []string
	ServerFDs  []int
	// WakerArgs begins the command line with which this binary calls [RunWaker].
	WakerArgs []string
}

// A Guard answers trapped calls.
type Guard interface {
	// Serve answers them until it is stopped, or no process is left to make one.
	Serve(seccomp.Listener)
	// Stop returns once every call that Serve has taken has an answer. It does not
	// wait long for one that has stalled.
	Stop()
}

// A Result is how a run ended.
type Result struct {
	Status   syscall.WaitStatus
	TimedOut bool
	// Survivors are the processes that were ended after the command had exited.
	Survivors []tree.Member
	// EndErr is why the processes that were to be ended could not all be.
	EndErr error
}

// Run runs the job. It gives up this process's pipes, so call it once. It holds
// signals, and leaves them held so that the caller's clean-up can finish; see
// [ReleaseSignals]. A launch that fails gives a [confine.Failure].
func Run(job Job) (Result, error) {
	if err := catchSignals(); err != nil {
		return Result{}, err
	}
	// With no command to stand for, the wrapper stops when a terminal tells it to.
	defer restoreActions(terminalStops)
	if job.ShareInterrupts {
		shareInterrupts()
	}
	state, err := newForkState(job)
	if err != nil {
		return Result{}, confine.Failure{Step: confine.Exec, Errno: unix.EINVAL}
	}
	var reports [2]int
	if err := unix.Pipe2(reports[:], unix.O_CLOEXEC); err != nil {
		return Result{}, err
	}
	terminal := saveTerminal()

	state.reportPipe = uintptr(reports[1])
	state.ignored, state.missed = held.ignored, takeHeld()
	keeperPID, errno := state.forkKeeper()
	// Until a command is known to have had them, they are still this process's to act on.
	held.undelivered = state.missed
	if errno != 0 {
		return Result{}, confine.Failure{Step: confine.Fork, Errno: errno}
	}
	held.launched = true
	s := &session{
		job:      job,
		relay:    relay{keeperPID: int(keeperPID)},
		keeperFD: int(state.keeperFD),
		reports:  reports[0],
		listener: confine.NoListener,
		stranded: noDescriptor,
	}
	result, err := s.run()
	terminal.restore(result.TimedOut || result.Status.Signaled())
	return result, err
}
