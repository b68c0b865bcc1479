// Package setup installs the shims and the line in the shells' rc files, and takes them out again.
package setup

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/tools/internal/shim"
	"github.com/contain/contain/tools/internal/userfile"
)

// A Change is what is left to do. Working it out changes nothing.
type Change struct {
	Steps []string // for people; none if there is nothing to do

	env     environ.Env
	home    string            // of the shims
	scripts map[string]string // nil to remove that home
	edits   []edit
}

type edit struct {
	file    userfile.File
	text    string
	deletes bool
}

func newChange(e environ.Env) (*Change, error) {
	c := &Change{env: e, home: catalog.ShimHome(e)}
	if !filepath.IsAbs(e.Home) {
		return nil, errors.New("HOME does not name your home directory; set it")
	}
	if strings.ContainsAny(c.home, ":\n") {
		return nil, fmt.Errorf("PATH cannot hold %q; set XDG_STATE_HOME to a directory without a colon or a newline", c.home)
	}
	return c, nil
}

// Install plans shims that start the program contain.
func Install(e environ.Env, contain string) (*Change, error) {
	c, err := newChange(e)
	if err != nil {
		return nil, err
	}
	var installed []string
	for _, b := range catalog.Bindings {
		// A shim stays while its agent is off PATH, as under another version of node.
		program, hasShim := shim.Program(b.Name, e), !fspath.IsMissing(filepath.Join(shim.Dir(e), b.Name))
		if program != "" || hasShim {
			installed = append(installed, b.Name)
		}
		if program != "" && !hasShim {
			c.step("start %s (%s) under contain dev", b.Name, c.show(program))
		}
	}
	c.scripts = scripts(c.home, contain, installed)
	if len(c.staleScripts()) > 0 {
		c.step("write the shims in %s", c.show(c.home))
	}
	wanted := slices.DeleteFunc(rcFiles(e), func(rc rcFile) bool { return !rc.isWanted })
	if len(wanted) == 0 {
		return nil, fmt.Errorf("your shell, %q, is not bash, zsh or fish, and your home has no rc file of theirs; "+
			"run SHELL=bash contain setup, and put %q first on PATH yourself", e.Get("SHELL"), shim.Dir(e))
	}
	for _, rc := range wanted {
		file, err := userfile.Read(rc.path)
		if err != nil {
			return nil, err
		}
		command := c.command(rc.dialect)
		if err := c.edit(edit{file: file, text: withLine(file.Text, file.Exists(), command)}, "put one line in"); err != nil {
			return nil, fmt.Errorf("%w, so nothing was changed; make it writable, or add this line yourself, and run contain setup again: %s %s", err, command, marker)
		}
	}
	return c, nil
}

// Remove plans the undoing of [Install].
func Remove(e environ.Env) (*Change, error) {
	c, err := newChange(e)
	if err != nil {
		return nil, err
	}
	for _, rc := range rcFiles(e) {
		file, err := userfile.Read(rc.path)
		if err != nil {
			return nil, err
		}
		rest, isOurs := withoutLine(file.Text)
		if err := c.edit(edit{file: file, text: rest, deletes: isOurs}, "take contain's line out of"); err != nil {
			return nil, fmt.Errorf("%w, so nothing was changed; make it writable, or delete the line with %q yourself, and run this again", err, marker)
		}
	}
	if fspath.IsDir(c.home) {
		c.step("delete the shims in %s", c.show(c.home))
	}
	return c, nil
}

// command names the init file by way of $HOME, so that dotfiles fit the next machine.
func (c *Change) command(d dialect) string {
	path := filepath.Join(c.home, d.initName)
	if rest, isInHome := strings.CutPrefix(path, filepath.Clean(c.env.Home)+"/"); isInHome {
		return fmt.Sprintf(d.line, `"$HOME"`+term.Quote("/"+rest))
	}
	return fmt.Sprintf(d.line, d.quote(path))
}

// edit adds an edit that changes something. Two shells may share a file.
func (c *Change) edit(e edit, verb string) error {
	if e.text == e.file.Text || slices.ContainsFunc(c.edits, func(other edit) bool { return other.file.Target == e.file.Target }) {
		return nil
	}
	where := c.show(e.file.Path)
	if _, err := os.Readlink(e.file.Path); err == nil {
		where += ", which stays a link to " + c.show(e.file.Target)
	}
	c.step("%s %s", verb, where)
	c.edits = append(c.edits, e)
	return e.file.CheckWritable()
}

func (c *Change) step(format string, args ...any) {
	c.Steps = append(c.Steps, fmt.Sprintf(format, args...))
}

func (c *Change) show(path string) string { return term.Escape(fspath.Shorten(c.env.Home, path)) }

func (c *Change) staleScripts() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.scripts)), func(name string) bool {
		path := filepath.Join(c.home, name)
		info, err := os.Stat(path)
		return err == nil && info.Mode()&0o100 != 0 && string(fspath.Peek(path)) == c.scripts[name]
	})
}

// Apply makes the change. After an error, the rc files are as they were.
func (c *Change) Apply() error {
	isFirst := !fspath.IsDir(c.home)
	err := c.writeScripts()
	if err == nil {
		err = c.applyEdits()
	}
	if err != nil && isFirst || err == nil && c.scripts == nil {
		err = errors.Join(err, os.RemoveAll(c.home))
	}
	return err
}

func (c *Change) writeScripts() error {
	for _, name := range c.staleScripts() {
		file, err := userfile.Read(filepath.Join(c.home, name))
		if err != nil {
			return err
		}
		if err := file.Replace(c.scripts[name]); err != nil {
			return err
		}
		if err := os.Chmod(file.Path, 0o700); err != nil {
			return err
		}
	}
	return nil
}

func (c *Change) applyEdits() error {
	for i, e := range c.edits {
		err := e.apply()
		if err == nil {
			continue
		}
		for _, done := range c.edits[:i] {
			now, readErr := userfile.Read(done.file.Path)
			if err = errors.Join(err, readErr); readErr == nil {
				err = errors.Join(err, edit{file: now, text: done.file.Text, deletes: !done.file.Exists()}.apply())
			}
		}
		return err
	}
	return nil
}

func (e edit) apply() error {
	if e.deletes {
		return os.Remove(e.file.Target)
	}
	return e.file.Replace(e.text)
}
