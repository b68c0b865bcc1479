package layer

// An inherited descriptor keeps the mount that it was opened on, which is the
// host's and writable. Through it, the command could change the mode of its file,
// and through a directory's that of any file.

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// riskyDescriptors returns those that the command will inherit, and through which
// it could change something outside the grants.
func (l *Layer) riskyDescriptors(p *plan) (risky []openFile, err error) {
	entries, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return nil, fmt.Errorf("cannot list the inherited descriptors (%w); mount /proc", err)
	}
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if err != nil || flags&unix.FD_CLOEXEC != 0 {
			continue
		}
		if file, err := describe(fd); err != nil || !l.isHarmless(file, p) {
			risky = append(risky, file)
		}
	}
	return risky, nil
}

// A standIn is what the command gets in place of an inherited descriptor.
type standIn struct {
	fd, replacement int
	original        int // kept for a regular file, whose offset and locks are shared with whoever passed it in
}

// findStandIns opens each file again in the layer, or puts a pipe in front of it. If
// neither will do for one, it returns a description of it.
func (l *Layer) findStandIns(risky []openFile) (leak string) {
	for _, file := range risky {
		if again, ok := l.reopen(file); ok {
			s := standIn{fd: file.fd, replacement: again, original: noDescriptor}
			if file.is(unix.S_IFREG) {
				s.original, _ = unix.FcntlInt(uintptr(file.fd), unix.F_DUPFD_CLOEXEC, 0)
				copyOffset(s.original, again)
			}
			l.standIns = append(l.standIns, s)
		} else if pipe, ok := l.pipeTo(file); ok {
			l.standIns = append(l.standIns, standIn{fd: file.fd, replacement: pipe, original: noDescriptor})
		} else if leak == "" {
			leak = fmt.Sprintf("the command inherits %s as descriptor %d; close it, or pass it through a pipe", quote(file.path), file.fd)
		}
	}
	return leak
}

// pipeTo serves output. Any other file that is open for writing may be there to be
// locked or sought in, which a pipe would not do.
func (l *Layer) pipeTo(f openFile) (writeEnd int, ok bool) {
	flags, err := unix.FcntlInt(uintptr(f.fd), unix.F_GETFL, 0)
	isStandard := f.fd == unix.Stdout || f.fd == unix.Stderr
	isLog := flags&(unix.O_ACCMODE|unix.O_APPEND) == unix.O_WRONLY|unix.O_APPEND
	if err != nil || !f.is(unix.S_IFREG) || flags&unix.O_ACCMODE == unix.O_RDONLY || !isStandard && !isLog {
		return noDescriptor, false
	}
	for _, o := range l.outputs {
		if o.sameAs(&f.stat) { // one pipe keeps their order
			return o.writeEnd, true
		}
	}
	o, err := newOutput(f)
	if err != nil {
		return noDescriptor, false
	}
	l.outputs = append(l.outputs, o)
	return o.writeEnd, true
}

// ReplaceInherited puts the stand-ins in place of this process's own descriptors.
func (l *Layer) ReplaceInherited() error {
	for _, s := range l.standIns {
		if err := unix.Dup3(s.replacement, s.fd, 0); err != nil {
			return os.NewSyscallError("dup3", err)
		}
		isPipe := slices.ContainsFunc(l.outputs, func(o *output) bool { return o.writeEnd == s.replacement })
		if !isPipe && s.original == noDescriptor {
			_ = unix.Close(s.replacement)
		}
	}
	for _, o := range l.outputs {
		_ = unix.Close(o.writeEnd)
		go o.copy()
	}
	return nil
}

// SyncInherited leaves the inherited files as if the command had used them itself.
// Call it when the command has ended, and again for the output of those that outlive it.
func (l *Layer) SyncInherited() (err error) {
	for _, s := range l.standIns {
		if s.original != noDescriptor {
			copyOffset(s.replacement, s.original)
		}
	}
	l.standIns = nil // their offsets are the caller's again
	for _, o := range l.outputs {
		err = errors.Join(err, o.flush())
	}
	return err
}

func copyOffset(from, to int) {
	if offset, err := unix.Seek(from, 0, io.SeekCurrent); err == nil {
		_, _ = unix.Seek(to, offset, io.SeekStart)
	}
}

type openFile struct {
	fd   int
	path string
	stat unix.Stat_t
}

func describe(fd int) (file openFile, err error) {
	file.fd = fd
	if file.path, err = os.Readlink(descriptorPath(fd)); err != nil {
		return file, err
	}
	return file, unix.Fstat(fd, &file.stat)
}

func (f openFile) is(kind uint32) bool { return f.stat.Mode&unix.S_IFMT == kind }

// memoryDevices is the major number of /dev/null, /dev/zero and /dev/urandom.
const memoryDevices = 1

// device returns the number of a character device, or 0.
func (f openFile) device() uint64 {
	if !f.is(unix.S_IFCHR) {
		return 0
	}
	return uint64(f.stat.Rdev) //nolint:unconvert // narrower on mips
}

func (f openFile) sameAs(other *unix.Stat_t) bool {
	return f.stat.Dev == other.Dev && f.stat.Ino == other.Ino
}

// isHarmless reports whether nothing outside the grants can change through f.
func (l *Layer) isHarmless(f openFile, p *plan) bool {
	if f.is(unix.S_IFDIR) {
		return false // ".." leads out of any grant
	}
	inNoDirectory := !strings.HasPrefix(f.path, "/") || f.stat.Nlink == 0 // a pipe, a socket, a here-document
	if inNoDirectory {
		return true
	}
	// The command reaches this very file on a writable mount anyway. The path is the
	// kernel's, so it has no symlinks, but it may be that of another mount namespace.
	var atPath unix.Stat_t
	if p.isWritable(f.path) && unix.Lstat(f.path, &atPath) == nil && f.sameAs(&atPath) {
		return true
	}
	if l.Privileged || int(f.stat.Uid) == os.Geteuid() {
		return false
	}
	// Another user's file. Whoever may write it can set its times to now, which is
	// what a write to a device does too, and give a regular file xattrs.
	return f.is(unix.S_IFCHR) || unix.Access(descriptorPath(f.fd), unix.W_OK) != nil
}

// reopen serves only files for which a second open is as good as the first. A regular
// file that is open for writing is not: a read-only mount refuses that.
func (l *Layer) reopen(f openFile) (fd int, ok bool) {
	terminal := terminalNumber(f.fd)
	isPseudoMaster := f.device() == unix.Mkdev(5, 2) // opening /dev/ptmx makes a new terminal
	isMemory := unix.Major(f.device()) == memoryDevices
	flags, err := unix.FcntlInt(uintptr(f.fd), unix.F_GETFL, 0)
	isInput := f.is(unix.S_IFREG) && flags&unix.O_ACCMODE == unix.O_RDONLY
	reopens := f.is(unix.S_IFDIR) || isInput || isMemory || terminal != 0 && !isPseudoMaster
	if err != nil || !reopens {
		return noDescriptor, false
	}
	if flags&unix.O_PATH != 0 {
		fd, err = l.open(f.path, unix.O_PATH)
	} else { // without O_NONBLOCK, a serial line would wait for its carrier
		fd, err = l.open(f.path, flags&unix.O_ACCMODE|unix.O_NOCTTY|unix.O_NONBLOCK)
	}
	if err != nil {
		return noDescriptor, false
	}
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, flags) // O_PATH has no flags to set
	// /dev/tty is one file for every terminal, so the terminal is compared too.
	var again openFile
	err = unix.Fstat(fd, &again.stat)
	isSame := f.sameAs(&again.stat) || isMemory && again.device() == f.device()
	if err != nil || !isSame || terminalNumber(fd) != terminal {
		_ = unix.Close(fd)
		return noDescriptor, false
	}
	return fd, true
}

// terminalNumber returns the device number of the terminal behind fd, or 0.
func terminalNumber(fd int) uint32 {
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGDEV)
	if err != nil {
		return 0
	}
	return number
}
