package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/change"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/steps"
	"github.com/contain/contain/internal/term"
	"github.com/spf13/pflag"
)

// A history is the saved runs, as seen from one directory.
type history struct {
	*checkpoint.History
	home string
	dir  string // where to look for the last run
	// inside is the run that this process is in, if its Run is set.
	inside steps.Client
}

// addHistoryFlags serves changes and undo, which take flags after RUN too.
func addHistoryFlags(flags *pflag.FlagSet) (root *string) {
	flags.SetInterspersed(true)
	return flags.String("root", "", "look for runs in this `DIR`, which need not exist any more (default: the current directory)")
}

func openHistory(ctx context.Context, root string) (*history, error) {
	if !filepath.IsAbs(root) {
		cwd, err := workingDir()
		if err != nil {
			return nil, err
		}
		root = fspath.Join(cwd, root)
	}
	env := environ.Own()
	inside, isInside := steps.Inside(env)
	if isInside {
		// A run that does not answer has ended, or has been killed.
		if _, err := inside.Save(ctx, store.Quiet, ""); err != nil {
			inside = steps.Client{}
		}
	}
	saved, err := checkpoint.Open(ctx, checkpoint.User{Env: env, Progress: notice})
	if err != nil {
		return nil, err
	}
	saved.JustSaved = inside.Run
	return &history{History: saved, home: env.Home, dir: fspath.Resolve(root), inside: inside}, nil
}

// workingDir asks the shell if the directory has been deleted.
func workingDir() (string, error) {
	dir, _ := os.Getwd()
	dir = cmp.Or(dir, os.Getenv("PWD"))
	if !filepath.IsAbs(dir) {
		return "", errors.New("cannot find the current directory; pass --root with an absolute path")
	}
	return fspath.Resolve(dir), nil
}

// A target is what the arguments [RUN[.STEP]] [-- PATH...] name.
type target struct {
	run   *store.Record
	step  int
	paths []string
}

// findRun returns the run and the step that the arguments name. The default is the
// run that this process is in, or else the last one here.
func (h *history) findRun(args []string) (t target, err error) {
	if len(args) == 1 && args[0] == "" {
		return t, errors.New("the run's id is empty")
	}
	if len(args) > 1 {
		return t, errors.New("name at most one run")
	}
	id, step, err := timeline.ParseName(strings.Join(args, ""))
	if err != nil {
		return t, err
	}
	run, err := h.Find(h.dir, cmp.Or(id, h.inside.Run))
	return target{run: run, step: step}, err
}

// readTarget takes the number of arguments before the "--", or -1.
func (h *history) readTarget(args []string, dash int) (t target, err error) {
	// A list of paths that expanded to nothing must not stand for everything.
	if dash == len(args) {
		return t, errors.New("no path follows --")
	}
	if dash < 0 {
		dash = len(args)
	}
	t, err = h.findRun(args[:dash])
	looksLikePath := dash > 0 && (dash > 1 || strings.Trim(args[0], ".0123456789abcdef") != "")
	if err != nil && looksLikePath {
		return t, fmt.Errorf("%w; paths go after --", err)
	}
	if err == nil {
		t.paths, err = h.PathsIn(t.run, h.dir, args[dash:])
	}
	return t, err
}

// hintAtEarlierRun helps someone who ran a harmless command after the damage.
func (h *history) hintAtEarlierRun(run *store.Record, subcommand string) {
	if run.Steps > 0 && run.Counts == (store.Counts{}) {
		term.Say("its steps add up to no change; see contain changes --steps %s", run.ID)
	}
	if !run.ChangedNothing() {
		return
	}
	for _, r := range h.All() {
		// Once .git is deleted, a run in a subdirectory has that as its checkout.
		isHere := fspath.Within(string(r.Root), string(run.Root))
		if (isHere || r.Checkout == run.Checkout) && r.Started.Before(run.Started) && r.Undoes == "" && !r.ChangedNothing() {
			term.Say("the last run that changed something is %s; see contain %s %s", r.ID, subcommand, r.ID)
			return
		}
	}
}

func (h *history) heading(run *store.Record) string {
	return fmt.Sprintf("run %s, %s, in %s: %s", run.ID, showTime(run.Started), h.showRoot(run), showCommand(run))
}

func (h *history) showRoot(run *store.Record) string {
	return checkpoint.ShowPath("", h.home, string(run.Root))
}

func (h *history) showPath(run *store.Record, path string, isDir bool) string {
	shown := checkpoint.ShowPath(string(run.Root), h.home, path)
	if isDir {
		return shown + "/"
	}
	return shown
}

// showRef also names the ref's repository, unless that is the checkout's own.
func (h *history) showRef(run *store.Record, ref change.Ref) string {
	isOwn := ref.GitDir == string(run.GitDir) || ref.GitDir == string(run.Root)+"/.git"
	isCommon := ref.GitDir == string(run.CommonDir) && ref.Name != "HEAD"
	if isOwn || isCommon {
		return term.Quote(ref.Name)
	}
	return term.Quote(ref.Name) + " in " + h.showPath(run, ref.GitDir, false)
}

// showRefValue shortens an object's id as git does.
func showRefValue(value string) string {
	if target, symbolic := strings.CutPrefix(value, "ref: "); symbolic {
		return term.Quote(target)
	}
	return cmp.Or(value[:min(len(value), 12)], "nothing")
}

func showTime(t time.Time) string { return t.Local().Format(time.DateTime) }

func showCommand(run *store.Record) string {
	const most = 60
	var words []string
	for _, word := range run.Command {
		words = append(words, term.Quote(string(word)))
	}
	text := []rune(strings.Join(words, " "))
	if len(text) > most {
		return string(text[:most]) + "..."
	}
	return string(text)
}
