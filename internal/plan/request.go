package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/fspath"
)

// A request is one path that something wants granted.
type request struct {
	catalog.Need
	origin core.Origin
	from   string       // the binding or preset
	key    string       // of the config, if it comes from there
	route  fspath.Route // where Path leads

	// named says that the caller gave this very path for this run. A suspect
	// symlink in it is then a notice, not a refusal.
	named bool
	// optional says that only a profile wants it. If it cannot be granted, the
	// run goes on without it, and says so.
	optional bool
}

func newRequest(need catalog.Need, origin core.Origin, key string) request {
	return request{Need: need, origin: origin, key: key, route: fspath.Follow(need.Path)}
}

func (r request) grant() core.Grant {
	return core.Grant{Path: r.Path, Origin: r.origin, Reason: r.Reason}
}

// missingGrant is the grant that r will be once it has been created.
func (r request) missingGrant() core.Grant {
	kind := core.KindDirectory
	if r.IfMissing == catalog.CreateFile {
		kind = core.KindFile
	}
	return core.Grant{Path: r.route.Path, Kind: kind, Origin: r.origin, Reason: r.Reason}
}

// callerRequests are the paths that the flags and the config's projects name.
func (p *planner) callerRequests() (requests []request) {
	for _, path := range p.ContainmentWritePaths {
		r := newRequest(catalog.Need{Path: path, Reason: "named by the caller"}, core.OriginFlag, "")
		r.named = true
		requests = append(requests, r)
	}
	for _, entry := range p.source.Write {
		need := catalog.Need{Path: p.Env.Expand(entry.Path), Reason: entry.Reason}
		requests = append(requests, newRequest(need, core.OriginConfig, entry.Key))
	}
	return requests
}

// providerRequests returns the binding's grants, and the directories that must only exist.
func (p *planner) providerRequests() (grants, directories []request, err error) {
	provider := p.Binding
	directory := func(path, reason, key string) request {
		r := newRequest(catalog.Need{Path: p.Env.Expand(path), IfMissing: catalog.CreateDir, Reason: reason}, core.OriginBinding, key)
		r.from = provider.Name
		return r
	}
	var bindings []catalog.Binding
	builtin, known := catalog.BindingFor(provider.Name)
	if known && provider.WritePaths == nil {
		bindings = []catalog.Binding{builtin}
	} else if !known && provider.WritePaths == nil && p.Profile == config.ProfileDev {
		bindings = catalog.BindingsInShell(p.Env, p.Args)
	}
	for _, binding := range bindings {
		write, create := binding.Paths(p.Env)
		for _, path := range write {
			r := directory(path, binding.Name+"'s own state ("+binding.Evidence()+")", "")
			r.from, r.optional = binding.Name, !known
			grants = append(grants, r)
		}
		for _, path := range create {
			directories = append(directories, directory(path, "", ""))
		}
		p.firstFiles = append(p.firstFiles, binding.Files...)
	}
	if provider.WritePaths != nil {
		p.firstFiles = builtin.Files // other paths do not make it another program
	}
	for _, path := range provider.WritePaths {
		r := directory(path, "declared for "+cmp.Or(provider.Name, "the provider"), p.source.Keys[path])
		if err := checkMeantAsDirectory(r.Path); err != nil {
			return nil, nil, p.source.Blame(r.key, err)
		}
		grants = append(grants, r)
	}
	for _, path := range provider.CreatePaths {
		directories = append(directories, directory(path, "", p.source.Keys[path]))
	}
	return grants, directories, nil
}

var fileExtensions = []string{".cfg", ".conf", ".db", ".ini", ".json", ".jsonl", ".log", ".sqlite", ".toml", ".txt", ".xml", ".yaml", ".yml"}

// checkMeantAsDirectory refuses a declared path that would be created as a
// directory, but was plainly meant as a file or a pattern.
func checkMeantAsDirectory(path string) error {
	for part := range fspath.Upward(path) {
		if !fspath.IsMissing(part) {
			break
		}
		name := filepath.Base(part)
		if strings.ContainsAny(name, "*?[") {
			return fmt.Errorf("%w: %q does not exist, and patterns are not expanded; name the directory, which covers everything in it",
				core.ErrGrantUnresolvable, path)
		}
		extension := filepath.Ext(name)
		looksLikeFile := extension != name && slices.Contains(fileExtensions, strings.ToLower(extension))
		if part == path && looksLikeFile {
			return fmt.Errorf("%w: %q looks like a file, but does not exist and would be created as a directory; create it first, or drop it",
				core.ErrGrantUnresolvable, path)
		}
	}
	return nil
}
