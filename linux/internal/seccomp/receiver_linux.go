package seccomp

// Until a call has been received, a signal handler in the caller can make it fail
// with EINTR. Many programs do not expect that of chmod. Nothing can close this
// window, so the aim here is to receive each call as early as possible.
//
// At any time exactly one goroutine is the receiver. It works in one of two ways,
// and before it returns it either starts its successor or closes Server.ended.

import (
	"time"

	"github.com/contain/contain/linux/internal/thread"
	"golang.org/x/sys/unix"
)

const (
	// slowCall is how long one call may keep the others from being received.
	slowCall = time.Millisecond

	// After this many calls in a row from one thread, it is taken to be alone.
	callsWhenAlone = 200

	noThread = 0 // no thread has this id
)

// receiveFromOne serves a command in which a single thread is calling. That thread
// makes no call while it waits, so the receiver can answer each one itself, which
// takes half as long as waking another thread to do it.
func (s *Server) receiveFromOne(tid int) {
	var takeOver *time.Timer
	for {
		call := s.next()
		if call == nil {
			close(s.ended)
			return
		}
		anotherThreadCalls := tid != noThread && call.TID != tid
		if anotherThreadCalls {
			thread.Go(s.receiveFromMany)
			s.answer(call)
			return
		}
		tid = call.TID

		// The answer may stall, say on a file server. A new receiver then takes over.
		if takeOver == nil {
			takeOver = time.AfterFunc(slowCall, func() { s.receiveFromOne(call.TID) })
		} else {
			takeOver.Reset(slowCall)
		}
		s.answer(call)
		stillTheReceiver := takeOver.Stop()
		if !stillTheReceiver {
			return
		}
	}
}

// receiveFromMany does nothing but receive, so no call waits for another's answer.
// It runs on a thread that ends with it.
func (s *Server) receiveFromMany() {
	askForPromptWakeUps()
	tid, callsInARow := noThread, 0
	for callsInARow < callsWhenAlone {
		call := s.next()
		if call == nil {
			close(s.ended)
			return
		}
		if call.TID != tid {
			tid, callsInARow = call.TID, 0
		}
		callsInARow++
		go s.answer(call)
	}
	go s.receiveFromOne(tid)
}

// askForPromptWakeUps gives the calling thread the shortest time slice. From Linux
// 6.12 such a thread runs sooner on a busy machine, though no more in total. It
// takes no privilege, and older kernels ignore it.
func askForPromptWakeUps() {
	const shortestSlice = 100 * time.Microsecond
	attr, err := unix.SchedGetAttr(0, 0)
	if err != nil || attr.Policy != unix.SCHED_NORMAL {
		return
	}
	attr.Runtime = uint64(shortestSlice.Nanoseconds())
	_ = unix.SchedSetAttr(0, attr, 0)
}
