package plan

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/contain/contain/internal/catalog"
)

// ErrProviderIncapable means that a provider, or the mode that it was asked to
// run in, cannot be contained.
var ErrProviderIncapable = errors.New("provider does not support containment")

// A modeError refuses one mode of a provider whose other modes can be contained.
type modeError string

func (e modeError) Error() string { return string(e) }
func (modeError) Unwrap() error   { return ErrProviderIncapable }

// inspect lets the built-in bindings look at the command line. The command's own
// name counts as well as the chosen binding: a provider that hands its work to
// a daemon does so whatever paths it was given.
func (p *planner) inspect(args []string) error {
	names := []string{p.settings.Provider.Name}
	if len(args) > 0 {
		names = append(names, filepath.Base(args[0]))
		p.checkProviderName(filepath.Base(args[0]))
	}
	for _, name := range slices.Compact(names) {
		binding, _ := catalog.BindingFor(name)
		if binding.Inspect == nil {
			continue
		}
		verdict := binding.Inspect(catalog.Call{Site: p.site, Args: args})
		if verdict.Refusal != "" {
			return modeError(verdict.Refusal)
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
