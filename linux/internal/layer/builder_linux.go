package layer

// An ordinary user can mount only in a user namespace of their own, and a process
// with threads cannot move to one. So the program is started again, as the
// builder, in a new one. It reads a plan from a socket, builds it, sends the
// layer's handles back, and exits.

import (
	"errors"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// builderSocket is the socket's number in the builder.
const builderSocket = 3

// builderCapabilities count only inside the new namespace. All but the first are
// for the overlay, which copies files with the rights of whoever mounted it.
var builderCapabilities = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN}

// quickStart keeps the builder's Go runtime from starting threads and reading
// cgroup files, which a process of a few syscalls has no use for.
var quickStart = []string{"GOMAXPROCS=1", "GODEBUG=containermaxprocs=0,updatemaxprocs=0"}

// A reply begins with one of these. The rest is the text of an error.
const (
	replyBuilt  = 'B' // with the handles; an error says why there is no private /tmp
	replyFailed = 'F'
)

const handleCount = 4

var (
	errNoReply = errors.New("the helper ended without building them; use a helper of this release")
	errKilled  = errors.New("the process that builds them was killed; try again")
)

// buildInProcess starts the builder again if a signal ends it. One that is sent to
// the process group also reaches a builder that has not yet left the group.
func buildInProcess(builder []string, makePlan func() (plan, error)) (built result, err error) {
	const attempts = 3
	for range attempts {
		built, err = askBuilder(builder, makePlan)
		if !errors.Is(err, errKilled) {
			break
		}
	}
	return built, err
}

// askBuilder plans while the builder is starting up.
func askBuilder(builder []string, makePlan func() (plan, error)) (result, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return result{}, os.NewSyscallError("socketpair", err)
	}
	socket := ends[0]
	pid, err := startBuilder(builder, ends[1])
	_ = unix.Close(ends[1])
	if err != nil {
		_ = unix.Close(socket)
		return result{}, refusedUserNamespace(err)
	}
	built, err := exchange(socket, makePlan)
	_ = unix.Close(socket)
	if !errors.Is(err, errNoReply) {
		go reap(pid) // the command need not wait for its exit
		return built, err
	}
	status := reap(pid)
	if status.Signaled() {
		return result{}, errKilled
	}
	return result{}, err
}

func exchange(socket int, makePlan func() (plan, error)) (result, error) {
	planned, err := makePlan()
	if err != nil {
		return result{}, err
	}
	if err := sendAll(socket, []byte(planned.encode())); err != nil {
		return result{}, errNoReply
	}
	_ = unix.Shutdown(socket, unix.SHUT_WR)
	return receiveReply(socket)
}

func startBuilder(builder []string, socket int) (pid int, err error) {
	const closed = ^uintptr(0)
	same := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	return syscall.ForkExec(builder[0], builder, &syscall.ProcAttr{
		Env:   append(slices.Clone(quickStart), os.Environ()...), // the first of two values counts
		Files: []uintptr{closed, closed, closed, builderSocket: uintptr(socket)},
		Sys: &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER,
			UidMappings: same(os.Geteuid()),
			GidMappings: same(os.Getegid()),
			AmbientCaps: builderCapabilities,
			Setsid:      true, // a signal to the group is for the command
		},
	})
}

func reap(pid int) (status unix.WaitStatus) {
	for {
		_, err := unix.Wait4(pid, &status, 0, nil)
		if !errors.Is(err, unix.EINTR) {
			return status
		}
	}
}

// sendAll raises no SIGPIPE if the builder has gone.
func sendAll(socket int, data []byte) error {
	for len(data) > 0 {
		sent, err := unix.SendmsgN(socket, data, nil, nil, unix.MSG_NOSIGNAL)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		data = data[max(sent, 0):]
	}
	return nil
}

func receiveReply(socket int) (result, error) {
	const descriptorSize = 4
	text, control := make([]byte, 2*unix.PathMax), make([]byte, unix.CmsgSpace(handleCount*descriptorSize))
	length, controlLength, _, _, err := unix.Recvmsg(socket, text, control, unix.MSG_CMSG_CLOEXEC)
	if errors.Is(err, unix.EINTR) {
		return receiveReply(socket)
	}
	if err != nil || length == 0 {
		return result{}, errNoReply
	}
	var reported error
	if length > 1 {
		reported = errors.New(string(text[1:length]))
	}
	if text[0] == replyFailed && reported != nil {
		return result{}, reported
	}
	var fds descriptors
	if messages, _ := unix.ParseSocketControlMessage(control[:controlLength]); len(messages) == 1 {
		fds, _ = unix.ParseUnixRights(&messages[0])
	}
	if text[0] != replyBuilt || len(fds) != handleCount {
		fds.close()
		return result{}, errNoReply
	}
	return result{handles: handles{userNamespace: fds[0], mountNamespace: fds[1], root: fds[2], dir: fds[3]}, noTemp: reported}, nil
}
