//go:build amd64 || arm64

package conformance

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"sync"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

const compat = optional | unwatched

// compatWays enter the kernel from a 32-bit program, where each call has another number.
func compatWays() []way {
	const metadata = compat | denied
	truncation := compat | beforeABI3(denied)
	calling := func(nr int, args ...any) func(*target) error {
		return func(t *target) error { return sys32(nr, append([]any{t.path}, args...)...) }
	}
	at := func(nr int, args ...any) func(*target) error {
		return func(t *target) error { return sys32(nr, append([]any{cwd, t.path}, args...)...) }
	}
	byFD := func(nr int, args ...any) func(*target) error {
		return func(t *target) error { return sys32(nr, append([]any{readOnly(t.path)}, args...)...) }
	}
	return []way{
		{"32-bit open O_WRONLY", core.OpWrite, compat, calling(5, unix.O_WRONLY|unix.O_TRUNC)},
		{"32-bit unlink", core.OpRemove, compat, calling(10)},
		{"32-bit open O_TRUNC", core.OpTruncate, truncation, calling(5, unix.O_TRUNC)},
		{"32-bit openat O_TRUNC", core.OpTruncate, truncation, at(sys32Openat, unix.O_TRUNC)},
		{"32-bit truncate", core.OpTruncate, truncation, calling(92, 1)},
		{"32-bit truncate64", core.OpTruncate, truncation, calling(193, 0, 0, 0)},
		{"32-bit chmod", core.OpChmod, metadata, calling(15, newMode)},
		{"32-bit fchmod", core.OpChmod, metadata, byFD(94, newMode)},
		{"32-bit fchmodat", core.OpChmod, metadata, at(sys32Fchmodat, newMode)},
		{"32-bit fchmodat2", core.OpChmod, metadata, at(unix.SYS_FCHMODAT2, newMode, 0)},
		{"32-bit chown16", core.OpChown, metadata, calling(182, -1, newGroup())},
		{"32-bit lchown16", core.OpChown, metadata, calling(16, -1, newGroup())},
		{"32-bit fchown16", core.OpChown, metadata, byFD(95, -1, newGroup())},
		{"32-bit chown32", core.OpChown, metadata, calling(212, -1, newGroup())},
		{"32-bit lchown32", core.OpChown, metadata, calling(198, -1, newGroup())},
		{"32-bit fchown32", core.OpChown, metadata, byFD(207, -1, newGroup())},
		{"32-bit fchownat", core.OpChown, metadata, at(sys32Fchownat, -1, newGroup(), 0)},
		{"32-bit utimensat", core.OpTimes, metadata, at(sys32Utimensat, 0, 0)},
		{"32-bit utimensat_time64", core.OpTimes, metadata, at(412, 0, 0)},
		{"32-bit setxattr", core.OpXattr, metadata, calling(226, accessACL, acl(), len(acl()), 0)},
		{"32-bit fsetxattr", core.OpXattr, metadata, byFD(228, accessACL, acl(), len(acl()), 0)},
		{"32-bit removexattr", core.OpXattr, metadata | tagged, calling(235, oldXattr)},
		{"32-bit FS_IOC_FSSETXATTR", core.OpFlags, metadata, byFD(54, iocFSSetXattr, fsxattr)},
		{"32-bit FS_IOC_SETFLAGS", core.OpFlags, metadata, func(t *target) error {
			return sys32(54, readOnly(t.path), iocSetFlags32, ints(flagsOf(t.fd())|flagNodump))
		}},
		{"32-bit file_setattr", core.OpFlags, metadata, at(unix.SYS_FILE_SETATTR, fileAttr, len(fileAttr), 0)},
	}
}

// A readOnly argument reaches the call as a descriptor of that path.
type readOnly string

// probe32 starts one program for all 32-bit calls. It ends with this process.
var probe32 = sync.OnceValues(func() (*bufio.ReadWriter, error) {
	cmd := exec.Command(*programDir + "/probe32")
	cmd.Stderr = os.Stderr
	pipes := bufio.NewReadWriter(bufio.NewReader(must(cmd.StdoutPipe())), bufio.NewWriter(must(cmd.StdinPipe())))
	return pipes, cmd.Start()
})

func sys32(nr int, args ...any) error {
	pipes, err := probe32()
	if err != nil {
		return err // ENOEXEC where the kernel or processor runs no 32-bit programs
	}
	fmt.Fprint(pipes, nr)
	for _, arg := range args {
		switch arg := arg.(type) {
		case string:
			fmt.Fprintf(pipes, " x%x", arg)
		case []byte:
			fmt.Fprintf(pipes, " x%x", arg)
		case readOnly:
			fmt.Fprintf(pipes, " f%x", arg)
		default:
			fmt.Fprint(pipes, " ", arg)
		}
	}
	fmt.Fprintln(pipes)
	check(pipes.Flush())
	var errno unix.Errno
	if must(fmt.Fscanln(pipes, &errno)); errno != 0 {
		return errno
	}
	return nil
}
