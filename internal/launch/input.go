package launch

import (
	"io"
	"os"
	"os/exec"
)

// An input feeds a command from a reader that is no file. os/exec would do that too,
// but its Wait cannot return while the reader blocks. A nil input does nothing.
type input struct {
	cmd    *exec.Cmd
	source io.Reader
	pipe   io.WriteCloser
	failed chan error
}

func takeInput(cmd *exec.Cmd) (in *input, err error) {
	if _, isFile := cmd.Stdin.(*os.File); isFile || cmd.Stdin == nil {
		return nil, nil
	}
	in = &input{cmd: cmd, source: cmd.Stdin, failed: make(chan error, 1)}
	cmd.Stdin = nil
	in.pipe, err = cmd.StdinPipe()
	return in, err
}

// begin gives the command its own field back, and feeds it if it has started.
func (in *input) begin(hasStarted bool) {
	if in == nil {
		return
	}
	childEnd := in.cmd.Stdin.(*os.File)
	if in.cmd.Stdin = in.source; !hasStarted {
		_, _ = childEnd.Close(), in.pipe.Close()
		return
	}
	go func() {
		defer in.pipe.Close()
		_, _ = io.Copy(in.pipe, in) // a command need not read all of its input
	}()
}

func (in *input) Read(p []byte) (int, error) {
	n, err := in.source.Read(p)
	if err != nil && err != io.EOF {
		in.failed <- err
	}
	return n, err
}

// failure returns the reader's error, if it has had one.
func (in *input) failure() error {
	if in == nil || len(in.failed) == 0 {
		return nil
	}
	return <-in.failed
}
