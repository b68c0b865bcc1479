package launch

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"reflect"
	"sync"
	"time"
)

const (
	// lastCall is how long a stream that has been cut off may still take.
	lastCall = time.Second
	// maxPipeSize is the most that Linux lets an ordinary user's pipe hold.
	maxPipeSize = 1 << 20
)

// streams copy a command's input and output where those are not files.
//
// os/exec would do that itself. But its Wait then lasts until every process has
// closed the pipes, and cannot be told to give up once the command has started.
type streams struct {
	restore   func()     // puts the caller's own streams back in the command
	childEnds []*os.File // the pipes' ends that the command inherits

	input   *pipeCopy // nil if there is none
	outputs []*pipeCopy
	cut     chan struct{} // closed by cutOff
	cutOnce sync.Once
}

// A pipeCopy is this process's end of one pipe.
type pipeCopy struct {
	pipe   *os.File
	copy   func() error
	result chan error
}

// takeStreams gives cmd a pipe in place of each stream that is not a file.
// After cmd.Start, call start if that succeeded and discard if not.
func takeStreams(cmd *exec.Cmd) (*streams, error) {
	stdin, stdout, stderr := cmd.Stdin, cmd.Stdout, cmd.Stderr
	s := &streams{cut: make(chan struct{})}
	s.restore = func() { cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr }
	var stdinErr, stdoutErr, stderrErr error
	cmd.Stdin, stdinErr = s.pipeFrom(stdin)
	cmd.Stdout, stdoutErr = s.pipeTo(stdout)
	// One writer for both gets one pipe, so that it is never called twice at once.
	if stdout != nil && reflect.ValueOf(stdout).Comparable() && stdout == stderr {
		cmd.Stderr = cmd.Stdout
	} else {
		cmd.Stderr, stderrErr = s.pipeTo(stderr)
	}
	if err := cmp.Or(stdinErr, stdoutErr, stderrErr); err != nil {
		s.discard()
		return nil, err
	}
	return s, nil
}

func needsPipe(stream any) bool {
	_, isFile := stream.(*os.File)
	return stream != nil && !isFile
}

func (s *streams) pipeFrom(source io.Reader) (io.Reader, error) {
	if !needsPipe(source) {
		return source, nil
	}
	childEnd, pipe, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.childEnds = append(s.childEnds, childEnd)
	s.input = &pipeCopy{pipe: pipe, copy: func() error {
		_, err := io.Copy(pipe, source)
		if isBrokenPipe(err) || errors.Is(err, os.ErrClosed) && isClosed(s.cut) {
			return nil // a command need not read all of its input
		}
		return err
	}}
	return childEnd, nil
}

func (s *streams) pipeTo(sink io.Writer) (io.Writer, error) {
	if !needsPipe(sink) {
		return sink, nil
	}
	pipe, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.childEnds = append(s.childEnds, childEnd)
	s.outputs = append(s.outputs, &pipeCopy{pipe: pipe, copy: func() error {
		_, err := io.Copy(sink, pipe)
		wasCutOff := isClosed(s.cut) && (errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, os.ErrClosed))
		if wasCutOff {
			return copyRest(sink, pipe)
		}
		return err
	}})
	return childEnd, nil
}

// copyRest copies what the pipe holds now. One read takes all of that, so a
// process that goes on writing cannot keep it going.
func copyRest(sink io.Writer, pipe *os.File) error {
	_ = pipe.SetReadDeadline(time.Now().Add(lastCall))
	rest := make([]byte, maxPipeSize)
	n, _ := pipe.Read(rest)
	if n == 0 {
		return nil
	}
	_, err := sink.Write(rest[:n])
	return err
}

func (s *streams) copies() []*pipeCopy {
	if s.input == nil {
		return s.outputs
	}
	return append([]*pipeCopy{s.input}, s.outputs...)
}

func (s *streams) leaveCommand() {
	s.restore()
	for _, end := range s.childEnds {
		_ = end.Close()
	}
}

func (s *streams) discard() {
	s.leaveCommand()
	for _, c := range s.copies() {
		_ = c.pipe.Close()
	}
}

func (s *streams) start() {
	s.leaveCommand()
	for _, c := range s.copies() {
		c.result = make(chan error, 1)
		go func() {
			err := c.copy()
			_ = c.pipe.Close()
			c.result <- err
		}()
	}
}

// cutOff stops the copying, whoever still holds the pipes. What has been written
// to them is delivered first.
func (s *streams) cutOff() {
	s.cutOnce.Do(func() {
		close(s.cut)
		if s.input != nil {
			_ = s.input.pipe.Close()
		}
		for _, c := range s.outputs {
			if err := c.pipe.SetReadDeadline(time.Now()); err != nil {
				time.AfterFunc(lastCall, func() { _ = c.pipe.Close() }) // Windows has no deadlines
			}
		}
	})
}

// wait returns the first error of the copying, once that has ended. A delay that
// is not zero has the meaning of [exec.Cmd.WaitDelay].
func (s *streams) wait(delay time.Duration) (err error) {
	if delay != 0 && len(s.copies()) > 0 {
		timer := time.AfterFunc(delay, s.cutOff)
		defer func() {
			if inTime := timer.Stop(); !inTime {
				err = cmp.Or(err, exec.ErrWaitDelay)
			}
		}()
	}
	for _, c := range s.outputs {
		err = cmp.Or(err, <-c.result)
	}
	return cmp.Or(err, s.waitForInput())
}

// waitForInput gives up soon after the cut, since nothing can interrupt a read
// from the caller's own reader.
func (s *streams) waitForInput() error {
	if s.input == nil {
		return nil
	}
	select {
	case err := <-s.input.result:
		return err
	case <-s.cut:
	}
	select {
	case err := <-s.input.result:
		return err
	case <-time.After(lastCall):
		return nil
	}
}
