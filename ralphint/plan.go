package ralphint

import (
	"fmt"
	"os/exec"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint/internal/draft"
	"github.com/contain/contain/ralphint/internal/platform"
)

// A Plan is what a contained run would be given. [Start] works from the same values.
type Plan struct {
	Policy      core.Policy  // the root, the grants that exist, and the accepted gaps
	Missing     []core.Grant // further grants, which a run creates first
	Directories []string     // directories that a run creates if they are missing, but does not grant
	Notices     []string     // what a run passes to Options.OnNotice
}

// NewPlan checks o, which needs a ContainmentRoot, and changes nothing. Of cmd
// it reads the arguments, environment and directory; it may be an empty Cmd.
func NewPlan(cmd *exec.Cmd, o Options) (Plan, error) {
	d, err := newDraft(cmd, environOf(cmd), o)
	return Plan(d), err
}

// Probe asks this system's backend what it would enforce; see [core.Backend].
func (p Plan) Probe() (core.Support, error) { return platform.Backend().Probe(p.Policy) }

func newDraft(cmd *exec.Cmd, e environ, o Options) (draft.Draft, error) {
	d, err := draftPolicy(e, o)
	if err != nil {
		return draft.Draft{}, o.blame(e, err)
	}
	root := d.Policy.Root()
	if config := draft.Follow(o.configPath); d.Covers(config.Path) || slices.ContainsFunc(config.Links, d.Covers) {
		d.Notices = append(d.Notices, fmt.Sprintf("the command can write the config %q, and so widen later runs; keep it outside the writable paths", o.configPath))
	}
	if traps := builtinFor(o.Binding.Name).traps; traps != nil && len(cmd.Args) > 0 {
		d.Notices = append(d.Notices, traps(e, root, cmd.Args[1:])...)
	}
	return d, checkScratch(root)
}

func draftPolicy(e environ, o Options) (draft.Draft, error) {
	r := draft.Request{Root: o.ContainmentRoot, Home: e.home, Elsewhere: func() []string {
		paths := statePaths(e)
		for _, path := range o.providerPaths {
			paths = append(paths, e.expand(path))
		}
		return paths
	}}
	for _, path := range o.ContainmentWritePaths {
		r.Grants = append(r.Grants, core.Grant{Path: path, Origin: core.OriginFlag, Reason: "named by the caller"})
	}
	r.Grants = append(r.Grants, o.configGrants...)
	if err := o.Binding.checkMissing(e); err != nil {
		return draft.Draft{}, err
	}
	grants, dirs := o.Binding.needs(e)
	r.Grants, r.Directories = append(r.Grants, grants...), dirs
	for _, preset := range slices.Compact(slices.Sorted(slices.Values(o.Presets))) {
		grants, err := preset.grants(e, draft.Follow(o.ContainmentRoot).Path)
		if err != nil {
			return draft.Draft{}, err
		}
		r.Grants = append(r.Grants, grants...)
	}
	d, err := draft.New(r)
	if err == nil {
		d.Policy, err = d.Policy.Accept(o.AcceptGaps...)
	}
	return d, err
}
