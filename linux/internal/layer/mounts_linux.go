package layer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// A result is what building a plan gives.
type result struct {
	handles
	noTemp     error
	refreshers []*refresher
	masks      *masks        // nil if nothing is hidden
	shm        *sharedMemory // nil if none is to be kept
}

// build moves the calling thread to a new mount namespace, for good, and carries
// out the plan there. The thread must be locked, and run nothing else afterwards.
func (p *plan) build() (result, error) {
	if err := p.unshare(); err != nil {
		return result{}, refusedMounts(err)
	}
	var open descriptors
	defer open.close()

	// This comes first so that it is listed before the checkout's mount, which will
	// hide it. Tools such as df believe the last line for a path.
	memory := noDescriptor
	if len(p.temps) > 0 || len(p.copied) > 0 || len(p.covered) > 0 || len(p.masked) > 0 || p.privileged {
		var err error
		if memory, err = open.keep(newMount("tmpfs", "mode=0700")); err != nil {
			return result{}, mountError("a tmpfs over", p.root, err)
		}
	}
	// A copy of a mount keeps the options that it had, so the grants are copied
	// while they are writable, and put back once all else is read-only.
	var grants []attachment
	for _, path := range slices.Concat(p.unlessPrivate, p.writable) {
		tree, err := open.keep(cloneTree(unix.AT_FDCWD, path))
		if err != nil {
			return result{}, mountError("the grant", path, err)
		}
		grants = append(grants, attachment{tree: tree, path: path})
	}
	// The kernel refuses to rename a directory that is a mount point anywhere in
	// the namespace. These mounts will lie hidden beneath the grants' copies. On top
	// they would make every move into such a directory fail with EXDEV.
	for _, dir := range p.unmovable {
		if err := bindReadOnly(unix.AT_FDCWD, dir, dir); err != nil {
			return result{}, mountError("the parent of a protected path", dir, err)
		}
	}
	extras, err := p.prepareExtras(memory, &open)
	if err != nil {
		return result{}, err
	}

	readOnly := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &readOnly); err != nil {
		return result{}, refusedMounts(err)
	}

	if extras.noTemp == nil {
		grants = grants[len(p.unlessPrivate):]
	}
	// Each step may cover a part of the one before.
	var refreshers []*refresher
	for _, temp := range extras.temps {
		if err := temp.attach(); err != nil {
			return result{}, mountError("a private", temp.path, err)
		}
		if context, err := unix.Fspick(temp.tree, "", unix.FSPICK_EMPTY_PATH|unix.FSPICK_CLOEXEC); err == nil && !slices.Contains(p.crowded, temp.path) {
			refreshers = append(refreshers, &refresher{path: temp.path, context: context, skipped: p.writable})
		}
	}
	for _, a := range append(grants, extras.copies...) {
		if err := attach(a.tree, a.path); err != nil {
			return result{}, mountError("the path", a.path, err)
		}
	}
	for _, cover := range extras.covers {
		// A private /tmp keeps its hidden sockets closed, and must let the run replace them.
		isPrivate := extras.noTemp == nil && withinAny(p.temps, cover.path) && !p.isWritable(cover.path)
		if isPrivate {
			continue
		}
		if err := attach(cover.tree, cover.path); err != nil && !errors.Is(err, unix.ENOENT) {
			return result{}, mountError("a cover on the socket", cover.path, err)
		}
	}
	for _, path := range p.protected {
		if err := bindReadOnly(unix.AT_FDCWD, path, path); err != nil {
			return result{}, mountError("the protected path", path, err)
		}
	}
	if err := extras.masks.putOn(); err != nil {
		return result{}, err
	}
	h, err := p.openHandles()
	return result{handles: h, noTemp: extras.noTemp, refreshers: refreshers, masks: extras.masks, shm: extras.shm}, err
}

// unshare makes the namespace, and keeps its mounts from reaching the host. The
// host's later mounts and unmounts do reach it; see arrivals_linux.go.
func (p *plan) unshare() error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	return unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, "")
}

// extras are the mounts that need files of their own, not yet attached.
type extras struct {
	temps  []privateTemp
	noTemp error
	copies []attachment
	covers []attachment
	masks  *masks
	shm    *sharedMemory
}

// prepareExtras keeps those files in memory, a tmpfs. It has to be mounted somewhere,
// so it goes over the checkout, where the checkout's own copy will hide it.
func (p *plan) prepareExtras(memory int, open *descriptors) (e extras, err error) {
	if memory == noDescriptor {
		return e, nil
	}
	if err := attach(memory, p.root); err != nil {
		return e, mountError("a tmpfs over", p.root, err)
	}
	e.temps, e.noTemp = p.prepareTemps(descriptorPath(memory), open)
	if e.shm, err = p.openSharedMemory(e.temps); err != nil {
		return e, mountError("a private", "/dev/shm", err)
	}
	e.copies = copyFiles(p.copied, memory, open)
	if p.privileged {
		e.copies = append(e.copies, makeNull(memory, open)...)
	}
	if e.masks, err = p.prepareMasks(memory); err != nil {
		return e, err
	}
	e.covers, err = coverSockets(p.covered, memory, open)
	return e, err
}

// openHandles looks the working directory up again, since the present one is on
// the mount that was there before.
func (p *plan) openHandles() (h handles, err error) {
	var errs [3]error
	h.mountNamespace, errs[0] = unix.Open("/proc/thread-self/ns/mnt", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	h.root, errs[1] = openWithoutSymlinks(unix.AT_FDCWD, "/", unix.O_PATH)
	h.dir, errs[2] = openWithoutSymlinks(unix.AT_FDCWD, p.dir, unix.O_PATH|unix.O_DIRECTORY)
	if err := errors.Join(errs[:]...); err != nil {
		h.close()
		return h, fmt.Errorf("cannot find the working directory %s in the namespace (%w); start from another", quote(p.dir), err)
	}
	return h, nil
}

// An attachment is a detached mount, and where it is to go.
type attachment struct {
	tree int
	path string
}

// cloneTree returns a detached copy of the mounts at and beneath path.
func cloneTree(dir int, path string) (int, error) {
	source, err := openWithoutSymlinks(dir, path, unix.O_PATH)
	if err != nil {
		return noDescriptor, err
	}
	defer unix.Close(source)
	return unix.OpenTree(source, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_EMPTY_PATH)
}

// cloneReadOnly is for places that Landlock lets the command write. So the copy
// is private, and no writable mount can appear in it.
func cloneReadOnly(dir int, path string) (int, error) {
	tree, err := cloneTree(dir, path)
	if err != nil {
		return noDescriptor, err
	}
	attr := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NODEV, Propagation: unix.MS_PRIVATE}
	if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &attr); err != nil {
		_ = unix.Close(tree)
		return noDescriptor, err
	}
	return tree, nil
}

func attach(tree int, path string) error {
	target, err := openWithoutSymlinks(unix.AT_FDCWD, path, unix.O_PATH)
	if err != nil {
		return err
	}
	defer unix.Close(target)
	return unix.MoveMount(tree, "", target, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

func bindReadOnly(dir int, source, target string) error {
	tree, err := cloneReadOnly(dir, source)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	return attach(tree, target)
}

// openWithoutSymlinks follows no symlink. A plan's paths had none when they were
// checked, and one that has appeared since leads where nobody looked.
func openWithoutSymlinks(dir int, path string, flags int) (int, error) {
	return unix.Openat2(dir, path, &unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Resolve: unix.RESOLVE_NO_SYMLINKS})
}

func descriptorPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// descriptors are closed together.
type descriptors []int

func (d *descriptors) keep(fd int, err error) (int, error) {
	if err == nil {
		*d = append(*d, fd)
	}
	return fd, err
}

func (d *descriptors) close() {
	for _, fd := range *d {
		_ = unix.Close(fd)
	}
}
