package learn

import (
	"os"
	"slices"
	"sync"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
)

// maxOtherLeads bounds the only kind of lead of which there can be many.
const maxOtherLeads = 100

// A lead is a directory that a refusal points to.
type lead struct {
	dir  string
	link string // the symlink by which the command knows it, if any
}

// leads are the directories that one run's refusals point to.
type leads struct {
	shared []lead // XDG directories, which need only exist
	own    []lead // named after the command
	others []lead
}

// A leadFinder sees every refusal as it happens, since a report keeps only the first.
type leadFinder struct {
	layout catalog.HomeLayout
	own    []lead

	mu    sync.Mutex
	found leads
}

func newLeadFinder(layout catalog.HomeLayout, name string) *leadFinder {
	f := &leadFinder{layout: layout}
	for _, dir := range layout.Named(name) {
		own := lead{dir: fspath.Resolve(dir)}
		if own.dir != dir {
			own.link = dir
		}
		if layout.Proposable(own.dir) {
			f.own = append(f.own, own)
		}
	}
	return f
}

func (f *leadFinder) add(r core.Refusal) {
	f.mu.Lock()
	defer f.mu.Unlock()
	note := func(list *[]lead, l lead) {
		if !slices.Contains(*list, l) {
			*list = append(*list, l)
		}
	}
	info, err := os.Stat(r.Path)
	isDir := r.Op == core.OpMkdir || err == nil && info.IsDir()
	i := slices.IndexFunc(f.own, func(own lead) bool { return fspath.Within(own.dir, r.Path) && (isDir || own.dir != r.Path) })
	switch {
	case r.Op == core.OpMount, r.Op == core.OpConnect:
	case r.Op == core.OpMkdir && f.layout.IsShared(r.Path):
		note(&f.found.shared, lead{dir: r.Path})
	case i >= 0:
		note(&f.found.own, f.own[i])
	case len(f.found.others) < maxOtherLeads:
		if dir := f.layout.ProposableStateDir(r.Path, isDir); dir != "" {
			note(&f.found.others, lead{dir: dir})
		}
	}
}

func (f *leadFinder) result() leads {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.found
}
