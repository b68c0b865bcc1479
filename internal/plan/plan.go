// Package plan turns a run's options and the catalogue into a [Plan].
//
// It checks the whole policy, paths that do not exist yet included, before
// anything is created. What `contain policy` shows and what a launch enforces
// are the same value.
package plan

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/scratch"
)

// A Plan is all that a run will be given. Making one changes nothing.
type Plan struct {
	config.Options                // with each default filled in
	Asked          config.Options // as the caller gave them

	// Root is the checkout, resolved. A run that is not contained has the one that its
	// config was selected for, or else its own directory.
	Root string
	Env  environ.Env // the command's, before the run adds to it

	Policy      core.Policy  // the root, the grants that exist, the accepted gaps and the restrictions
	Missing     []core.Grant // further grants, which a run creates first
	Grants      []Grant      // those of Policy and Missing together, each with who asked for it
	Directories []string     // directories that a run creates if they are missing, but does not grant
	Notices     []string     // what a run passes to OnNotice

	Args      []string   // the command line as it would run
	Additions []Addition // what the binding and the presets add to the command

	TempDir      string // the run's temp directory, with X for each random character
	EndSurvivors bool
	Outside      Outside

	// Offer is a set-up step that the provider needs, for which a run asks.
	Offer *catalog.Offer

	refusedMode error           // a mode of the provider that cannot be contained
	once        map[string]bool // the notices and questions that a user hears only once
	firstFiles  []catalog.FirstFile
	toCreate    []request
	presets     []catalog.Preset
}

// A Grant is one writable path. Its Origin tells a flag's from the config's, a binding's or a preset's.
type Grant struct {
	core.Grant
	From    string // the name of that binding or preset
	Missing bool   // a run creates it
}

// An Addition is an argument or a variable that keeps a provider working inside the boundary.
type Addition struct {
	Argument string `json:"argument,omitempty"`
	Variable string `json:"variable,omitempty"` // as NAME=value
	Unset    string `json:"unset,omitempty"`    // a variable that is taken away
	Reason   string `json:"reason"`
}

// A planner works out one Plan.
type planner struct {
	Plan
	source config.Source
	home   string    // resolved; the command's, which may not be this process's
	asked  []request // all that were admitted
}

// New plans a run of cmd, of which it reads the arguments, environment and
// directory; it may be an empty Cmd. With an error, the Plan holds only o.
// See [Plan.Admit] for whether the run may start.
func New(cmd *exec.Cmd, o config.Options) (Plan, error) {
	p := &planner{Plan: Plan{Options: o, Asked: o, Env: environ.Of(cmd), Args: cmd.Args}, source: config.SourceOf(o)}
	p.Root, p.home = fspath.Resolve(o.ContainmentRoot), fspath.Resolve(p.Env.Home)
	if p.Binding.Name == "" && (len(cmd.Args) > 0 || cmd.Path != "") {
		p.Binding.Name = filepath.Base(append(slices.Clip(cmd.Args), cmd.Path)[0])
	}
	if !p.Contained() {
		p.planUnconfined()
		return p.Plan, p.checkSaving()
	}
	for _, step := range []func() error{p.fillDefaults, p.checkSaving, p.checkHome, p.findPresets, p.grant, p.checkShimsAreOutside, p.acceptGaps, p.keepOwners, p.restrict, p.placeScratch} {
		if err := step(); err != nil {
			return Plan{Options: o}, err
		}
	}
	p.listGrants()
	p.checkConfigIsOutside()
	p.checkDir()
	p.warnOfNarrowGit()
	p.inspect()
	return p.Plan, nil
}

// ForDirectories is [New] for a caller that has nothing but a root and further
// paths, which are created as directories if they are missing. No binding applies.
func ForDirectories(root string, paths []string, e environ.Env) (Plan, error) {
	p := &planner{Plan: Plan{Options: config.Options{ContainmentRoot: root}, Root: fspath.Resolve(root), Env: e}, home: fspath.Resolve(e.Home)}
	if err := p.checkHome(); err != nil {
		return Plan{}, err
	}
	var requests []request
	for _, path := range paths {
		requests = append(requests, newRequest(catalog.Need{Path: path, IfMissing: catalog.CreateDir}, core.OriginBinding, ""))
	}
	err := p.admit(requests, nil, func() []string { return nil })
	return p.Plan, err
}

// Contained reports whether the run has a boundary.
func (p Plan) Contained() bool { return p.ContainmentRoot != "" }

func (p Plan) site() catalog.Site { return catalog.Site{Env: p.Env, Root: p.Root} }

// planUnconfined warns of options that shape a boundary, in a run that has none by
// mistake. A config that turns containment off is no mistake.
func (p *planner) planUnconfined() {
	p.Root = fspath.Resolve(cmp.Or(p.source.Root, p.Env.Abs(".")))
	p.EndSurvivors = p.Options.EndSurvivors != nil && *p.Options.EndSurvivors
	shapesBoundary := len(p.Presets)+len(p.Protect)+len(p.Hide) > 0 || p.Profile == config.ProfileDev ||
		p.Namespaces.On() || p.IsolateSignals.On() || p.IsolateSockets.On() || p.Checkpoint.On()
	if shapesBoundary && p.source.Root == "" {
		p.notice("the command is not contained, so its presets, profile and restrictions have no effect; set ContainmentRoot")
	}
	// A checkpoint needs no boundary, only a checkout.
	defaults, _ := config.Defaults(p.Profile)
	if p.Checkpoint = cmp.Or(p.Checkpoint, defaults.Checkpoint); p.source.Root == "" {
		p.Checkpoint = core.ModeOff
	}
}

// fillDefaults takes from the profile what the caller left open, and checks the result.
func (p *planner) fillDefaults() error {
	defaults, err := config.Defaults(p.Profile)
	if err != nil {
		return err
	}
	p.Options = config.Merge(defaults, p.Options)
	p.EndSurvivors = *p.Options.EndSurvivors
	switch {
	case p.Scratch != config.ScratchInside && p.Scratch != config.ScratchOutside:
		return fmt.Errorf("unknown place %q for scratch space: choose inside or outside", p.Scratch)
	case p.Checkpoint != core.ModeOff && !p.Checkpoint.On():
		return fmt.Errorf("unknown mode %q for checkpoints: choose off, auto or require", p.Checkpoint)
	case p.Timeout < 0 || p.Grace < 0:
		return fmt.Errorf("the timeout (%v) and the grace period (%v) may not be negative", p.Timeout, p.Grace)
	}
	return nil
}

func (p *planner) placeScratch() error {
	if p.Scratch == config.ScratchInside {
		p.TempDir = scratch.InsidePattern(p.Root)
		return scratch.CheckInside(p.Root)
	}
	p.TempDir = scratch.OutsidePattern(scratch.Base(p.Env, p.Root))
	return nil
}

// ScratchGrant is the grant of a temp directory outside the checkout.
func ScratchGrant(dir string) core.Grant {
	return core.Grant{Path: dir, Kind: core.KindDirectory, Origin: core.OriginScratch, Reason: "this run's temp directory"}
}

// Covers reports whether the resolved path will be writable.
func (p Plan) Covers(path string) bool {
	return p.Policy.Covers(path) || slices.ContainsFunc(p.toCreate, func(r request) bool { return fspath.Within(r.route.Path, path) })
}

// Aftermath returns warnings about the state in which the command has left its tools.
func Aftermath(p Plan) (notices []string) {
	for _, preset := range p.presets {
		if preset.Aftermath != nil {
			notices = append(notices, preset.Aftermath(p.site(), p.Covers)...)
		}
	}
	return notices
}

func (p *planner) notice(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.Notices, text) {
		p.Notices = append(p.Notices, text)
	}
}

// checkHome refuses a root that holds the command's home. Package core checks
// only this process's, and cannot say that a HOME for each agent is the cause.
func (p *planner) checkHome() error {
	if !fspath.IsDir(p.Root) || p.home == "" || !fspath.Within(p.Root, p.home) {
		return nil
	}
	advice := "use one project's directory as the root"
	if own, _ := os.UserHomeDir(); own != p.Env.Home || p.Root != p.home {
		advice += ", and if this HOME is the agent's own, put it beside the checkout"
	}
	return fmt.Errorf("%w: %q would open the home directory (HOME is %q); %s", core.ErrRootTooBroad, p.Root, p.Env.Home, advice)
}

func (p *planner) acceptGaps() (err error) {
	for _, gap := range p.AcceptGaps {
		if p.Policy, err = p.Policy.Accept(gap); err != nil {
			return p.source.Blame(p.source.Keys[string(gap)], err)
		}
	}
	return nil
}

// checkDir warns of a directory that the caller chose for the command, and that it cannot write.
func (p *planner) checkDir() {
	if p.Env.Dir == "" {
		return
	}
	if dir := fspath.Resolve(p.Env.Abs(".")); !p.Covers(dir) {
		p.notice("the command starts in %q, which is outside the root %q, so it cannot write there; check Dir and ContainmentRoot", dir, p.Root)
	}
}

func (p *planner) checkConfigIsOutside() {
	path := p.source.Path
	if route := fspath.Follow(path); p.Covers(route.Path) || slices.ContainsFunc(route.Links, p.Covers) {
		p.notice("the command can write the config %q, and so widen later runs; keep it outside the writable paths", path)
	}
}
