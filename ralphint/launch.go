package ralphint

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint/internal/platform"
)

// A launch is the state that Start and Supervise share: all but the waiting.
type launch struct {
	Options
	cmd     *exec.Cmd
	project string // what the declarations are relative to

	// Unset for an unconfined run:
	policy  core.Policy
	scratch *scratch
	watch   func(core.Refusal)
	ended   func() error
}

// prepare admits and checks the run, and only then creates what it needs.
func prepare(cmd *exec.Cmd, o Options) (*launch, error) {
	l := &launch{Options: o, cmd: cmd, project: o.ContainmentRoot}
	admission, err := Admit(o.ContainmentRoot != "", o.Binding, platform.Unsupported())
	if err != nil {
		return nil, l.abort(err)
	}
	if admission == Unconfined {
		if l.project, err = filepath.Abs(cmd.Dir); err != nil {
			return nil, err
		}
		return l, l.checkCommand()
	}
	e := environOf(cmd)
	d, err := newDraft(cmd, e, o)
	if err != nil {
		return nil, err
	}
	if err := l.checkCommand(); err != nil {
		return nil, err
	}
	if l.policy, err = d.Create(platform.Owner(cmd)); err != nil {
		return nil, err
	}
	if l.scratch, err = newScratch(l.policy.Root(), platform.Owner(cmd)); err != nil {
		return nil, err
	}
	cmd.Env = redirect(e, l.policy, l.scratch.name)
	if o.OnRefusal != nil {
		advice := newAdvisor(e, l.policy)
		l.watch = func(r core.Refusal) { o.OnRefusal(Refusal{r, advice.fix(r)}) }
	}
	o.notify(d.Notices...)
	return l, nil
}

func (l *launch) checkCommand() error {
	var notFound *exec.Error
	switch {
	case errors.As(l.cmd.Err, &notFound):
		return &core.ExecError{Name: notFound.Name, Err: notFound.Err}
	case l.cmd.Path == "":
		return core.ErrNoCommand
	}
	return cmp.Or(l.cmd.Err, l.Declarations.Check(l.project))
}

func (l *launch) contained() bool { return l.scratch != nil }

// abort undoes a launch that failed with err, and records a refused admission.
func (l *launch) abort(err error) error {
	l.removeScratch()
	if l.Events == nil || !errors.Is(err, ErrProviderIncapable) && !errors.Is(err, core.ErrContainmentUnavailable) {
		return err
	}
	payload := Payload{Provider: cmp.Or(l.Binding.Name, filepath.Base(l.cmd.Path)), Reason: err.Error()}
	if sinkErr := l.Events(NewEvent(EventAdmissionRefused, l.Scope, payload)); sinkErr != nil {
		return fmt.Errorf("%w (and the event was not recorded: %w)", err, sinkErr)
	}
	return err
}

// finish follows the command's exit.
func (l *launch) finish() error {
	l.removeScratch()
	if l.contained() {
		if err := l.ended(); err != nil {
			l.notify("some refusals may be missing: " + err.Error())
		}
	}
	return l.Declarations.Check(l.project)
}

func (l *launch) removeScratch() {
	if !l.contained() {
		return
	}
	if err := l.scratch.remove(); err != nil {
		l.notify(fmt.Sprintf("cannot remove the scratch directory %q: %v; delete it yourself",
			filepath.Join(l.policy.Root(), stateDir, l.scratch.name), errors.Unwrap(err)))
	}
}
