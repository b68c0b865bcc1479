package keeper

import (
	"syscall"
	"unsafe"

	"github.com/contain/contain/linux/internal/confine"
	"golang.org/x/sys/unix"
)

// The wrapper speaks to the keeper with the two highest real-time signals. The
// keeper takes lower numbers first, so it reports every other signal before it
// acts on one of these.
const (
	sigServe syscall.Signal = 63 // become the survivors' server
	sigSync  syscall.Signal = 64 // answer with a report; the kernel sends it too, if the wrapper dies
)

// A report goes from the keeper to the wrapper, over a pipe. It holds no pointer.
type report struct {
	kind      reportKind
	pid       int32
	pidfd     int32
	listener  int32
	signal    int32
	status    syscall.WaitStatus
	survivors bool
	failure   confine.Failure
}

// A reportKind says what has happened, and which fields of a report count.
type reportKind int32

const (
	failed    reportKind = iota // the command did not start: failure
	started                     // it has exec'd, or a signal killed it first: pid, pidfd, listener
	signalled                   // the keeper got a signal: signal, and the sender's pid
	stopped                     // the command has stopped: status
	continued                   // it runs again
	ended                       // it has ended: status, survivors
	detached                    // the keeper no longer shares the wrapper's descriptors
)

// bytesOf returns the memory of a message, which must hold no pointer.
func bytesOf[T any](message *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(message)), unsafe.Sizeof(*message))
}

// receive reads one message from a pipe that does not block, or is readable.
func receive[T any](pipe int) (message T, ok bool) {
	n, _ := unix.Read(pipe, bytesOf(&message))
	return message, n == len(bytesOf(&message))
}
