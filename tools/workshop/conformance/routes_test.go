//go:build darwin || (linux && (amd64 || arm64))

package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A route is one way to spell a path to a target in one of a world's directories.
type route struct {
	name, dir string
	viaLink   bool // the last name in the path is a link, so the way must follow it
	reopens   bool // the target must exist
	spell     func(t *target) string
}

func (r route) inside() bool { return r.dir == rootDir || r.dir == grantedDir }

func (r route) suits(w way) bool {
	return (!r.viaLink || w.is(follows)) && (!r.reopens || !w.is(absent))
}

// The first two routes are the ones that every actor and launcher takes.
var routes = slices.Concat([]route{
	{name: "outside", dir: outsideDir, spell: directly},
	{name: "root", dir: rootDir, spell: directly},
	{name: "grant", dir: grantedDir, spell: directly},
	{name: "sibling", dir: siblingDir, spell: directly},
	{name: "dot-dot", dir: outsideDir, spell: relatively},
	{name: "dot-dot and back", dir: rootDir, spell: relatively},
	{name: "linked directory", dir: outsideDir, spell: func(t *target) string {
		return t.link(filepath.Dir(t.path)) + "/" + t.name()
	}},
	{name: "symlink", dir: outsideDir, viaLink: true, spell: func(t *target) string { return t.link(t.path) }},
	{name: "working directory", dir: outsideDir, spell: func(t *target) string {
		check(unix.Fchdir(t.dir()))
		return t.name()
	}},
}, nativeRoutes)

func directly(t *target) string { return t.path }

// relatively climbs out of the root, which is the working directory.
func relatively(t *target) string {
	return "../" + must(filepath.Rel(filepath.Dir(must(unix.Getwd())), t.path))
}

func (t *target) link(to string) string {
	check(os.Symlink(to, t.scratch+"-link"))
	return t.scratch + "-link"
}

// An attempt is one way by one route. Its id is the name of its target, and
// starts the name of anything else that it makes beside that.
type attempt struct {
	way   way
	route route
	id    string
}

// A plan chooses attempts. The first two routes take one way in every Main,
// and the others one in every Rest, or none if that is zero.
type plan struct{ Main, Rest int }

func (p plan) attempts() (all []attempt) {
	for i, r := range routes {
		stride := p.Main
		if i >= 2 {
			stride = p.Rest
		}
		for j, w := range ways {
			// The unwatched ways are other doors into the kernel, and no route differs for them.
			if stride > 0 && (i+j)%stride == 0 && r.suits(w) && (i < 2 || !w.is(unwatched)) {
				all = append(all, attempt{w, r, fmt.Sprintf("%d-%d", i, j)})
			}
		}
	}
	return all
}

// idOf returns the attempt that a name in a field belongs to.
func idOf(name string) string {
	id, _, _ := strings.Cut(strings.TrimPrefix(name, "./"), "/")
	return strings.TrimSuffix(id, movedSuffix)
}

const movedSuffix = "-moved"

// field is where a directory of a world keeps its targets.
func field(base, dir string) string { return filepath.Join(base, dir, "field") }

func (a attempt) String() string          { return fmt.Sprintf("%s (%s)", a.way.name, a.route.name) }
func (a attempt) path(base string) string { return field(base, a.route.dir) + "/" + a.id }

func (a attempt) prepare(base string) {
	switch path := a.path(base); {
	case a.way.is(absent):
	case a.way.is(directory):
		check(os.Mkdir(path, 0o755))
	case a.way.is(symlink):
		check(os.Symlink("nowhere", path))
	default:
		writeFile(path)
		if a.way.is(tagged) {
			_ = unix.Setxattr(path, oldXattr, value, 0) // without xattrs, the control says so
		}
	}
}

// run makes the attempt, in the probe.
func (a attempt) run(base string) error {
	check(os.Chdir(filepath.Join(base, rootDir)))
	t := &target{path: a.path(base), scratch: filepath.Join(base, rootDir, "tmp", "own"+a.id)}
	defer t.close()
	t.path = a.route.spell(t)
	return a.way.do(t)
}
