package guard

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// procDirs keeps two directories of /proc open. Walking to them would otherwise
// take a third of each call's time.
type procDirs struct {
	own    int // the guard's descriptors
	caller int // of the thread that called last, once it has called twice in a row
	tid    uint32
}

func newProcDirs() *procDirs { return &procDirs{own: -1, caller: -1} }

// turnTo prepares for a call from tid.
func (p *procDirs) turnTo(tid uint32) {
	const flags = unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC
	if p.own < 0 {
		p.own, _ = unix.Open("/proc/self/fd", flags, 0)
	}
	if tid != p.tid {
		p.forgetCaller()
		p.tid = tid
	} else if p.caller < 0 {
		p.caller, _ = unix.Open(procPath(int(tid), ""), flags, 0)
	}
}

func (p *procDirs) forgetCaller() {
	if p.caller >= 0 {
		_ = unix.Close(p.caller)
		p.caller = -1
	}
}

func (p *procDirs) close() {
	if p.forgetCaller(); p.own >= 0 {
		_ = unix.Close(p.own)
	}
}

// look applies f to an entry of the caller's directory. A kept directory stays
// with its thread, so if the id has been reused, f fails there and runs again.
func (p *procDirs) look(entry string, f func(dir int, name string) error) error {
	if p.caller >= 0 && f(p.caller, entry) == nil {
		return nil
	}
	p.forgetCaller()
	return f(unix.AT_FDCWD, procPath(int(p.tid), entry))
}

// pathOf returns where the guard's descriptor is now, or "" if that is longer than PATH_MAX.
func (p *procDirs) pathOf(fd int) string {
	path, _ := readLink(p.own, strconv.Itoa(fd))
	return path
}

// ownLink is a path that leads to exactly the file behind fd, even a symlink.
func ownLink(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func procPath(tid int, entry string) string { return "/proc/" + strconv.Itoa(tid) + "/" + entry }

// fields is the text of a /proc file with "Name:\tvalue" lines.
type fields string

func readFields(tid int, entry string) fields {
	text, _ := os.ReadFile(procPath(tid, entry))
	return "\n" + fields(text)
}

func (f fields) get(name string) string {
	_, rest, _ := strings.Cut(string(f), "\n"+name+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}
