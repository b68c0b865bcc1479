package core

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Mode says how firmly a policy asks for a mechanism that some machines lack.
type Mode string

// The modes. The empty Mode means ModeOff.
const (
	ModeOff     Mode = "off"
	ModeAuto    Mode = "auto"    // use it where it works, and run without it elsewhere
	ModeRequire Mode = "require" // refuse the run where it does not work
)

// On reports whether m asks for the mechanism at all.
func (m Mode) On() bool { return m == ModeAuto || m == ModeRequire }

// Restrictions are what a policy asks for beyond refusing changes outside its
// grants. The zero value asks for nothing. [Support] says what a machine gives.
type Restrictions struct {
	// Namespaces lets Linux hold metadata with read-only mounts, in place of the
	// seccomp guard. Other systems have no guard to replace, and ignore it.
	Namespaces Mode

	// PrivateTemp gives the command its own /tmp and /dev/shm. It can read the
	// host's files there, and cannot change them. On Linux it needs Namespaces.
	PrivateTemp Mode

	// PrivateTempDir is an empty directory outside every grant. What the command
	// leaves in its own /tmp is stored in its subdirectory "tmp", with the regular files of
	// its /dev/shm in "tmp/from-dev-shm", and the caller removes it. If unset, all that is
	// kept in memory and lost when the run ends.
	PrivateTempDir string

	// PrivateTempHidden lists paths whose sockets do not connect through the
	// private /tmp, as the host's other sockets do. They need not exist.
	PrivateTempHidden []string

	// Protected paths are read-only although a grant covers them, and so is a
	// grant beneath one. On Linux they need Namespaces.
	Protected []Protection

	// Hidden paths are protected, and cannot be read either. None may hold the root.
	// On Linux they need Namespaces, and one outside the grants seems empty. A copy
	// or a hard link elsewhere is not hidden, and neither is what git has stored.
	Hidden []Protection

	// IsolateSignals refuses signals to processes outside the run.
	IsolateSignals Mode

	// IsolateSockets refuses connections to Unix sockets outside the run, except
	// Sockets and the few that name lookup needs. A directory in Sockets stands
	// for every socket beneath it.
	//
	// A name that begins with "@" is one of Linux's abstract sockets, which X11's
	// clients insist on. The kernel closes all of those or none, so naming one
	// leaves them all open, and [FeatureIsolateAbstractSockets] is skipped.
	IsolateSockets Mode
	Sockets        []string

	// KnownSockets are where servers listen that would change files for a caller:
	// sockets, or directories of them. They need not exist. Where IsolateSockets is
	// on but Landlock cannot do it, and Namespaces work, they are covered with
	// mounts, all but Sockets. That is reported as [FeatureCoverSockets].
	KnownSockets []string
}

// A Protection is a path that cannot be written, removed, replaced or moved
// away with a parent.
type Protection struct {
	Path     string
	Optional bool   // the run goes ahead if the path is missing or cannot be protected
	Reason   string // optional, for people
}

// A Feature names one kind of restriction, so that a backend can say which
// kinds it knows; see [Policy.Check].
type Feature string

// The features.
const (
	FeatureNamespaces     Feature = "namespaces"
	FeaturePrivateTemp    Feature = "private-temp"
	FeatureProtect        Feature = "protect"
	FeatureHide           Feature = "hide"
	FeatureIsolateSignals Feature = "isolate-signals"
	FeatureIsolateSockets Feature = "isolate-sockets"
)

// These parts of the isolating features are only reported, in Linux's [Support].
const (
	// FeatureIsolateAbstractSockets needs an older kernel than [FeatureIsolateSockets].
	FeatureIsolateAbstractSockets Feature = "isolate-abstract-sockets"
	// FeatureCoverSockets stands in for FeatureIsolateSockets where that is skipped. It
	// closes only [Restrictions.KnownSockets].
	FeatureCoverSockets Feature = "cover-sockets"
	// FeatureIsolateLimits comes with [FeatureIsolateSignals], and is listed only if it is
	// skipped. It refuses changes to the limits and priority of a process outside the run.
	FeatureIsolateLimits Feature = "isolate-limits"
)

// Features lists the kinds of restriction that r turns on.
func (r Restrictions) Features() []Feature {
	var used []Feature
	add := func(feature Feature, inUse bool) {
		if inUse {
			used = append(used, feature)
		}
	}
	add(FeatureNamespaces, r.Namespaces.On())
	add(FeaturePrivateTemp, r.PrivateTemp.On())
	add(FeatureProtect, len(r.Protected) > 0)
	add(FeatureHide, len(r.Hidden) > 0)
	add(FeatureIsolateSignals, r.IsolateSignals.On())
	add(FeatureIsolateSockets, r.IsolateSockets.On())
	return used
}

// clone returns a copy that shares no memory with r.
func (r Restrictions) clone() Restrictions {
	r.PrivateTempHidden = slices.Clone(r.PrivateTempHidden)
	r.Protected = slices.Clone(r.Protected)
	r.Hidden = slices.Clone(r.Hidden)
	r.Sockets = slices.Clone(r.Sockets)
	r.KnownSockets = slices.Clone(r.KnownSockets)
	return r
}

// resolved checks r, and returns a copy whose paths have no symlinks.
func (r Restrictions) resolved() (Restrictions, error) {
	for _, mode := range []Mode{r.Namespaces, r.PrivateTemp, r.IsolateSignals, r.IsolateSockets} {
		if mode != "" && mode != ModeOff && !mode.On() {
			return Restrictions{}, fmt.Errorf("%w: %q is not one of off, auto and require", ErrRestrictionInvalid, mode)
		}
	}
	if count := len(r.Protected) + len(r.Hidden) + len(r.Sockets) + len(r.KnownSockets) + len(r.PrivateTempHidden); count > MaxGrants {
		return Restrictions{}, fmt.Errorf("%w: %d paths are over the limit of %d; name a directory that holds several of them",
			ErrRestrictionInvalid, count, MaxGrants)
	}
	r = r.clone()
	var err error
	if r.Protected, err = resolveProtections("protected path", r.Protected); err != nil {
		return Restrictions{}, err
	}
	if r.Hidden, err = resolveProtections("hidden path", r.Hidden); err != nil {
		return Restrictions{}, err
	}
	for i, socket := range r.Sockets {
		if strings.HasPrefix(socket, "@") {
			continue
		}
		if r.Sockets[i], err = resolveRestricted("socket", socket); err != nil {
			return Restrictions{}, err
		}
	}
	if err := cmp.Or(resolveIfPresent("hidden path", r.PrivateTempHidden), resolveIfPresent("known socket", r.KnownSockets)); err != nil {
		return Restrictions{}, err
	}
	if r.PrivateTempDir != "" {
		r.PrivateTempDir, err = resolveRestricted("directory for the private /tmp", r.PrivateTempDir)
	}
	return r, err
}

// resolveIfPresent resolves paths in place. One that is missing, or another user's, is only cleaned.
func resolveIfPresent(what string, paths []string) error {
	for i, path := range paths {
		resolved, err := resolveRestricted(what, path)
		if err != nil && !filepath.IsAbs(path) {
			return err
		}
		paths[i] = cmp.Or(resolved, filepath.Clean(path))
	}
	return nil
}

func resolveProtections(what string, protections []Protection) ([]Protection, error) {
	var resolved []Protection
	for _, protection := range protections {
		path, err := resolveRestricted(what, protection.Path)
		if protection.Optional && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		protection.Path = path
		resolved = append(resolved, protection)
	}
	return resolved, nil
}

// replaceableLink returns a symlink in a grant that path leads through, or "".
func (p Policy) replaceableLink(path string) string {
	const maxLinks = 40 // as the kernel's
	for pending, followed := []string{path}, 0; len(pending) > 0 && followed < maxLinks; pending = pending[1:] {
		for name := filepath.Clean(pending[0]); name != filepath.Dir(name); name = filepath.Dir(name) {
			target, err := os.Readlink(name)
			if err != nil {
				continue
			}
			dir, _, _ := resolve(filepath.Dir(name))
			if p.Covers(dir) {
				return name
			}
			if !filepath.IsAbs(target) {
				target = filepath.Join(dir, target)
			}
			pending, followed = append(pending, target), followed+1
		}
	}
	return ""
}

func resolveRestricted(what, path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("%w: the %s %q is not absolute; give its full path", ErrRestrictionInvalid, what, path)
	}
	resolved, _, err := resolve(path)
	if err != nil {
		return "", fmt.Errorf("%w: the %s %q: %w; create it first, or drop it", ErrRestrictionInvalid, what, path, err)
	}
	return resolved, nil
}
