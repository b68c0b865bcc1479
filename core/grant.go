package core

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Grant is one writable path and the reason for it.
type Grant struct {
	Path   string
	Kind   Kind // set by NewPolicy
	Origin Origin
	Reason string // optional, for people
}

// Kind says how much of a grant may change.
type Kind string

// The kinds of grant.
const (
	KindDirectory Kind = "directory" // everything beneath it
	KindFile      Kind = "file"      // its contents and metadata, but not its name
	KindDevice    Kind = "device"    // data only
)

// Origin says who asked for a grant.
type Origin string

// The origins of a grant. Backends add the last two themselves; see [Support].
const (
	OriginRoot    Origin = "root"
	OriginFlag    Origin = "flag" // the caller named it, by flag or through the API
	OriginConfig  Origin = "config"
	OriginBinding Origin = "binding"
	OriginPreset  Origin = "preset"
	OriginScratch Origin = "scratch" // a run's own temp directory, or one that the system insists on
	OriginDevice  Origin = "device"
	OriginOutput  Origin = "output" // the file behind stdout or stderr, for data only
)

func resolveRoot(root string, broad places) (Grant, error) {
	if !filepath.IsAbs(root) {
		return Grant{}, fmt.Errorf("%w: %q; give the checkout's full path", ErrRootNotAbsolute, root)
	}
	path, info, err := resolve(root)
	if err != nil {
		return Grant{}, fmt.Errorf("%w: %q: %w; name a checkout that exists", ErrRootNotDirectory, root, err)
	}
	if !info.IsDir() {
		return Grant{}, fmt.Errorf("%w: %q; name the checkout's directory", ErrRootNotDirectory, root)
	}
	if what := broad.with(sharedMemory, "a shared temp directory").exposedBy(info); what != "" {
		return Grant{}, fmt.Errorf("%w: %q would open %s; use one project's directory", ErrRootTooBroad, path, what)
	}
	return Grant{Path: path, Kind: KindDirectory, Origin: OriginRoot, Reason: "the checkout"}, nil
}

func resolveGrant(g Grant, broad places) (Grant, error) {
	if !filepath.IsAbs(g.Path) {
		return Grant{}, fmt.Errorf("%w: %q; give its full path", ErrGrantNotAbsolute, g.Path)
	}
	path, info, err := resolve(g.Path)
	if err != nil {
		return Grant{}, fmt.Errorf("%w: %q: %w; create it first, or drop the grant", ErrGrantUnresolvable, g.Path, err)
	}
	if what := broad.exposedBy(info); what != "" {
		return Grant{}, fmt.Errorf("%w: %q would open %s; grant a directory beneath it", ErrGrantTooBroad, path, what)
	}
	switch {
	case info.IsDir():
		g.Kind = KindDirectory
	case info.Mode()&fs.ModeDevice != 0:
		g.Kind = KindDevice
	default:
		g.Kind = KindFile
	}
	if g.Origin == "" {
		g.Origin = OriginFlag
	}
	g.Path = path
	return g, nil
}

func resolve(path string) (string, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	return path, info, cause(err)
}

// cause drops the path from err. Callers print it quoted, so that a file name
// cannot put control codes on a terminal.
func cause(err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}
