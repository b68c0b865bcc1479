package darwin

import (
	"fmt"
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

// A profile is Seatbelt source and the paths that it refers to. The paths
// travel as parameters, so no file name is ever read as source.
type profile struct {
	source string
	paths  []string // paths[i] is the parameter P<i>
}

// profileFor builds the profile for p. A tag marks its refusals in the system log.
func profileFor(p core.Policy, tag string) (profile, error) {
	if err := p.Err(); err != nil {
		return profile{}, err
	}
	grants := p.Grants()
	for i, g := range grants {
		var err error
		if grants[i].Path, err = spell(g); err != nil {
			return profile{}, err
		}
	}
	return newProfile(grants, tag), nil
}

func newProfile(grants []core.Grant, tag string) profile {
	var prof profile
	var writable, pinned, dataOnly []string
	for _, d := range devices {
		if prefix, numbered := strings.CutSuffix(d.Path, "*"); numbered {
			dataOnly = append(dataOnly, `(regex #"^`+prefix+`[0-9]+$")`)
		} else {
			dataOnly = append(dataOnly, `(literal "`+d.Path+`")`)
		}
	}
	for i, g := range grants {
		prof.paths = append(prof.paths, g.Path)
		literal := fmt.Sprintf(`(literal (param "P%d"))`, i)
		switch g.Kind {
		case core.KindDevice:
			dataOnly = append(dataOnly, literal)
			continue
		case core.KindDirectory:
			writable = append(writable, fmt.Sprintf(`(subpath (param "P%d"))`, i))
		default:
			writable = append(writable, literal)
		}
		// A grant's own name belongs to the directory above it.
		if !slices.ContainsFunc(grants, func(outer core.Grant) bool { return strings.HasPrefix(g.Path, outer.Path+"/") }) {
			pinned = append(pinned, literal)
		}
	}
	prof.source = preamble +
		deny(tag, "file-write*") +
		// A new hard link would bring an outside file in.
		deny(tag, "file-link") +
		rule("allow", "file-write* file-link", writable...) +
		rule("allow", "file-write-data", dataOnly...) +
		// truncate(2) on /dev/fd/N reaches the file behind it, and input is no grant.
		deny(tag, "file-write-data", `(literal "/dev/fd/0")`) +
		deny(tag, "file-write-unlink", pinned...) +
		// "defaults write" has a daemon change the file.
		deny(tag, "user-preference-write") +
		deny(tag, "file-mount file-unmount") +
		// F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file through a read-only descriptor.
		deny(tag, "system-fcntl", "(fcntl-command 80 110)")
	return prof
}

const preamble = "(version 1)\n(allow default)\n"

func rule(action, operations string, filters ...string) string {
	return "(" + strings.Join(append([]string{action, operations}, filters...), " ") + ")\n"
}

func deny(tag, operations string, filters ...string) string {
	if tag != "" {
		filters = append(slices.Clip(filters), `(with message "`+tag+`")`)
	}
	return rule("deny", operations, filters...)
}

// argv returns the arguments with which sandbox-exec runs a command under prof.
func (prof profile) argv(name string, args ...string) []string {
	argv := []string{"-p", prof.source}
	for i, path := range prof.paths {
		argv = append(argv, "-D", fmt.Sprintf("P%d=%s", i, path))
	}
	// sandbox-exec exits 71 when exec fails. nice execs in place and exits 126 or
	// 127 instead, and unlike env it takes a name that holds "=".
	return slices.Concat(argv, []string{"--", "/usr/bin/nice", "-n", "0", "--", name}, args)
}

func (prof profile) size() int { return len(prof.source) + len(strings.Join(prof.paths, "")) }
