package seccomp

import (
	"encoding/binary"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	// maxCalls bounds the calls in progress. A stalled one holds a thread, and Go
	// ends a process that has 10,000 of them.
	maxCalls = 1024
)

// A Server receives the calls of one listener, and sends their replies. Its zero
// value is ready to use, once.
type Server struct {
	// These are set by Serve, before it receives.
	listener Listener
	handle   func(*Call) Reply
	room     chan struct{} // holds a token for each call in progress
	ended    chan struct{} // closed when there is no receiver any more
	calls    sync.WaitGroup

	mu        sync.Mutex
	stopped   bool
	serving   bool
	stopEvent int // an eventfd that wakes the receiver; open while serving
}

// Serve replies to each call with what handle returns, until no process is left
// under the filter or Stop is called. It may run handle for several calls at
// once. When it returns, none is running and the listener is no longer in use.
func (s *Server) Serve(listener Listener, handle func(*Call) Reply) {
	s.mu.Lock()
	if s.stopped {
		s.mu.Unlock()
		return
	}
	s.listener, s.handle = listener, handle
	s.room, s.ended = make(chan struct{}, maxCalls), make(chan struct{})
	// On failure this is -1, which poll ignores. The receiver then notices Stop at the next call.
	s.stopEvent, _ = unix.Eventfd(0, unix.EFD_CLOEXEC)
	s.serving = true
	s.mu.Unlock()

	listener.wakeOnSameCPU()
	s.receiveFromOne(noThread)
	<-s.ended
	s.calls.Wait()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.serving = false
	_ = unix.Close(s.stopEvent)
}

// next waits for a call, which must then be answered. It returns nil when there will be none.
func (s *Server) next() *Call {
	s.room <- struct{}{}
	for {
		fds := []unix.PollFd{
			{Fd: int32(s.listener), Events: unix.POLLIN},
			{Fd: int32(s.stopEvent), Events: unix.POLLIN},
		}
		if _, err := unix.Poll(fds, -1); err != nil {
			continue // a signal handler ran
		}
		// POLLERR alone means that a signal came while the kernel waited for a lock.
		hasCall := fds[0].Revents&unix.POLLIN != 0
		noCallersLeft := !hasCall && fds[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0
		call, stopped := s.take(hasCall)
		if call != nil || stopped || noCallersLeft {
			return call
		}
	}
}

// take receives a call if there is one, unless the server has stopped.
func (s *Server) take(hasCall bool) (call *Call, stopped bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped || !hasCall {
		return nil, s.stopped
	}
	call, err := s.listener.receive()
	if err != nil {
		return nil, false
	}
	s.calls.Add(1)
	return call, false
}

func (s *Server) answer(call *Call) {
	call.send(s.handle(call))
	<-s.room
	s.calls.Done()
}

// Stop makes the server receive no more calls. It does not wait, and may come before Serve.
func (s *Server) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	if s.serving {
		_, _ = unix.Write(s.stopEvent, binary.NativeEndian.AppendUint64(nil, 1))
	}
}
