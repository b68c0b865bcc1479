package change

import (
	"bytes"
	"cmp"
	"path/filepath"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/git"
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
	settings := f.settingsThatLink(gitDir+"/config", f.reader.Find(state, "config"))
	for _, dir := range settings["core.hookspath"] {
		add(f.Root, dir, hook)
	}
	for _, file := range settings["include.path"] {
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

// settingsThatLink spares most runs a start of git, since few configs have either key.
func (f *finder) settingsThatLink(path string, config snapshot.Entry) git.Settings {
	text, _ := f.reader.ReadFile(path, config) // there may be no repository
	text = bytes.ToLower(text)
	if !bytes.Contains(text, []byte("hookspath")) && !bytes.Contains(text, []byte("include")) {
		return nil
	}
	settings, _ := f.reader.Settings(path, config) // git would not use a malformed one either
	return settings
}
