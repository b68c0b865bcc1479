package launch

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/plan"
)

// supplyHooks has the command's agents report to the run's recorder.
func (r *run) supplyHooks(e *environ.Env) {
	hooks := plan.Hooks(r.plan, r.steps.Dir)
	r.notify(hooks.Notices...)
	// Another user could not enter the directory.
	if owner := ownerOf(r.cmd); hooks.IsEmpty() || owner != nil && owner.UID != os.Geteuid() || r.mayBeHidden(r.steps.Dir) {
		return
	}
	program := filepath.Join(r.steps.Dir, "hook")
	if err := r.writeHooks(program, hooks.Files); err != nil {
		r.notify("steps get no labels, since the agent's hooks cannot be written: " + err.Error())
		return
	}
	e.Set(catalog.HookVariable, program)
	for _, v := range hooks.Variables {
		e.Set(v.Name, v.Value)
	}
	for _, insertion := range slices.Backward(hooks.Insert) {
		r.plan.Args = slices.Insert(slices.Clone(r.plan.Args), insertion.Before, insertion.Arg)
	}
}

// mayBeHidden reports whether a private /tmp may cover a path.
func (r *run) mayBeHidden(path string) bool {
	restrictions := r.policy.Restrictions()
	return restrictions.PrivateTemp.On() && restrictions.Namespaces.On() && fspath.Within("/tmp", fspath.Resolve(path))
}

// writeHooks also puts this program at the path, as a link if the command can see it and cannot remove it.
func (r *run) writeHooks(program string, files map[string]string) error {
	for path, text := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if !r.mayBeHidden(self) && !r.policy.Covers(fspath.Resolve(self)) {
		return os.Symlink(self, program)
	}
	return copyProgram(self, program)
}

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
