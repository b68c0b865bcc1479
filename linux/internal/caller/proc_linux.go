package caller

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The flags that pin a file, and a directory.
const (
	pinFile      = unix.O_PATH | unix.O_CLOEXEC
	pinDirectory = pinFile | unix.O_DIRECTORY
)

// A threadDir is a thread's directory in /proc.
type threadDir struct {
	tid int
	fd  int // -1 unless the directory is kept open
}

func (d threadDir) close() {
	if d.fd >= 0 {
		_ = unix.Close(d.fd)
	}
}

// look applies f to an entry of the directory. A directory that is kept open
// stays with its thread. So if the id has gone to another thread since, f fails
// there, and is tried again by path.
func (d *threadDir) look(entry string, f func(dir int, name string) error) error {
	if d.fd >= 0 {
		if err := f(d.fd, entry); err == nil {
			return nil
		}
		d.close()
		d.fd = -1
	}
	return f(unix.AT_FDCWD, procPath(d.tid, entry))
}

// pinLink pins the file behind a link in the caller's /proc directory. The file
// is found on the caller's mounts, which may not be this process's.
func (c *Caller) pinLink(entry string) (int, error) {
	restore := c.RaiseCapabilities()
	defer restore()
	var fd int
	err := c.dir.look(entry, func(dir int, name string) (err error) {
		fd, err = c.Keep(unix.Openat(dir, name, pinFile, 0))
		return err
	})
	if errors.Is(err, unix.ENOENT) {
		return -1, unix.EBADF
	}
	if err != nil {
		return -1, ErrUnreadable
	}
	return fd, nil
}

// pinDescriptor pins the file behind a descriptor of any kind, or behind AT_FDCWD.
func (c *Caller) pinDescriptor(fd int) (int, error) {
	if fd == unix.AT_FDCWD {
		return c.pinLink("cwd")
	}
	return c.pinLink("fd/" + strconv.Itoa(fd))
}

// pinOpenFile pins the file behind a descriptor that may not be an O_PATH one.
func (c *Caller) pinOpenFile(fd int) (int, error) {
	number := strconv.Itoa(fd)
	file, err := c.pinLink("fd/" + number)
	if err != nil {
		return -1, err
	}
	restore := c.RaiseCapabilities()
	defer restore()
	// The link's own mode shows the access mode, and is far cheaper than fdinfo.
	var link unix.Stat_t
	err = c.dir.look("fd/"+number, func(dir int, name string) error {
		return unix.Fstatat(dir, name, &link, unix.AT_SYMLINK_NOFOLLOW)
	})
	readsOrWrites := err == nil && link.Mode&(unix.S_IRUSR|unix.S_IWUSR) != 0
	if readsOrWrites {
		return file, nil
	}
	flags, err := strconv.ParseUint(readFields(c.dir.tid, "fdinfo/"+number).get("flags"), 8, 32)
	if err != nil || flags&unix.O_PATH != 0 {
		return -1, unix.EBADF
	}
	return file, nil
}

// PathOf returns where the file behind one of this process's descriptors is now,
// as the kernel prints it. It returns "" for a path longer than PATH_MAX.
func (in *Inspector) PathOf(fd int) string {
	path, _ := readLink(in.ownFDs, strconv.Itoa(fd))
	return path
}

// OwnFDs returns the directory in which each of this process's descriptors is a
// link, named by its number.
func (in *Inspector) OwnFDs() int { return in.ownFDs }

// OwnLink returns a path that leads to exactly the file behind one of this
// process's descriptors. If that file is a symlink, it is not followed further.
func OwnLink(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// processOf returns the process that a thread belongs to, or 0.
func processOf(tid int) int {
	// Signal 0 sends nothing, and only checks the pair of ids.
	leadsItsProcess := !errors.Is(unix.Tgkill(tid, tid, 0), unix.ESRCH)
	if leadsItsProcess {
		return tid
	}
	pid, _ := strconv.Atoi(readFields(tid, "status").get("Tgid"))
	return pid
}

// Lineage returns a thread's process, and then each of its ancestors. It is empty if
// there is no such thread.
func Lineage(tid int) (pids []int) {
	for tid > 0 {
		status := readFields(tid, "status")
		pid, err := strconv.Atoi(status.get("Tgid"))
		if err != nil || slices.Contains(pids, pid) { // a pid may be reused meanwhile
			break
		}
		pids = append(pids, pid)
		tid, _ = strconv.Atoi(status.get("PPid"))
	}
	return pids
}

// SharesPIDNamespace reports whether pids mean the same to a thread as to this process.
func SharesPIDNamespace(tid int) bool {
	depth := func(tid int) int { return len(strings.Fields(readFields(tid, "status").get("NSpid"))) }
	return depth(tid) <= depth(os.Getpid())
}

func procPath(tid int, entry string) string { return "/proc/" + strconv.Itoa(tid) + "/" + entry }

func readLink(dir int, name string) (string, error) {
	var buf [unix.PathMax]byte
	n, err := unix.Readlinkat(dir, name, buf[:])
	return string(buf[:max(n, 0)]), err
}

// fields is the text of a /proc file with "Name:\tvalue" lines. The kernel
// escapes newlines in a process's name, so a caller cannot forge a line.
type fields string

func readFields(tid int, entry string) fields {
	text, _ := os.ReadFile(procPath(tid, entry))
	return "\n" + fields(text)
}

// get returns "" for a field that is missing.
func (f fields) get(name string) string {
	_, rest, _ := strings.Cut(string(f), "\n"+name+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}
