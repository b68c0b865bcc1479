//go:build unix

package darwin

import (
	"errors"
	"os"
	"syscall"
)

// start avoids package net, which would link every importer on Linux against libc.
func (l *listener) start() error {
	// macOS cannot make a socket close-on-exec in one step.
	syscall.ForkLock.RLock()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return err
	}
	err = errors.Join(syscall.SetNonblock(fd, true), syscall.Bind(fd, &syscall.SockaddrUnix{Name: l.path}))
	if err == nil {
		err = syscall.Listen(fd, 1)
	}
	l.socket = os.NewFile(uintptr(fd), l.path)
	if err != nil {
		l.close()
		return err
	}
	raw, err := l.socket.SyscallConn()
	if err != nil {
		l.close()
		return err
	}
	// Read calls accept each time the socket is ready, and ends when it is closed.
	go func() { _ = raw.Read(l.accept) }()
	return nil
}

func (l *listener) accept(fd uintptr) (done bool) {
	connection, _, err := syscall.Accept(int(fd))
	if err != nil {
		return false
	}
	l.reached.Store(true)
	syscall.Close(connection)
	return true
}
