package scratch

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
)

// The backend makes these two in the directory; see [core.Restrictions].
const (
	privateFiles = "tmp"
	privateWork  = "work"
)

const keptDays = 3

var privateFamily = family{prefix: "contain-tmp.", entries: []string{privateFiles, privateWork}, isDone: func(_ string, info fs.FileInfo) bool {
	return time.Since(info.ModTime()) > keptDays*24*time.Hour
}}

// A PrivateTemp stores what a command writes to its private /tmp.
type PrivateTemp struct {
	space Space
}

// NewPrivateTemp makes the store in contain's own state, or else in /var/tmp, and
// removes old ones there. It returns nil if neither can hold it.
func NewPrivateTemp(e environ.Env, p core.Policy, owner *fspath.Owner) *PrivateTemp {
	for _, base := range []string{catalog.OwnState(e, "tmp"), "/var/tmp"} {
		base = fspath.Resolve(base)
		// Beneath /tmp, the overlay would meet itself and give errors to `find /tmp`.
		usable := filepath.IsAbs(base) && !p.Covers(base) && !fspath.Within(fspath.Resolve("/tmp"), base)
		if !usable || !canHoldOverlay(fspath.NearestExisting(base)) || fspath.MakeDir(base, owner) != nil {
			continue
		}
		t := new(PrivateTemp)
		if t.space.claim(base, privateFamily) == nil && chown(t.space.parent, owner, t.space.name) == nil {
			t.space.Dir = filepath.Join(base, t.space.name)
			return t
		}
		_ = t.space.Remove()
	}
	return nil
}

// Dir is the value for [core.Restrictions.PrivateTempDir].
func (t *PrivateTemp) Dir() string { return t.space.Dir }

// Finish keeps the store if the command left a file in it, since someone may have
// asked for that file, and otherwise removes it. It returns what to tell the user.
func (t *PrivateTemp) Finish() (notices []string) {
	parent, files := t.space.parent, filepath.Join(t.space.name, privateFiles)
	if left := leftovers(parent, files); len(left) > 0 {
		// This also sets the time from which the days are counted.
		_ = fspath.RemoveTree(parent, filepath.Join(t.space.name, privateWork))
		notices = append(notices, fmt.Sprintf("the command's /tmp was private; what it left there (%s) is kept for %d days in %s",
			strings.Join(left, ", "), keptDays, term.Quote(filepath.Join(t.Dir(), privateFiles))))
		t.space.name = ""
	}
	if err := t.space.Remove(); err != nil {
		notices = append(notices, err.Error())
	}
	return notices
}

// leftovers quotes the first few entries of dir that are or hold a file.
func leftovers(parent *os.Root, dir string) (names []string) {
	const maxNames = 3
	entries, _ := fs.ReadDir(parent.FS(), dir)
	for _, entry := range entries {
		if !holdsFile(parent.FS(), dir+"/"+entry.Name(), entry) {
			continue
		}
		if len(names) == maxNames {
			return append(names, "and more")
		}
		names = append(names, term.Quote(entry.Name()))
	}
	return names
}

// holdsFile leaves out empty directories, sockets and the overlay's marks of deleted files.
func holdsFile(tree fs.FS, name string, entry fs.DirEntry) bool {
	if !entry.IsDir() {
		return entry.Type().IsRegular()
	}
	entries, err := fs.ReadDir(tree, name)
	for _, inner := range entries {
		if holdsFile(tree, name+"/"+inner.Name(), inner) {
			return true
		}
	}
	return err != nil // what cannot be read may matter
}
