package layer

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// RunBuilder is the builder's main function. It returns only if this process was
// not started as one.
func RunBuilder() error {
	if _, err := unix.Getsockname(builderSocket); err != nil {
		return fmt.Errorf("descriptor %d is no socket", builderSocket)
	}
	runtime.LockOSThread()
	socket := os.NewFile(builderSocket, "socket")
	defer socket.Close() // this also keeps the collector from closing it
	built, err := buildRequested(socket)
	if err != nil {
		_ = unix.Sendmsg(builderSocket, append([]byte{replyFailed}, err.Error()...), nil, nil, unix.MSG_NOSIGNAL)
		syscall.Exit(1)
	}
	reply := []byte{replyBuilt}
	if built.noTemp != nil {
		reply = append(reply, built.noTemp.Error()...)
	}
	rights := unix.UnixRights(built.userNamespace, built.mountNamespace, built.root, built.dir)
	_ = unix.Sendmsg(builderSocket, reply, rights, nil, unix.MSG_NOSIGNAL)
	syscall.Exit(0) // os.Exit would run the hooks of a program built for coverage or races
	return nil
}

func buildRequested(socket io.Reader) (result, error) {
	encoded, err := io.ReadAll(socket)
	planned, ok := decode(string(encoded))
	if err != nil || !ok {
		return result{}, errors.New("the helper does not understand the plan; use a helper of this release")
	}
	built, err := planned.build()
	if err != nil {
		return result{}, err
	}
	built.userNamespace, err = unix.Open("/proc/self/ns/user", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return built, os.NewSyscallError("open", err)
}
