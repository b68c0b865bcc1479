package caller

import (
	"path"

	"github.com/contain/contain/linux/internal/seccomp"
	"golang.org/x/sys/unix"
)

// A Name is a path argument, copied out of the caller's memory.
type Name struct {
	DirFD  int // the caller's descriptor where a relative path starts, or AT_FDCWD
	Path   string
	Follow bool // follow a symlink in the last place
	Create bool // as with O_CREAT, which takes no trailing slash
}

// A Location is where a name or a descriptor leads. Its descriptors are pinned,
// or -1, and belong to the Caller.
type Location struct {
	Name Name // empty if a descriptor led here
	File int  // -1 if the last component does not exist

	// Dir holds the last component, Base. Only Walk finds them.
	Dir  int
	Base string

	// Beneath, if set, is a directory that the kernel never left on its way to File.
	Beneath Info
}

// At returns the location of a file that is pinned already.
func At(file int) Location { return Location{File: file, Dir: -1} }

// ReadName reads the path of one of the call's files. It sets DirFD even if it fails.
func (c *Caller) ReadName(file seccomp.File, follow bool) (Name, error) {
	name := Name{DirFD: unix.AT_FDCWD, Follow: follow}
	if file.FD != seccomp.NoArg {
		name.DirFD = c.Args.Int(file.FD)
	}
	var err error
	name.Path, err = c.readString(c.Args.Get(file.Path), unix.PathMax)
	return name, err
}

// PinTarget pins the existing file that a call such as chmod would change. The
// call's flags, if it has any, are AT_ flags.
func (c *Caller) PinTarget(rule *seccomp.Rule) (Location, error) {
	target := rule.Target
	fd, flags := c.Args.Int(target.FD), c.Args.Int(rule.Flags)
	if target.Path == seccomp.NoArg {
		return c.locateOpenFile(fd)
	}

	pathIsNull := c.Args.Get(target.Path) == 0
	if target.FDAlone == seccomp.IfPathIsNull && pathIsNull && fd != unix.AT_FDCWD {
		if flags != 0 {
			return Location{}, unix.EINVAL
		}
		return c.locateOpenFile(fd)
	}

	mayBeEmpty := flags&unix.AT_EMPTY_PATH != 0
	emptyMeansOpenFile := target.FDAlone == seccomp.IfPathIsEmpty || target.FDAlone == seccomp.IfPathIsEmptyEver
	nullMeansEmpty := mayBeEmpty && emptyMeansOpenFile
	if !pathIsNull || !nullMeansEmpty {
		follow := !target.NoFollow && flags&unix.AT_SYMLINK_NOFOLLOW == 0
		name, err := c.ReadName(target, follow)
		if err != nil {
			return Location{}, err
		}
		if name.Path != "" || !mayBeEmpty {
			return c.Pin(name)
		}
	}

	// The path is empty, so the descriptor itself is the target.
	meansWorkingDirectory := fd == unix.AT_FDCWD && target.FDAlone != seccomp.IfPathIsEmptyEver
	if emptyMeansOpenFile && !meansWorkingDirectory {
		return c.locateOpenFile(fd)
	}
	return c.LocateDescriptor(fd)
}

// LocateDescriptor pins the file behind any descriptor of the caller's, or AT_FDCWD.
func (c *Caller) LocateDescriptor(fd int) (Location, error) {
	file, err := c.pinDescriptor(fd)
	return At(file), err
}

func (c *Caller) locateOpenFile(fd int) (Location, error) {
	file, err := c.pinOpenFile(fd)
	return At(file), err
}

// OpenFlags are the flags of a call of the open family.
type OpenFlags int

// Has reports whether all of flags are set.
func (o OpenFlags) Has(flags OpenFlags) bool { return o&flags == flags }

// Writes reports whether the open asks to write. Access mode 3 does not.
func (o OpenFlags) Writes() bool {
	mode := o & unix.O_ACCMODE
	return mode == unix.O_WRONLY || mode == unix.O_RDWR
}

// LocateOpen finds the file that an open would open, or where it would create one.
func (c *Caller) LocateOpen(file seccomp.File, flags OpenFlags) (Location, error) {
	follow := !flags.Has(unix.O_NOFOLLOW) && !flags.Has(unix.O_CREAT|unix.O_EXCL)
	name, err := c.ReadName(file, follow)
	if err != nil {
		return Location{}, err
	}
	name.Create = flags.Has(unix.O_CREAT)
	return c.Walk(name)
}

// EntryPath returns the path of the directory entry that Walk found or missed,
// or "" if that is not known.
func (c *Caller) EntryPath(entry Location) string {
	dir := c.PathOf(entry.Dir)
	if dir == "" {
		return ""
	}
	return path.Join(dir, entry.Base)
}
