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
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
	"github.com/spf13/pflag"
)

// A history is the saved runs, as seen from one directory.
type history struct {
	*checkpoint.History
	home string
	dir  string // where to look for the last run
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
	saved, err := checkpoint.Open(ctx, env.Home, env.Get, notice)
	if err != nil {
		return nil, err
	}
	return &history{History: saved, home: env.Home, dir: fspath.Resolve(root)}, nil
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

// findRun returns the run that the arguments name, or the last one here.
func (h *history) findRun(args []string) (*store.Record, error) {
	if len(args) == 1 && args[0] == "" {
		return nil, errors.New("the run's id is empty")
	}
	if len(args) > 1 {
		return nil, errors.New("name at most one run")
	}
	return h.Find(h.dir, strings.Join(args, ""))
}

// hintAtEarlierRun helps someone who ran a harmless command after the damage.
func (h *history) hintAtEarlierRun(run *store.Record, subcommand string) {
	if !run.ChangedNothing() {
		return
	}
	for _, r := range h.All() {
		// Once .git is deleted, a run in a subdirectory has that as its checkout.
		isHere := fspath.Within(string(r.Root), string(run.Root))
		if isHere && r.Started.Before(run.Started) && r.Undoes == "" && !r.ChangedNothing() {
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

// row returns one line of a list of changes or steps.
func row(label, subject, note string) string {
	if note != "" {
		subject += "  (" + note + ")"
	}
	return fmt.Sprintf("  %-9s %s\n", label, subject)
}
