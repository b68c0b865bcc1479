package darwin

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
)

// devices are writable under every policy, for data only. A trailing * stands
// for a number.
var devices = []core.Grant{
	device("/dev/null", "discarded output"),
	device("/dev/zero", "discarded output"),
	device("/dev/random", "entropy"),
	device("/dev/urandom", "entropy"),
	device("/dev/tty", "the controlling terminal"),
	device("/dev/ptmx", "new terminals"),
	device("/dev/ttys*", "terminals"),
	device("/dev/fd/*", "descriptors that are already open for writing, such as /dev/stdout"),
	device("/dev/dtracehelper", "opened by the dynamic loader"),
}

func device(path, reason string) core.Grant {
	return core.Grant{Path: path, Kind: core.KindDevice, Origin: core.OriginDevice, Reason: reason}
}

// userFolder matches the directory that holds a user's temp directory, T, and cache directory, C.
const userFolder = "^/private/var/folders/[^/]+/[^/]+"

// systemScratch are the places that parts of macOS use whatever TMPDIR says. They
// are writable under every policy. Nothing in them outlasts its use or is a user's work.
var systemScratch = []struct{ shown, pattern, reason string }{
	{"/private/var/tmp/sh-thd*", "^/private/var/tmp/sh-thd[^/]*$", "the here-documents of the system's bash"},
	{"/private/var/folders/*/*/T/TemporaryItems/NSIRD_*", userFolder + "/T/TemporaryItems/NSIRD_[^/]+(/.*)?$", "files that Foundation is about to rename"},
	{"/private/var/folders/*/*/C/mds", userFolder + "/C/mds(/.*)?$", "an index and a lock, without which the keychain cannot be read"},
}

// ownGrants are what every profile adds to a policy.
func ownGrants() []core.Grant {
	grants := slices.Clone(devices)
	for _, place := range systemScratch {
		grants = append(grants, core.Grant{Path: place.shown, Kind: core.KindDirectory, Origin: core.OriginScratch, Reason: place.reason})
	}
	return grants
}

// nameLookupSocket is where macOS answers lookups of host names.
const nameLookupSocket = "/private/var/run/mDNSResponder"

// A boundary is what one profile has to enforce.
type boundary struct {
	grants         []core.Grant
	protected      []string
	hidden         []string
	isolateSignals bool
	isolateSockets bool
	sockets        []string // reachable although sockets are isolated
}

// A profile is Seatbelt source and the paths that it refers to. The paths
// travel as parameters, so no file name is ever read as source.
type profile struct {
	source string
	paths  []string // paths[i] is the parameter P<i>
	tag    string   // marks its refused changes in the system log
}

// profileFor builds the profile for b, with each path under its kernel name.
func profileFor(b boundary, tag string) (profile, error) {
	var err error
	b.grants = slices.Clone(b.grants)
	for i, g := range b.grants {
		if b.grants[i].Path, err = grantName(g); err != nil {
			return profile{}, err
		}
	}
	if b.protected, err = restrictedNames(b.protected); err != nil {
		return profile{}, err
	}
	if b.hidden, err = restrictedNames(b.hidden); err != nil {
		return profile{}, err
	}
	if b.sockets, err = restrictedNames(b.sockets); err != nil {
		return profile{}, err
	}
	return newProfile(b, tag)
}

// newProfile writes the rules. Of two that match, the later one wins.
func newProfile(b boundary, tag string) (profile, error) {
	prof := profile{source: preamble, tag: tag}
	if err := prof.confineChanges(b.grants); err != nil {
		return profile{}, err
	}
	// No sandboxed process may run a setuid program, and ps is one. It changes
	// no file, and providers use it to find their own children.
	prof.add("allow", "process-exec", "(with no-sandbox)", `(literal "/bin/ps")`)
	prof.protect(slices.Concat(b.protected, b.hidden), b.grants)
	// The log's reader takes each tagged refusal for a change, so these have no tag.
	for _, path := range b.hidden {
		prof.add("deny", "file-read*", prof.subpath(path))
	}
	if b.isolateSignals {
		prof.add("deny", "signal")
		prof.add("allow", "signal", "(target same-sandbox)")
	}
	if b.isolateSockets {
		// Seatbelt judges a socket by its path, not by who listens. A grant may hold
		// the socket of an outside daemon, so no grant is reachable unless named.
		reachable := []string{`(remote unix-socket (path-literal "` + nameLookupSocket + `"))`}
		for _, socket := range b.sockets {
			reachable = append(reachable, "(remote unix-socket "+prof.subpath(socket)+")")
		}
		prof.add("deny", "network-outbound", "(remote unix-socket)")
		prof.add("allow", "network-outbound", reachable...)
	}
	return prof, nil
}

// confineChanges refuses every change outside the grants.
func (prof *profile) confineChanges(grants []core.Grant) error {
	var writable, fixedNames, dataOnly []string
	for _, d := range devices {
		if prefix, numbered := strings.CutSuffix(d.Path, "*"); numbered {
			dataOnly = append(dataOnly, `(regex #"^`+prefix+`[0-9]+$")`)
		} else {
			dataOnly = append(dataOnly, `(literal "`+d.Path+`")`)
		}
	}
	for _, g := range grants {
		switch g.Kind {
		case core.KindDevice:
			dataOnly = append(dataOnly, prof.literal(g.Path))
		case core.KindDirectory:
			writable = append(writable, prof.subpath(g.Path))
		case core.KindFile:
			writable = append(writable, prof.literal(g.Path))
		default:
			return fmt.Errorf("%w: this backend does not know the kind %q of the grant %q; update the backend",
				core.ErrContainmentUnavailable, g.Kind, g.Path)
		}
		// A grant's own name belongs to the directory above it.
		if g.Kind != core.KindDevice && !beneathAny(grants, g.Path) {
			fixedNames = append(fixedNames, prof.literal(g.Path))
		}
	}
	prof.denyChange("file-write*")
	// A new hard link would bring an outside file in.
	prof.denyChange("file-link")
	prof.add("allow", "file-write* file-link", writable...)
	prof.add("allow", "file-write-data", dataOnly...)
	prof.allowSystemScratch()
	// truncate(2) on /dev/fd/N reaches the file behind it, and input is no grant.
	prof.denyChange("file-write-data", `(literal "/dev/fd/0")`)
	prof.denyChange("file-write-unlink", fixedNames...)
	// "defaults write" has a daemon change the file.
	prof.denyChange("user-preference-write")
	prof.denyChange("file-mount file-unmount")
	// F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file through a read-only descriptor.
	prof.denyChange("system-fcntl", "(fcntl-command 80 110)")
	return nil
}

func (prof *profile) allowSystemScratch() {
	var places []string
	for _, place := range systemScratch {
		places = append(places, `(regex #"`+place.pattern+`")`)
	}
	prof.add("allow", "file-write*", places...)
	prof.add("allow", "file-write-create", `(regex #"`+userFolder+`/T/TemporaryItems$")`)
	// bash first asks whether the directory is writable. This right lets it make nothing there.
	prof.add("allow", "file-write-data", `(literal "/private/var/tmp")`)
}

// protect makes paths read-only. A rule follows the name and not the file, so
// no directory above one may be renamed either.
func (prof *profile) protect(paths []string, grants []core.Grant) {
	var readOnly, parents []string
	for _, path := range paths {
		readOnly = append(readOnly, prof.subpath(path))
		for dir := filepath.Dir(path); beneathAny(grants, dir); dir = filepath.Dir(dir) {
			parents = append(parents, prof.literal(dir))
		}
	}
	// A rule with no filter would match every file.
	if len(readOnly) > 0 {
		// A named operation beats a wildcard, and the devices' rule names file-write-data.
		prof.denyChange("file-write* file-write-data file-link", readOnly...)
	}
	if len(parents) > 0 {
		slices.Sort(parents)
		prof.denyChange("file-write-unlink", slices.Compact(parents)...)
	}
}

func beneathAny(grants []core.Grant, path string) bool {
	return slices.ContainsFunc(grants, func(g core.Grant) bool { return beneath(g.Path, path) })
}

const preamble = "(version 1)\n(allow default)\n"

func (prof *profile) add(action, operations string, filters ...string) {
	prof.source += "(" + strings.Join(append([]string{action, operations}, filters...), " ") + ")\n"
}

func (prof *profile) denyChange(operations string, filters ...string) {
	if prof.tag != "" {
		filters = append(slices.Clip(filters), `(with message "`+prof.tag+`")`)
	}
	prof.add("deny", operations, filters...)
}

// literal returns the filter that matches path alone.
func (prof *profile) literal(path string) string { return "(literal " + prof.parameter(path) + ")" }

// subpath returns the filter that matches path and all beneath it.
func (prof *profile) subpath(path string) string { return "(subpath " + prof.parameter(path) + ")" }

func (prof *profile) parameter(path string) string {
	if !slices.Contains(prof.paths, path) {
		prof.paths = append(prof.paths, path)
	}
	return fmt.Sprintf(`(param "P%d")`, slices.Index(prof.paths, path))
}

// argv returns the arguments with which sandbox-exec runs a command under prof.
func (prof *profile) argv(name string, args ...string) []string {
	argv := []string{"-p", prof.source}
	for i, path := range prof.paths {
		argv = append(argv, "-D", fmt.Sprintf("P%d=%s", i, path))
	}
	// sandbox-exec exits 71 when exec fails. nice execs in place and exits 126 or
	// 127 instead, and unlike env it takes a name that holds "=".
	return slices.Concat(argv, []string{"--", "/usr/bin/nice", "-n", "0", "--", name}, args)
}

func (prof *profile) size() int { return len(prof.source) + len(strings.Join(prof.paths, "")) }
