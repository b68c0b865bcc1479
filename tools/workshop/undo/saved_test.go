//go:build undo && linux

package undo

import (
	"slices"
	"strings"
	"testing"
)

// A mishap is a script that prepares a checkout, and one that a run damages it with.
type mishap struct{ prepare, damage string }

func TestIgnoredPathsComeBack(t *testing.T) {
	for name, m := range map[string]mishap{
		"a directory, cleaned": {
			`mkdir -p data/raw data/empty; echo rows >data/raw/a.csv; ln -s raw/a.csv data/latest
			echo key >data/key; chmod 600 data/key; echo odd >"data/$(printf 'caf\351')"`,
			`git clean -qfdx`,
		},
		"a directory, edited":             {`mkdir data; echo a >data/a; echo b >data/b`, `echo x >data/a; chmod 755 data/b; echo c >data/c`},
		"a directory, replaced by a file": {`mkdir data; echo a >data/a`, `rm -r data; echo x >data`},
		"a directory that ignores itself": {`mkdir runs; echo '*' >runs/.gitignore; echo 0.3 >runs/loss`, `rm -r runs`},
		"a directory that the run made":   {`true`, `mkdir data; echo a >data/a`},
		"a large file, overwritten":       {`head -c 20000000 /dev/urandom >app.db`, `echo oops >app.db`},
		"a large file, edited in place":   {`head -c 20000000 /dev/urandom >app.db`, `printf oops | dd of=app.db bs=1 seek=9000000 conv=notrunc status=none`},

		"node_modules with no manifest": {`mkdir node_modules; echo mine >node_modules/a.js`, `rm -r node_modules`},
		"a .venv with no marker":        {`mkdir .venv; echo mine >.venv/a.py`, `rm -r .venv`},
		"node_modules with a tracked file": {
			`echo {} >package.json; mkdir node_modules; echo a >node_modules/a.js; git add -f node_modules; echo patched >node_modules/a.js`,
			`rm -r node_modules`,
		},
		"node_modules with a repository": {
			`echo {} >package.json; git init -q node_modules/fork; echo mine >node_modules/fork/a.js`,
			`rm -rf node_modules`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.sh(`printf '%s\n' data/ app.db node_modules/ .venv/ >.gitignore;` + m.prepare)
			before := w.files(".")
			w.dev(m.damage)
			w.requireChanged(before)
			w.expectUndone(before)
		})
	}
}

func TestRepositoriesInIgnoredDirectoriesComeBack(t *testing.T) {
	for name, prepare := range map[string]string{
		"a worktree": `git worktree add -q -b topic .work/topic`,
		"a clone":    `git clone -q --no-hardlinks . .work/topic`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.sh(`echo .work/ >.gitignore;` + prepare + `
				cd .work/topic; echo two >README; git commit -qam unpushed; echo new >draft`)
			const state = `cd .work/topic; git fsck --no-dangling; git log --format=%H; git status --short`
			before, want := w.files("."), w.sh(state)
			w.dev(`rm -rf .work`)
			w.expectUndone(before)
			w.expectOutput(state, want)
		})
	}
}

func TestGrantedPathsComeBack(t *testing.T) {
	for name, c := range map[string]struct{ grant, damage string }{
		"a file is deleted":     {"", `rm "$OUT/f"`},
		"all is changed":        {"", `cd "$OUT"; rm -r sub; chmod 600 f; echo new >g`},
		"moved to the checkout": {"", `mv "$OUT/sub" .`},
		"the grant is one file": {"/f", `echo oops >"$OUT/f"`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.sh(`cd "$OUT"; echo one >f; mkdir sub; echo two >sub/f`)
			inside, outside := w.files("."), w.files(w.out())
			w.dev(c.damage, "--write", w.out()+c.grant)
			w.requireChanged(outside)
			w.expectUndone(inside)
			w.expectSame(outside)
		})
	}
}

func TestARemovedRebuildableDirectoryIsNamedAndNotStored(t *testing.T) {
	for dir, markers := range map[string]string{
		"node_modules": `echo {} >package.json; echo {} >package-lock.json`,
		".venv":        `echo 'home = /usr/bin' >.venv/pyvenv.cfg; touch requirements.txt`,
		"target":       `touch Cargo.toml; echo 'Signature: 8a477f597d28d172789f06886806bc55' >target/CACHEDIR.TAG`,
	} {
		t.Run(dir, func(t *testing.T) {
			w := newRepository(t).with("DIR=" + dir)
			w.sh(`echo "$DIR/" >.gitignore; mkdir "$DIR"; head -c 4000000 /dev/urandom >"$DIR/built";` + markers)
			w.expectNamed(w.dev(`rm -r "$DIR"`), dir)
			files := w.changedFiles()
			if !slices.ContainsFunc(files, func(f changedFile) bool { return f.Path == w.path(dir) && f.Change == "deleted" && f.Note != "" }) {
				w.Errorf("the changes are %+v; want %s as deleted, with the way to rebuild it", files, dir)
			}
			if stored := w.storedBytes(); stored > 3*megabyte {
				w.Errorf("the store has %d bytes, so it holds %s", stored, dir)
			}
		})
	}
}

func TestASparseFileIsSavedAndComesBackSparse(t *testing.T) {
	for name, m := range map[string]mishap{
		"all a hole, beside the damage": {`truncate -s 5G disk.img`, `rm notes`},
		"deleted":                       {`echo head >disk.img; truncate -s 3G disk.img; echo middle >>disk.img; truncate -s 5G disk.img`, `rm disk.img`},
		"a hole is written to":          {`truncate -s 5G disk.img; echo tail >>disk.img`, `echo x | dd of=disk.img bs=1M seek=4500 conv=notrunc status=none`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.sh(m.prepare)
			before := w.files(".")
			w.dev(m.damage)
			w.expectUndone(before)
			if stored, used := w.storedBytes(), w.stat("disk.img").Blocks*512; max(stored, used) > 10*megabyte {
				w.Errorf("the store has %d bytes, and the file takes %d; want a few MB at most", stored, used)
			}
		})
	}
}

func TestTheCheckpointFlagIsObeyed(t *testing.T) {
	for name, c := range map[string]struct {
		uncontained, saves bool
		args               string
	}{
		"with containment off": {uncontained: true, saves: true, args: "run --checkpoint"},
		"require, as a word":   {saves: true, args: "run --checkpoint require"},
		"off, as a word":       {args: "dev --checkpoint off"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			if c.uncontained {
				w.configure("[projects.app]\nroot = '" + w.cwd + "'\ncontain_provider_writes = false")
			}
			before := w.files(".")
			w.expectStatus(w.launch(`rm notes`, strings.Fields(c.args)...), 0)
			w.expectOutput(`ls`, "README")
			if c.saves {
				w.expectUndone(before)
			} else if runs := w.runs(); len(runs) > 0 {
				w.Errorf("%v was saved", runs)
			}
		})
	}
}

func TestDamageToGitsRecordsIsReported(t *testing.T) {
	for name, c := range map[string]struct{ damage, path string }{
		"the logs are deleted": {`rm -rf .git/logs`, ".git/logs"},
		"the logs are expired": {`git reflog expire --expire=now --all`, ".git/logs"},
		"objects are deleted":  {`rm -rf .git/objects/??`, ".git/objects"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			before := w.everything(c.path)
			r := w.dev(c.damage)
			w.requireChanged(before)
			w.expectNamed(r, w.lastRun().ID)
			w.expectNamed(w.contain("changes"), c.path)
			w.expectUndone(before)
		})
	}
}

func TestNamesThatGitUsesAreOrdinaryElsewhere(t *testing.T) {
	t.Run("objects", func(t *testing.T) {
		w := newRepository(t)
		w.sh(`mkdir -p assets/objects; echo cube >assets/objects/cube; echo text >assets/HEAD`)
		before := w.files(".")
		w.dev(`cd assets; rm objects/cube; mkdir objects/ab objects/pack
			echo x >objects/ab/cdef0123456789abcdef0123456789abcdef01; echo x >objects/pack/pack-1.pack`)
		w.sh(`git tag later`)
		w.expectUndone(before)
	})
	for _, name := range []string{"index", "site/index", "objects/index"} {
		t.Run("make sees "+name, func(t *testing.T) {
			w := newRepository(t).with("FILE=" + name)
			w.sh(`mkdir site objects; echo one >"$FILE"; touch -d '2 hours ago' "$FILE"`)
			w.dev(`echo two >"$FILE"`)
			w.sh(`touch -d '1 hour ago' "$OUT/built"`)
			w.expectStatus(w.undo(), allUndone)
			w.expectOutput(`cat "$FILE"; find "$FILE" -newer "$OUT/built"`, "one\n"+name)
		})
	}
}
