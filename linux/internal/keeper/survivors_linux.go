package keeper

import (
	"fmt"
	"time"

	"github.com/contain/contain/linux/internal/confine"
	"github.com/contain/contain/linux/internal/tree"
	"golang.org/x/sys/unix"
)

// timeOut ends every process of the run. The keeper then reports the command's
// end as usual.
func (s *session) timeOut() {
	s.deadline, s.stopAt, s.timedOut = time.Time{}, time.Time{}, true
	_, s.endErr = s.endAll(s.job.Grace)
	s.signalCommand(unix.SIGKILL) // in case /proc did not show it
}

// endAll ends all that descends from the keeper, which has not been reaped.
func (s *session) endAll(grace time.Duration) ([]tree.Member, error) {
	s.startGuard() // a process may need it to clean up
	keeper, err := tree.Identify(s.keeperPID)
	if err != nil {
		return nil, fmt.Errorf("cannot look for the command's processes: %w", err)
	}
	return tree.Beneath(keeper).End(grace)
}

// commandEnded sees to the processes that the command has left, and to the keeper.
func (s *session) commandEnded(r report) Result {
	s.settleAt, s.stopAt, s.deadline = time.Time{}, time.Time{}, time.Time{}
	result := Result{Status: r.status, TimedOut: s.timedOut}
	held.undelivered, held.delivered = s.undelivered(), s.awaitingCopy()
	if r.status.Signaled() {
		// The program is about to die by this one anyway, once it has had its say.
		held.delivered |= setOf(r.status.Signal())
	}
	s.commandPID = 0 // signals wait in their pipe again

	survivors := r.survivors
	mustEnd := s.timedOut || s.job.EndSurvivors
	if survivors && mustEnd && s.endErr == nil {
		result.Survivors, s.endErr = s.endSurvivors()
		survivors = s.endErr != nil
	}
	if s.serving {
		s.job.Guard.Stop()
	}
	if survivors {
		s.handOver()
	} else {
		s.reapKeeper()
	}
	result.EndErr = s.endErr
	return result
}

// endSurvivors ends the keeper's descendants. The keeper exits when it has no
// child left, which proves that none was missed.
func (s *session) endSurvivors() (all []tree.Member, err error) {
	const attempts, keeperPatience = 100, 100 * time.Millisecond
	grace := s.job.Grace
	if s.timedOut {
		grace = 0 // it has passed
	}
	for range attempts {
		members, err := s.endAll(grace)
		all = append(all, members...)
		if err != nil || readable(s.keeperFD, keeperPatience) {
			return all, err
		}
	}
	return all, fmt.Errorf("process %d still has children that /proc does not show", s.keeperPID)
}

// handOver turns the keeper into the survivors' server, and waits until it has
// let go of the wrapper's output. The two still share their descriptors, so this
// is where the server's are laid out.
func (s *session) handOver() {
	s.serving = true // the next call is the server's to take
	releaseDescriptors()
	stdin, err := unix.FcntlInt(uintptr(unix.Stdin), unix.F_DUPFD_CLOEXEC, 0)
	if s.listener == confine.NoListener {
		replaceWithNull(unix.Stdin)
	} else {
		_ = unix.Dup3(int(s.listener), unix.Stdin, 0)
	}
	setDescriptorFlags(s.job.ServerFDs, 0)

	_ = unix.Kill(s.keeperPID, sigServe)
	for {
		r, ok := s.nextReport()
		if !ok || r.kind == detached {
			break
		}
	}

	setDescriptorFlags(s.job.ServerFDs, unix.FD_CLOEXEC)
	if err != nil {
		replaceWithNull(unix.Stdin)
		return
	}
	_ = unix.Dup3(stdin, unix.Stdin, 0)
	_ = unix.Close(stdin)
}

func setDescriptorFlags(fds []int, flags int) {
	for _, fd := range fds {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFD, flags)
	}
}
