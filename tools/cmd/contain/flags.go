package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/ralphint"
	"github.com/spf13/pflag"
)

// policyFlags are the flags that every subcommand with a policy shares.
type policyFlags struct {
	root, provider, project, config string
	profile, scratch, namespaces    string
	write, with, gaps               []string
	protect, isolate, sockets       []string
}

func addPolicyFlags(flags *pflag.FlagSet) *policyFlags {
	f := new(policyFlags)
	flags.StringVar(&f.root, "root", "", "the checkout, as an absolute `DIR` (default: the current directory, or in dev its git top level)")
	flags.Func("write", "also allow changes to `PATH`, which must exist; repeatable", appendOne(&f.write))
	flags.Func("with", "add the grants of a `PRESET`: {choices}; repeatable", appendList(&f.with))
	flags.StringVar(&f.provider, "provider", "", "use the binding of this `NAME` (default: the command's base name)")
	flags.StringVar(&f.project, "project", "", "use the config's project of this `NAME` (default: those whose root matches)")
	flags.StringVar(&f.config, "config", "", "read this `FILE` (default: contain/config.toml in your config directory)")
	flags.Func("accept-gap", "run with this `GAP` open: {choices}; repeatable", appendList(&f.gaps))
	flags.StringVar(&f.profile, "profile", "", "take the defaults of a `PROFILE`: {choices}")
	flags.StringVar(&f.scratch, "scratch", "", "the `PLACE` of the temp directory: inside or outside the checkout")
	flags.StringVar(&f.namespaces, "namespaces", "", "the `MODE` for using Linux namespaces: {choices}")
	flags.Func("protect", "keep `PATH` read-only, although it lies in a grant; repeatable", appendOne(&f.protect))
	flags.Func("isolate", "cut the run off from outside processes, by `KIND`: {choices}; repeatable", appendList(&f.isolate))
	flags.Func("socket", "with sockets isolated, still allow the socket at `PATH`; repeatable", appendOne(&f.sockets))
	return f
}

// appendOne and appendList stand for pflag's StringArray and StringSlice, each of
// which sets up a CSV writer at every launch, only to spell its empty default.
func appendOne(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, value)
		return nil
	}
}

// appendList takes values with commas between them.
func appendList(list *[]string) func(string) error {
	return func(text string) error {
		values, err := csv.NewReader(strings.NewReader(text)).Read()
		*list = append(*list, values...)
		return err
	}
}

// options merges the flags with the config, and fills in f.root and f.config.
func (f *policyFlags) options(args []string) (ralphint.Options, error) {
	cwd, err := os.Getwd()
	if err != nil && f.root == "" {
		return ralphint.Options{}, fmt.Errorf("cannot find the current directory: %w; pass --root", err)
	}
	file, err := ralphint.LoadConfig(f.config)
	if err != nil {
		return ralphint.Options{}, err
	}
	f.config = file.Path()
	for _, warning := range file.Warnings() {
		notice(warning)
	}
	selection := ralphint.Selection{Project: f.project, Provider: f.provider}
	if len(args) > 0 {
		selection.Command = args[0]
	}
	if f.root == "" {
		f.root = f.defaultRoot(cwd, file, selection)
	}
	selection.Root = f.root
	o, err := file.Options(selection)
	if err != nil {
		return ralphint.Options{}, err
	}
	return f.addTo(o, cwd)
}

// defaultRoot is the git top level if a run there would have the dev profile,
// and otherwise the current directory. A project whose root is the current
// directory keeps it, because its settings would not apply to the top level.
func (f *policyFlags) defaultRoot(cwd string, file ralphint.Config, selection ralphint.Selection) string {
	mayBeDev := ralphint.Profile(f.profile) == ralphint.ProfileDev || f.profile == "" && !fspath.IsMissing(file.Path())
	if !mayBeDev {
		return cwd
	}
	top, warning := plan.DevRoot(cwd, environ.Own())
	if top != cwd && isProjectRoot(cwd, file) {
		return cwd
	}
	selection.Root = top
	atTop, _ := file.Options(selection) // an error shows again for the root that is chosen
	if cmp.Or(ralphint.Profile(f.profile), atTop.Profile) != ralphint.ProfileDev {
		return cwd
	}
	if warning != "" {
		notice(warning)
	}
	return top
}

// isProjectRoot counts a mistake in the settings for dir too, so that it is reported.
func isProjectRoot(dir string, file ralphint.Config) bool {
	o, err := file.Options(ralphint.Selection{Root: dir})
	return err != nil || o.Scope.ProjectID != ""
}

// addTo returns o with the flags, which add to its lists and replace its other settings.
func (f *policyFlags) addTo(o ralphint.Options, cwd string) (ralphint.Options, error) {
	signals, sockets, err := config.ParseIsolation(f.isolate)
	if err != nil {
		return ralphint.Options{}, err
	}
	o.IsolateSignals, o.IsolateSockets = cmp.Or(signals, o.IsolateSignals), cmp.Or(sockets, o.IsolateSockets)
	o.Profile = cmp.Or(ralphint.Profile(f.profile), o.Profile)
	o.Scratch = cmp.Or(ralphint.Scratch(f.scratch), o.Scratch)
	o.Namespaces = cmp.Or(core.Mode(f.namespaces), o.Namespaces)
	o.ContainmentWritePaths, o.Protect, o.Sockets = fromDir(cwd, f.write), fromDir(cwd, f.protect), fromDir(cwd, f.sockets)
	for _, name := range f.with {
		o.Presets = append(o.Presets, ralphint.Preset(name))
	}
	for _, name := range f.gaps {
		o.AcceptGaps = append(o.AcceptGaps, core.Gap(name))
	}
	o.OnNotice = notice
	return o, nil
}

// fromDir reads paths relative to dir. Without a dir they stay relative, and are refused later.
func fromDir(dir string, paths []string) (absolute []string) {
	if dir == "" {
		return paths
	}
	for _, path := range paths {
		absolute = append(absolute, fspath.Join(dir, path))
	}
	return absolute
}

// choices returns the values of the flags that have this placeholder in their help.
func choices(placeholder string) (values []string) {
	switch placeholder {
	case "PRESET":
		for _, preset := range ralphint.Presets() {
			values = append(values, string(preset))
		}
	case "GAP":
		for _, gap := range core.Gaps() {
			values = append(values, string(gap))
		}
	case "PROFILE":
		return []string{string(ralphint.ProfileStrict), string(ralphint.ProfileDev)}
	case "PLACE":
		return []string{string(ralphint.ScratchInside), string(ralphint.ScratchOutside)}
	case "MODE":
		return []string{string(core.ModeOff), string(core.ModeAuto), string(core.ModeRequire)}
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

func offNotice(o ralphint.Options) string {
	return fmt.Sprintf("containment is off: project %q sets contain_provider_writes = false", o.Scope.ProjectID)
}

// newCommand leaves a failed search in Err, so that a bad policy is reported first.
func newCommand(args []string) (*exec.Cmd, error) {
	if len(args) == 0 {
		return nil, fmt.Errorf("%w; put it after --", core.ErrNoCommand)
	}
	path, err := core.LookPath(args[0])
	return &exec.Cmd{Path: cmp.Or(path, args[0]), Args: args, Err: err}, nil
}
