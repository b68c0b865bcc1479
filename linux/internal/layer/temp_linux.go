package layer

// A private temp directory is an overlay. Its lower side is the host's directory,
// which an overlay never changes, and its upper side takes the command's changes.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// maxCrowdedEntries bounds the mounts that a crowded directory takes.
const maxCrowdedEntries = 4096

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
	host int // the directory that it will cover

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
			dir, err := open.keep(openBeneath(unix.AT_FDCWD, p.store, unix.O_PATH))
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
	host, err := open.keep(openBeneath(unix.AT_FDCWD, path, unix.O_PATH))
	if err != nil {
		return privateTemp{}, err
	}
	temp := privateTemp{attachment: attachment{path: path}, host: host}
	lower, upper, work := descriptorPath(host), store+"/tmp", store+"/work"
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
		if temp.shown, err = p.outline(path, lower); err != nil {
			return privateTemp{}, err
		}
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
	return temp, nil
}

// outline serves a directory with mounts beneath it, which an overlay would hide,
// and which the kernel therefore refuses to an ordinary user. It fills lower with
// an empty stand-in for each of the host's entries, and returns those to show.
func (p *plan) outline(dir, lower string) (shown []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if len(entries) > maxCrowdedEntries {
		return nil, fmt.Errorf("it has mounts beneath it and over %d entries; remove some", maxCrowdedEntries)
	}
	if err := os.Mkdir(lower, 0o755); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path, standIn := dir+"/"+entry.Name(), lower+"/"+entry.Name()
		switch {
		case entry.Type() == fs.ModeSymlink:
			target, _ := os.Readlink(path)
			_ = os.Symlink(target, standIn) // it fails if the link has just gone
			continue
		case entry.IsDir():
			err = os.Mkdir(standIn, 0o700)
		default:
			err = os.WriteFile(standIn, nil, 0o600)
		}
		if err != nil {
			return nil, err
		}
		if !slices.Contains(p.hidden, path) {
			shown = append(shown, path)
		}
	}
	return shown, nil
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
