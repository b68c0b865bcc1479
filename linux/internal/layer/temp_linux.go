package layer

// A private temp directory is an overlay. Its lower side is the host's directory,
// which an overlay never changes, and its upper side takes the command's changes.
//
// Its limits:
//
//   - A socket that is made outside after the start does not connect, unless the policy
//     names its directory. Nor does one that was renamed or is bound in another network
//     namespace, but for X11's and $SSH_AUTH_SOCK.
//   - What the host adds or replaces shows a moment later, and only in the 512 directories
//     nearest the top.
//   - Only root can make a file in another user's directory, even one open to all. The
//     error is EOVERFLOW, "Value too large for defined data type".
//   - Renaming a directory of the host's fails with EXDEV.
//   - If /tmp has a mount beneath it, as under WSL, the host's entries are read-only, those
//     at the top do not follow the host, and there may be at most 4,096.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

func (p *plan) addTemps(r core.Restrictions, mounts []mount) {
	for _, name := range []string{"/tmp", "/dev/shm"} {
		dir, err := filepath.EvalSymlinks(name)
		if err != nil {
			continue // a machine without one needs no private one
		}
		if name == "/tmp" {
			p.store = r.PrivateTempDir
		}
		p.temps = append(p.temps, dir)
		if slices.ContainsFunc(mounts, func(m mount) bool { return m.path != dir && within(dir, m.path) }) {
			p.crowded = append(p.crowded, dir)
		}
	}
	p.hidden = r.PrivateTempHidden
	sockets := slices.DeleteFunc(hostSockets(p.temps), func(path string) bool { return withinAny(p.hidden, path) })
	// A socket that the policy names connects even if it is hidden.
	for _, named := range r.Sockets {
		if slices.Contains(p.temps, named) {
			sockets = append(sockets, hostSockets([]string{named})...)
		} else if withinAny(p.temps, named) {
			sockets = append(sockets, named)
		}
	}
	p.shown = outermost(sockets)
}

// A privateTemp is an overlay that is ready to be attached.
type privateTemp struct {
	attachment
	host  int    // the directory that it will cover
	upper string // where its changes go

	// A socket does not connect through an overlay, so these paths of the host's
	// are mounted on top of it, read-only.
	shown []string
}

// prepareTemps returns all the overlays or none. memory is an empty directory.
func (p *plan) prepareTemps(memory string, open *descriptors) (temps []privateTemp, err error) {
	for i, path := range p.temps {
		own := memory + "/temp" + strconv.Itoa(i)
		store := own
		if i == 0 && p.store != "" {
			dir, err := open.keep(openWithoutSymlinks(unix.AT_FDCWD, p.store, unix.O_PATH))
			if err != nil {
				return nil, fmt.Errorf("cannot open %s (%w); name another directory", quote(p.store), err)
			}
			store = descriptorPath(dir)
		}
		temp, err := p.prepareTemp(path, own, store, open)
		if err != nil {
			return nil, fmt.Errorf("cannot put an overlay on %s: %w", path, err)
		}
		temps = append(temps, temp)
	}
	return temps, nil
}

func (p *plan) prepareTemp(path, own, store string, open *descriptors) (privateTemp, error) {
	host, err := open.keep(openWithoutSymlinks(unix.AT_FDCWD, path, unix.O_PATH))
	if err != nil {
		return privateTemp{}, err
	}
	temp := privateTemp{attachment: attachment{path: path}, host: host}
	lower, upper, work := descriptorPath(host), store+"/tmp", store+"/work"
	temp.upper = upper
	for _, dir := range []string{own, upper, work} {
		if err := unix.Mkdir(dir, 0o700); err != nil {
			return privateTemp{}, fmt.Errorf("its files cannot be stored (%w); each run needs an empty directory for them", err)
		}
	}
	if err := unix.Chmod(upper, 0o1777); err != nil { // the overlay's top shows this mode
		return privateTemp{}, err
	}
	if slices.Contains(p.crowded, path) {
		lower = own + "/outline"
		o := outline{hidden: p.hidden}
		if err := o.add(path, lower); err != nil {
			return privateTemp{}, err
		}
		temp.shown = o.shown
	}
	for _, socket := range p.shown {
		if within(path, socket) && !withinAny(temp.shown, socket) {
			temp.shown = append(temp.shown, socket)
		}
	}
	// Without volatile, the end of each run would sync the store's whole file system.
	temp.tree, err = open.keep(newMount("overlay", "lowerdir="+lower, "upperdir="+upper, "workdir="+work, "userxattr", "volatile"))
	if errors.Is(err, unix.ENODEV) {
		return privateTemp{}, errors.New("this kernel has no overlay file system; run `modprobe overlay` as root")
	}
	if err != nil {
		return privateTemp{}, fmt.Errorf("%w; the directory for its files must be on a local file system that is no overlay itself", err)
	}
	// The kernel makes these with no rights, which would keep the caller from removing them.
	for _, dir := range []string{"/work", "/work/incompat", "/work/incompat/volatile"} {
		_ = os.Chmod(work+dir, 0o700)
	}
	return temp, nil
}

func (t privateTemp) attach() error {
	if err := attach(t.tree, t.path); err != nil {
		return err
	}
	for _, path := range t.shown {
		// It may have gone, or be another user's. Either way it stays out of reach.
		_ = bindReadOnly(t.host, "."+strings.TrimPrefix(path, t.path), path)
	}
	return nil
}

// newMount returns a new file system, detached. An option is "name" or "name=value".
func newMount(fileSystem string, options ...string) (int, error) {
	context, err := unix.Fsopen(fileSystem, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return noDescriptor, err
	}
	defer unix.Close(context)
	for _, option := range options {
		if name, value, hasValue := strings.Cut(option, "="); hasValue {
			err = unix.FsconfigSetString(context, name, value)
		} else {
			err = unix.FsconfigSetFlag(context, name)
		}
		if err != nil {
			return noDescriptor, err
		}
	}
	if err := unix.FsconfigCreate(context); err != nil {
		return noDescriptor, err
	}
	return unix.Fsmount(context, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
}
