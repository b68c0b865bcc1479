package change

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/gitfile"
	"github.com/contain/contain/internal/checkpoint/nofollow"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// linkedFromGit returns the ordinary files that the checkout's repository runs
// or takes settings from: a hooks directory that core.hooksPath names, included
// config files, and the targets of hooks that are symlinks.
func (f *finder) linkedFromGit(top snapshot.Entry) (rows []catalog.RunsLater) {
	gitDir := cmp.Or(f.CommonDir, f.Root+"/.git")
	add := func(dir, path string, row catalog.RunsLater) {
		row.Path = filepath.Clean(fspath.Join(dir, path))
		if row.Path != f.Root && fspath.Within(f.Root, row.Path) {
			rows = append(rows, row)
		}
	}
	hook := catalog.RunsLater{What: "a git hook"}
	state := f.reader.At(top, gitDir)
	config, _ := f.reader.FilesIn(gitDir, state)("config")
	settings, _ := gitfile.ParseConfig(config) // git would not read a malformed one either
	for _, dir := range gitfile.Values(settings, "core", "hookspath") {
		add(f.Root, dir, hook)
	}
	for _, file := range gitfile.Values(settings, "include", "path") {
		add(gitDir, file, catalog.RunsLater{What: "git's settings"})
	}
	hooks := f.reader.Find(state, "hooks")
	if hooks.Type == nofollow.Symlink {
		add(gitDir, hooks.Target, hook)
	}
	for _, e := range f.reader.List(hooks) {
		if e.Type == nofollow.Symlink {
			add(gitDir+"/hooks", e.Target, hook)
		}
	}
	return rows
}

// Wanted returns a function that reports whether a directory is saved even if
// git ignores it. Those are the ones on the way to files that run later, which
// include the hooks that core.hooksPath names now.
func (s Scope) Wanted() func(dir string) bool {
	config, _ := nofollow.ReadPath(cmp.Or(s.CommonDir, s.Root+"/.git")+"/config", maxSettings) // there may be no repository
	settings, _ := gitfile.ParseConfig(config)
	var hookDirs []string
	for _, dir := range gitfile.Values(settings, "core", "hookspath") {
		hookDirs = append(hookDirs, filepath.Clean(fspath.Join(s.Root, dir)))
	}
	return func(dir string) bool {
		leadsToHooks := slices.ContainsFunc(hookDirs, func(hooks string) bool { return fspath.Within(dir, hooks) })
		return leadsToHooks || s.mayRunLater(dir)
	}
}
