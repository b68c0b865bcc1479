// Package plan turns a run's settings and the catalogue into a [core.Policy].
//
// It checks the whole policy, paths that do not exist yet included, before
// anything is created. What `contain policy` shows and what a launch enforces
// are the same [Plan].
package plan

import (
	"fmt"
	"os"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A Plan is a valid policy, and what to do before it is used.
type Plan struct {
	Policy      core.Policy // the root, the grants that exist, the gaps and the restrictions
	Directories []string    // to create without a grant
	Notices     []string
	Choices     // with none left open

	// What the provider's binding and the presets add to the command.
	Insertions []catalog.Insertion
	Variables  []catalog.Variable
	Offer      *catalog.Offer

	firstFiles []catalog.FirstFile
	missing    []request
	presets    []catalog.Preset
	site       catalog.Site
}

// A planner works out one Plan.
type planner struct {
	Plan
	settings Settings
	env      environ.Env
	root     string // resolved
	home     string // resolved; the command's, which may not be this process's
}

// New checks the settings for a command with the environment e and the
// arguments args, of which there may be none. It changes nothing.
func New(s Settings, e environ.Env, args []string) (Plan, error) {
	p := newPlanner(s, e)
	steps := []func() error{p.checkHome, p.findPresets, p.grant, p.acceptGaps, p.restrict}
	for _, step := range steps {
		if err := step(); err != nil {
			return Plan{}, err
		}
	}
	p.checkConfigIsOutside()
	p.checkDir()
	if err := p.inspect(args); err != nil {
		return Plan{}, err
	}
	return p.Plan, nil
}

// ForDirectories is [New] for a caller that has nothing but a root and further
// paths, which are created as directories if they are missing. No binding applies.
func ForDirectories(root string, paths []string, e environ.Env) (Plan, error) {
	p := newPlanner(Settings{Root: root}, e)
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

func newPlanner(s Settings, e environ.Env) *planner {
	p := &planner{settings: s, env: e, root: fspath.Resolve(s.Root), home: fspath.Resolve(e.Home)}
	p.site = catalog.Site{Env: e, Root: p.root}
	return p
}

// Missing returns the further grants, which a run creates first.
func (p Plan) Missing() (grants []core.Grant) {
	for _, r := range p.missing {
		grants = append(grants, r.missingGrant())
	}
	return grants
}

// Covers reports whether the resolved path will be writable.
func (p Plan) Covers(path string) bool {
	return p.Policy.Covers(path) || slices.ContainsFunc(p.missing, func(r request) bool { return fspath.Within(r.route.Path, path) })
}

// Aftermath returns warnings about the state in which the command has left its tools.
func (p Plan) Aftermath() (notices []string) {
	for _, preset := range p.presets {
		if preset.Aftermath != nil {
			notices = append(notices, preset.Aftermath(p.site, p.Covers)...)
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
	if !fspath.IsDir(p.root) || p.home == "" || !fspath.Within(p.root, p.home) {
		return nil
	}
	advice := "use one project's directory as the root"
	if own, _ := os.UserHomeDir(); own != p.env.Home || p.root != p.home {
		advice += ", and if this HOME is the agent's own, put it beside the checkout"
	}
	return fmt.Errorf("%w: %q would open the home directory (HOME is %q); %s", core.ErrRootTooBroad, p.root, p.env.Home, advice)
}

func (p *planner) acceptGaps() (err error) {
	for _, gap := range p.settings.Gaps {
		if p.Policy, err = p.Policy.Accept(gap); err != nil {
			return p.settings.Config.blame(p.settings.Config.keyOf(Gaps, string(gap)), err)
		}
	}
	return nil
}

// checkDir warns of a directory that the caller chose for the command, and that it cannot write.
func (p *planner) checkDir() {
	if p.env.Dir == "" {
		return
	}
	if dir := fspath.Resolve(p.env.Abs(".")); !p.Covers(dir) {
		p.notice("the command starts in %q, which is outside the root %q, so it cannot write there; check Dir and ContainmentRoot", dir, p.root)
	}
}

func (p *planner) checkConfigIsOutside() {
	path := p.settings.Config.Path
	if config := fspath.Follow(path); p.Covers(config.Path) || slices.ContainsFunc(config.Links, p.Covers) {
		p.notice("the command can write the config %q, and so widen later runs; keep it outside the writable paths", path)
	}
}
