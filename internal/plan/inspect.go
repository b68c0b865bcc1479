package plan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
)

// ErrProviderIncapable means that a provider, or the mode that it was asked to
// run in, cannot be contained.
var ErrProviderIncapable = errors.New("provider does not support containment")

// A modeError refuses one mode of a provider whose other modes can be contained.
type modeError string

func (e modeError) Error() string { return string(e) }
func (modeError) Unwrap() error   { return ErrProviderIncapable }

// inspect lets every built-in binding look at the command line.
func (p *planner) inspect(args []string) error {
	if len(args) > 0 {
		p.checkProviderName(filepath.Base(args[0]))
	}
	call := catalog.Call{
		Site: p.site, Args: args, Provider: p.settings.Provider.Name,
		OS: runtime.GOOS, Writable: p.Covers, SocketsIsolated: p.IsolateSockets.On(),
	}
	for _, binding := range catalog.Bindings {
		verdict := binding.Inspect(call)
		if verdict.Refusal != "" {
			return modeError(verdict.Refusal)
		}
		hasBuiltinPaths := binding.Name == call.Provider && p.settings.Provider.Write == nil
		if hasBuiltinPaths && p.Namespaces.On() {
			p.firstFiles = binding.Files
		}
		p.Insertions = append(p.Insertions, verdict.Insert...)
		p.Variables = append(p.Variables, verdict.Variables...)
		p.Notices = append(p.Notices, verdict.Notices...)
		if verdict.Offer != nil {
			p.Offer = verdict.Offer
		}
	}
	return nil
}

// writeFirstFiles writes those that are missing. Where it cannot, the provider could
// not either, and it is for the provider to say whether that matters.
func (p Plan) writeFirstFiles(owner *fspath.Owner) {
	for _, file := range p.firstFiles {
		dir, name := filepath.Split(file.At.In(p.site.Env))
		path := filepath.Join(fspath.Resolve(dir), name)
		_, err := os.Lstat(path)
		// If the command can write there, it may have planted a link, and it needs no help.
		if !errors.Is(err, fs.ErrNotExist) || p.Covers(path) {
			continue
		}
		if err := fspath.MakeFile(path, owner); err == nil {
			_ = os.WriteFile(path, []byte(file.Text), 0o600)
		}
	}
}

// checkProviderName warns of a binding that grants nothing because its name is
// not the built-in one that was probably meant.
func (p *planner) checkProviderName(command string) {
	provider := p.settings.Provider
	_, isBuiltin := catalog.BindingFor(provider.Name)
	declaresPaths := provider.Write != nil || provider.Create != nil
	if isBuiltin || declaresPaths || provider.Name == command {
		return
	}
	for _, b := range catalog.Bindings {
		if b.Name == command || isTypoOf(provider.Name, b.Name) {
			p.notice("no built-in binding is named %q, so the provider's state is not writable; did you mean %q?", provider.Name, b.Name)
			return
		}
	}
}

// Arguments returns args with the bindings' insertions.
func (p Plan) Arguments(args []string) []string {
	var all []string
	for i := 0; i <= len(args); i++ {
		for _, insertion := range p.Insertions {
			if insertion.Before == i {
				all = append(all, insertion.Arg)
			}
		}
		if i < len(args) {
			all = append(all, args[i])
		}
	}
	return all
}
