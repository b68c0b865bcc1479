package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
)

// inspect lets every built-in binding look at the command line.
func (p *planner) inspect() {
	p.checkProviderName()
	call := p.call()
	p.Notices = append(p.Notices, catalog.NestingNotices(call)...)
	p.once = map[string]bool{}
	var insertions []catalog.Insertion
	for _, binding := range catalog.Bindings {
		verdict := binding.Inspect(call)
		if verdict.Refusal != "" {
			p.refusedMode = modeError(verdict.Refusal)
			return
		}
		for _, text := range verdict.Once {
			p.once[text] = true
		}
		insertions = append(insertions, verdict.Insert...)
		p.setVariables(verdict.Variables)
		p.Notices = append(p.Notices, verdict.Notices...)
		if verdict.Offer != nil {
			p.Offer = verdict.Offer
		}
	}
	p.insert(insertions)
	if !p.Namespaces.On() {
		p.firstFiles = nil
	}
}

func (p Plan) call() catalog.Call {
	return catalog.Call{
		Site: p.site(), Args: p.Args, Provider: p.Binding.Name,
		OS: runtime.GOOS, Writable: p.Covers, SocketsIsolated: p.Outside.Closed,
	}
}

// keepOwners does without namespaces where they would make a provider skip an
// administrator's settings. Root's namespaces show every owner.
func (p *planner) keepOwners() error {
	if !p.Namespaces.On() || os.Geteuid() == 0 {
		return nil
	}
	why := catalog.NeedsOwners(p.call())
	if why != "" && p.Namespaces == core.ModeRequire {
		return fmt.Errorf("%w: %s, which namespaces hide; do not require them", core.ErrRestrictionInvalid, why)
	}
	if why != "" {
		p.Namespaces = core.ModeOff
	}
	return nil
}

func (p *planner) setVariables(variables []catalog.Variable) {
	for _, v := range variables {
		p.Additions = append(p.Additions, Addition{Variable: v.Name + "=" + v.Value, Reason: v.Reason})
	}
}

// insert adds the bindings' arguments, which Additions lists before the variables.
func (p *planner) insert(insertions []catalog.Insertion) {
	var args []string
	var added []Addition
	for i := 0; i <= len(p.Args); i++ {
		for _, insertion := range insertions {
			if insertion.Before == i {
				args, added = append(args, insertion.Arg), append(added, Addition{Argument: insertion.Arg, Reason: insertion.Reason})
			}
		}
		if i < len(p.Args) {
			args = append(args, p.Args[i])
		}
	}
	p.Args, p.Additions = args, append(added, p.Additions...)
}

// writeFirstFiles writes those that are missing. Where it cannot, the provider could
// not either, and it is for the provider to say whether that matters.
func (p Plan) writeFirstFiles(owner *fspath.Owner) {
	for _, file := range p.firstFiles {
		dir, name := filepath.Split(file.At.In(p.Env))
		path := filepath.Join(fspath.Resolve(dir), name)
		_, err := os.Lstat(path)
		// If the command can write there, it may have planted a link, and it needs no help.
		if !errors.Is(err, fs.ErrNotExist) || !fspath.IsDir(dir) || p.Covers(path) {
			continue
		}
		if err := fspath.MakeFile(path, owner); err == nil {
			_ = os.WriteFile(path, []byte(file.Text), 0o600)
		}
	}
}

// checkProviderName warns of a binding that grants nothing, for a command that has a built-in one.
func (p *planner) checkProviderName() {
	_, isBuiltin := catalog.BindingFor(p.Binding.Name)
	if isBuiltin || p.Binding.WritePaths != nil || p.Binding.CreatePaths != nil || len(p.Args) == 0 {
		return
	}
	if b, known := catalog.BindingFor(filepath.Base(p.Args[0])); known {
		p.notice("no built-in binding is named %q, so the provider's state is not writable; did you mean %q?", p.Binding.Name, b.Name)
	}
}
