package layer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// A plan says what to mount. Every path in it is absolute and has no symlinks.
type plan struct {
	root string // the checkout
	dir  string // where the command starts

	privileged bool // the user can mount without a user namespace

	writable      []string // none lies beneath another, so that files can move freely within each
	unlessPrivate []string // grants of a whole temp directory, which a private one replaces
	protected     []string
	unmovable     []string // the directories between a writable path and a protected one
	copied        []string // root's files that have to seem the user's own
	covered       []string // sockets that must not connect
	masked        []string // hidden paths, under each of their names

	temps   []string // the directories to make private
	crowded []string // those of them that have mounts beneath them
	store   string   // where the first one's changes are kept; if empty, in memory
	shown   []string // the host's sockets in them, and directories of sockets
	hidden  []string

	// automount, if set, is an automounter's directory. Its mounts arrive just as the
	// command uses them, before they can be made read-only.
	automount string
}

func newPlan(p core.Policy, privileged, coverSockets bool) (plan, error) {
	dir, err := unix.Getwd()
	if err != nil {
		return plan{}, fmt.Errorf("the working directory has no path (%w); start from another", err)
	}
	mounts, err := listMounts()
	if err != nil {
		return plan{}, fmt.Errorf("cannot list the mounts (%w); mount /proc", err)
	}
	r := p.Restrictions()
	planned := plan{root: p.Root(), dir: dir, privileged: privileged, automount: firstAutomount(mounts)}
	if coverSockets {
		r.PrivateTempHidden = append(r.PrivateTempHidden, r.KnownSockets...)
		planned.covered = socketsToCover(r)
	}
	if r.PrivateTemp.On() {
		planned.addTemps(r, mounts)
	}
	planned.addGrants(p.Grants())
	planned.addProtections(slices.Concat(r.Protected, r.Hidden), mounts)
	planned.addMasks(r.Hidden, mounts)
	planned.shown = slices.DeleteFunc(planned.shown, planned.isWritable)
	if !privileged {
		planned.copied = slices.DeleteFunc(sshConfigsOfRoot(), planned.isWritable)
	}
	planned.addNull()
	return planned, nil
}

func (p *plan) addGrants(grants []core.Grant) {
	var paths []string
	for _, g := range grants {
		if slices.Contains(p.temps, g.Path) {
			p.unlessPrivate = append(p.unlessPrivate, g.Path)
		} else if g.Kind != core.KindDevice { // a device can be written on a read-only mount
			paths = append(paths, g.Path)
		}
	}
	p.writable = outermost(paths)
}

func (p *plan) addProtections(protections []core.Protection, mounts []mount) {
	var paths []string
	for _, protection := range protections {
		// Such as the state of a worktree that was removed a moment ago.
		gone := protection.Optional && unix.Access(protection.Path, unix.F_OK) != nil
		if !gone {
			paths = append(paths, protection.Path)
		}
	}
	granted := slices.Concat(p.writable, p.unlessPrivate)
	for _, path := range outermost(paths) {
		for _, alias := range aliasesOf(path, mounts) {
			if slices.ContainsFunc(granted, func(grant string) bool { return within(grant, alias) || within(alias, grant) }) {
				paths = append(paths, alias)
			}
		}
	}
	p.protected = outermost(paths)
	for _, path := range p.protected {
		for dir := filepath.Dir(path); withinAny(granted, filepath.Dir(dir)); dir = filepath.Dir(dir) {
			p.unmovable = append(p.unmovable, dir)
		}
	}
	slices.Sort(p.unmovable)
	p.unmovable = slices.Compact(p.unmovable)
}

func (p *plan) isWritable(path string) bool { return withinAny(p.writable, path) }

// outermost returns each of paths that lies beneath no other, once.
func outermost(paths []string) (kept []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) { // a parent sorts before its children
		if !withinAny(kept, path) {
			kept = append(kept, path)
		}
	}
	return kept
}

// within reports whether path is dir or lies beneath it.
func within(dir, path string) bool {
	rest, hasPrefix := strings.CutPrefix(path, dir)
	return hasPrefix && (rest == "" || rest[0] == '/' || dir == "/")
}

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, path) })
}

// quote keeps a file's name from putting control codes on a terminal.
func quote(path string) string { return strconv.Quote(path) }

// fields returns p's fields, for encode and decode.
func (p *plan) fields() (texts []*string, lists []*[]string) {
	return []*string{&p.root, &p.dir, &p.store, &p.automount},
		[]*[]string{&p.writable, &p.unlessPrivate, &p.protected, &p.unmovable, &p.copied, &p.covered, &p.masked, &p.temps, &p.crowded, &p.shown, &p.hidden}
}

// planFormat begins an encoded plan, since the builder may be of another release.
const planFormat = "plan 3"

// encode joins the fields with NUL, which no path holds. An empty item ends a list.
func (p *plan) encode() string {
	items := []string{planFormat, strconv.FormatBool(p.privileged)}
	texts, lists := p.fields()
	for _, text := range texts {
		items = append(items, *text)
	}
	for _, list := range lists {
		items = append(append(items, *list...), "")
	}
	return strings.Join(items, "\x00")
}

func decode(encoded string) (p plan, ok bool) {
	items := strings.Split(encoded, "\x00")
	texts, lists := p.fields()
	if len(items) <= 1+len(texts) || items[0] != planFormat {
		return plan{}, false
	}
	p.privileged = items[1] == "true"
	for i, text := range texts {
		*text = items[2+i]
	}
	items = items[2+len(texts):]
	for _, list := range lists {
		end := slices.Index(items, "")
		if end < 0 {
			return plan{}, false
		}
		*list, items = append(*list, items[:end]...), items[end+1:]
	}
	return p, len(items) == 0
}
