package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/launch"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/internal/term"
	"github.com/spf13/pflag"
)

// policyFlags are the flags that every subcommand with a policy shares.
type policyFlags struct {
	given     config.Options // to be laid over the config's
	selection config.Selection
	config    string
}

func addPolicyFlags(flags *pflag.FlagSet) *policyFlags {
	f := new(policyFlags)
	o := &f.given
	flags.Func("root", "the checkout's `DIR` (default: the current directory, or in dev its git top level)", func(dir string) error {
		f.selection.Root = absolute(dir)
		return nil
	})
	flags.Func("write", "also allow changes to `PATH`, which must exist; repeatable", appendPath(&o.ContainmentWritePaths))
	flags.Func("with", "add the grants of a `PRESET`: {choices}; repeatable", appendWords(&o.Presets))
	flags.StringVar(&f.selection.Provider, "provider", "", "use the binding of this `NAME` (default: the command's base name)")
	flags.StringVar(&f.selection.Project, "project", "", "use the config's project of this `NAME` (default: those whose root matches)")
	flags.StringVar(&f.config, "config", "", "read this `FILE` (default: contain/config.toml in your config directory)")
	flags.Func("accept-gap", "run with this `GAP` open: {choices}; repeatable", appendWords(&o.AcceptGaps))
	flags.Func("profile", "take the defaults of a `PROFILE`: {choices}", setWord(&o.Profile))
	flags.Func("scratch", "the `PLACE` of the temp directory: inside or outside the checkout", setWord(&o.Scratch))
	addSwitch(flags, "namespaces", "use Linux namespaces: on, off or auto", &o.Namespaces, config.ParseMode)
	flags.Func("protect", "keep `PATH` read-only, although it lies in a grant; repeatable", appendPath(&o.Protect))
	flags.Func("hide", "keep `PATH` from being read or changed; repeatable", appendPath(&o.Hide))
	addSwitch(flags, "isolate-signals", "refuse signals to outside processes: on, off or auto", &o.IsolateSignals, config.ParseMode)
	addSwitch(flags, "isolate-sockets", "close outside sockets: on, off or auto", &o.IsolateSockets, config.ParseMode)
	flags.Func("isolate", "turn on the last two by `KIND`: {choices}; repeatable", func(kinds string) (err error) {
		for kind := range strings.SplitSeq(kinds, ",") {
			err = cmp.Or(err, config.Isolate(o, strings.TrimSpace(kind)))
		}
		return err
	})
	flags.Func("socket", "keep the outside socket at `PATH` open; repeatable", func(path string) error {
		if !strings.HasPrefix(path, "@") { // that is an abstract socket's name
			path = absolute(path)
		}
		o.Sockets = append(o.Sockets, path)
		return nil
	})
	return f
}

// absolute leaves a path relative, to be refused later, if there is no current directory.
func absolute(path string) string {
	cwd, err := os.Getwd()
	if err != nil {
		return path
	}
	if filepath.Clean(path) == "." {
		return cwd
	}
	return fspath.Join(cwd, path)
}

func appendPath(list *[]string) func(string) error {
	return func(path string) error {
		*list = append(*list, absolute(path))
		return nil
	}
}

// appendWords takes contain's own words, in any case and with commas between them.
func appendWords[T ~string](list *[]T) func(string) error {
	return func(words string) error {
		for word := range strings.SplitSeq(strings.ToLower(words), ",") {
			*list = append(*list, T(strings.TrimSpace(word)))
		}
		return nil
	}
}

func setWord[T ~string](option *T) func(string) error {
	return func(word string) error {
		*option = T(strings.ToLower(word))
		return nil
	}
}

// plan plans a run of args, of which there may be none.
func (f *policyFlags) plan(args []string) (plan.Plan, error) {
	o, err := f.options(args)
	if err != nil {
		return plan.Plan{}, err
	}
	return launch.Plan(&exec.Cmd{Args: args}, o)
}

// options lays the flags over the config, and fills in f.selection and f.config.
func (f *policyFlags) options(args []string) (config.Options, error) {
	cwd, err := os.Getwd()
	if err != nil && f.selection.Root == "" {
		return config.Options{}, fmt.Errorf("cannot find the current directory: %w; pass --root", err)
	}
	file, err := config.Load(f.config)
	if err != nil {
		return config.Options{}, err
	}
	f.config = file.Path()
	for _, warning := range file.Warnings() {
		notice(warning)
	}
	if len(args) > 0 {
		f.selection.Command = args[0]
	}
	isImplied := f.selection.Root == ""
	if isImplied {
		f.selection.Root = f.defaultRoot(cwd, file)
	}
	o, err := file.Options(f.selection)
	if err == nil && isImplied && o.ContainmentRoot != "" && !isProjectRoot(o.ContainmentRoot, file) {
		err = plan.CheckImpliedRoot(o.ContainmentRoot, environ.Own())
	}
	o.OnNotice = notice
	return config.Merge(o, f.given), err
}

// defaultRoot is the git top level if a run there would have the dev profile,
// and otherwise the current directory. A project whose root is the current
// directory keeps it, because its settings would not apply to the top level.
func (f *policyFlags) defaultRoot(cwd string, file config.File) string {
	mayBeDev := f.given.Profile == config.ProfileDev || f.given.Profile == "" && !fspath.IsMissing(file.Path())
	if !mayBeDev {
		return cwd
	}
	top, warning := plan.DevRoot(cwd, environ.Own())
	if top != cwd && isProjectRoot(cwd, file) {
		return cwd
	}
	selection := f.selection
	selection.Root = top
	atTop, _ := file.Options(selection) // an error shows again for the root that is chosen
	if cmp.Or(f.given.Profile, atTop.Profile) != config.ProfileDev {
		return cwd
	}
	if warning != "" {
		notice(warning)
	}
	return top
}

// isProjectRoot counts a mistake in the settings for dir too, so that it is reported.
func isProjectRoot(dir string, file config.File) bool {
	o, err := file.Options(config.Selection{Root: dir})
	return err != nil || o.Scope.ProjectID != ""
}

// choices returns the values of the flags that have this placeholder in their help.
func choices(placeholder string) (values []string) {
	switch placeholder {
	case "PRESET":
		return catalog.PresetNames()
	case "GAP":
		for _, gap := range core.Gaps() {
			values = append(values, string(gap))
		}
	case "PROFILE":
		return []string{string(config.ProfileStrict), string(config.ProfileDev)}
	case "PLACE":
		return []string{string(config.ScratchInside), string(config.ScratchOutside)}
	case "KIND":
		return []string{"signals", "sockets", "none"}
	}
	return values
}

// spellOutChoices completes the flags' help texts. A launch has no need of that.
func spellOutChoices(flags *pflag.FlagSet) {
	flags.VisitAll(func(f *pflag.Flag) {
		placeholder, _ := pflag.UnquoteUsage(f)
		f.Usage = strings.Replace(f.Usage, "{choices}", strings.Join(choices(placeholder), ", "), 1)
	})
}

func notice(text string) { term.Say("%s", text) }

func offNotice(o config.Options) string {
	return fmt.Sprintf("containment is off: project %q sets contain_provider_writes = false", o.Scope.ProjectID)
}

// newCommand leaves a failed search in Err, so that a bad policy is reported first.
func newCommand(args []string) (*exec.Cmd, error) {
	if len(args) == 0 {
		return nil, fmt.Errorf("%w; put it after --", core.ErrNoCommand)
	}
	path, err := lookPath(args[0])
	return &exec.Cmd{Path: cmp.Or(path, args[0]), Args: args, Err: err}, nil
}
