package darwin

import (
	"fmt"
	"os"
	"sync/atomic"
)

// A listener is a Unix socket that notes a connection, and hangs up.
type listener struct {
	path    string
	socket  *os.File
	reached atomic.Bool
}

func listen(path string) (*listener, error) {
	l := &listener{path: path}
	if err := l.start(); err != nil {
		return nil, fmt.Errorf("cannot make the socket %q to test Seatbelt on: %w; point TMPDIR at a directory with a shorter path", path, err)
	}
	return l, nil
}

func (l *listener) close() { l.socket.Close() }
