package core

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// sharedMemory is too broad as a root, but some programs need it as a grant.
const sharedMemory = "/dev/shm"

// places lists the directories that no grant may be. They are compared by
// identity, so another spelling (case, a bind mount) is caught too.
type places []place

type place struct {
	info fs.FileInfo
	what string
}

func broadPlaces() places {
	const home, temp = "the home directory", "a shared temp directory"
	envHome, _ := os.UserHomeDir()
	ps := places{}.with(string(filepath.Separator), "the whole file system")
	// The account's own home stays too broad when HOME is unset or redirected.
	for _, dir := range slices.Compact([]string{envHome, accountHome()}) {
		ps = ps.withAncestors(dir, home)
	}
	ps = ps.withAncestors("/tmp", temp).withAncestors("/var/tmp", temp)
	// TMPDIR often lies inside the checkout, so its ancestors stay usable.
	ps = ps.with(os.TempDir(), "the temp directory that TMPDIR names")
	ps = ps.with("/home", "every home directory").with("/Users", "every home directory")
	return ps.with("/dev", "every device")
}

func (ps places) with(dir, what string) places {
	if info, err := os.Stat(dir); err == nil {
		return append(ps, place{info: info, what: what})
	}
	return ps
}

func (ps places) withAncestors(dir, what string) places {
	if !filepath.IsAbs(dir) {
		return ps
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		ps = ps.with(dir, what)
	}
	return ps
}

// exposedBy names what a grant on the file would open, or returns "".
func (ps places) exposedBy(info fs.FileInfo) string {
	for _, p := range ps {
		if os.SameFile(p.info, info) {
			return p.what
		}
	}
	return ""
}
