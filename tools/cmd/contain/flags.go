package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/ralphint"
	"github.com/spf13/pflag"
)

// policyFlags are the flags that every subcommand with a policy shares.
type policyFlags struct {
	root, provider, project, config string
	write, with, gaps               []string
}

func addPolicyFlags(flags *pflag.FlagSet) *policyFlags {
	f := new(policyFlags)
	flags.StringVar(&f.root, "root", "", "the checkout, as an absolute `DIR` (default: the current directory)")
	flags.StringArrayVar(&f.write, "write", nil, "also allow changes to `PATH`, which must exist; repeatable")
	flags.StringSliceVar(&f.with, "with", nil, "add the grants of a `PRESET`: "+strings.Join(presetNames(), ", ")+"; repeatable")
	flags.StringVar(&f.provider, "provider", "", "use the binding of this `NAME` (default: the command's base name)")
	flags.StringVar(&f.project, "project", "", "use the config's project of this `NAME` (default: those whose root matches)")
	flags.StringVar(&f.config, "config", "", "read this `FILE` (default: contain/config.toml in your config directory)")
	flags.StringSliceVar(&f.gaps, "accept-gap", nil, "run with this `GAP` open: metadata or truncate; repeatable")
	return f
}

func presetNames() (names []string) {
	for _, p := range ralphint.Presets() {
		names = append(names, string(p))
	}
	return names
}

// options merges the flags with the config, and fills in f.root and f.config.
func (f *policyFlags) options(args []string) (ralphint.Options, error) {
	cwd, cwdErr := os.Getwd()
	if f.root = cmp.Or(f.root, cwd); f.root == "" {
		return ralphint.Options{}, fmt.Errorf("cannot find the current directory: %w; pass --root", cwdErr)
	}
	config, err := ralphint.LoadConfig(f.config)
	if err != nil {
		return ralphint.Options{}, err
	}
	f.config = config.Path()
	for _, warning := range config.Warnings() {
		notice(warning)
	}
	selection := ralphint.Selection{Root: f.root, Project: f.project, Provider: f.provider}
	if len(args) > 0 {
		selection.Command = args[0]
	}
	o, err := config.Options(selection)
	if err != nil {
		return ralphint.Options{}, err
	}
	for _, path := range f.write {
		if cwd != "" && !filepath.IsAbs(path) {
			path = cwd + string(filepath.Separator) + path // filepath.Join would misread "link/.."
		}
		o.ContainmentWritePaths = append(o.ContainmentWritePaths, path)
	}
	for _, name := range f.with {
		o.Presets = append(o.Presets, ralphint.Preset(name))
	}
	for _, name := range f.gaps {
		o.AcceptGaps = append(o.AcceptGaps, core.Gap(name))
	}
	o.OnNotice = notice
	return o, nil
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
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
