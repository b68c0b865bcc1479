package layer

// A file that is open for writing cannot be on a read-only mount. So the command
// gets a pipe in its place, and this process copies from the pipe to the file.

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// An output is an inherited file, and the pipe that stands for it.
type output struct {
	openFile
	file     *os.File // the inherited descriptor, under another number
	readEnd  int
	writeEnd int // closed once the command's descriptors are in place

	copying sync.Mutex
	buffer  []byte
	err     error
}

func newOutput(f openFile) (*output, error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, err
	}
	kept, err := unix.FcntlInt(uintptr(f.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return &output{openFile: f, file: os.NewFile(uintptr(kept), f.path), readEnd: ends[0], writeEnd: ends[1]}, nil
}

// copy goes on until every process has closed the pipe. If the file takes no more,
// it closes the pipe, so that the command's writes fail too.
func (o *output) copy() {
	for more := true; more; {
		pipe := []unix.PollFd{{Fd: int32(o.readEnd), Events: unix.POLLIN}}
		_, _ = unix.Poll(pipe, -1)
		more = o.flush() == nil && pipe[0].Revents != unix.POLLHUP
	}
	o.copying.Lock()
	defer o.copying.Unlock()
	_, _ = unix.Close(o.readEnd), o.file.Close()
	o.readEnd = noDescriptor
}

// flush copies what the pipe holds now, and returns the first error that there has been.
func (o *output) flush() error {
	o.copying.Lock()
	defer o.copying.Unlock()
	size, _ := unix.IoctlGetUint32(o.readEnd, unix.TIOCINQ)
	if size == 0 || o.err != nil {
		return o.err
	}
	if len(o.buffer) < int(size) {
		o.buffer = make([]byte, size)
	}
	n, err := unix.Read(o.readEnd, o.buffer[:size])
	if err == nil {
		_, err = o.file.Write(o.buffer[:n])
	}
	if err != nil {
		o.err = fmt.Errorf("a part of the command's output is missing from %s: %w", quote(o.path), cmp.Or(errors.Unwrap(err), err))
	}
	return o.err
}
