package catalog

import "github.com/contain/contain/internal/environ"

// A Binding is what is known of one provider.
type Binding struct {
	Name     string  // the command's base name
	Measured string  // the package and version that it was tried with; empty if it was not tried
	Write    []Place // its own state, which is created and granted
	Create   []Place // directories that must exist, but need no grant
	Daemons  []Place // where its daemons listen; never granted or proposed

	// Inspect, if set, looks at one command line before it runs. It changes nothing.
	Inspect func(Call) Verdict
}

// A Call is one command line that a binding applies to.
type Call struct {
	Site
	Args []string // with the command's name; empty if there is no command, as for doctor
}

// A Verdict is what a binding has to say about a [Call].
type Verdict struct {
	Refusal   string      // why this mode cannot be contained, and what to do instead
	Insert    []Insertion // arguments that keep the provider inside the boundary
	Variables []Variable
	Notices   []string
	Offer     *Offer
}

// An Insertion is an argument to add.
type Insertion struct {
	Before int // an index into the call's Args, or their length
	Arg    string
	Reason string
}

// An Offer is a set-up step that needs the user's consent. The CLI makes it at a
// terminal, and then inspects the call again.
type Offer struct {
	Question string
	Apply    func() error
}

// Evidence says, for people, how the row is known.
func (b Binding) Evidence() string { return evidence(b.Measured) }

func evidence(measured string) string {
	if measured == "" {
		return "not tried"
	}
	return "measured with " + measured
}

// Paths returns where b's Write and Create places are for a command.
func (b Binding) Paths(e environ.Env) (write, create []string) {
	return pathsIn(e, b.Write), pathsIn(e, b.Create)
}

// DaemonPaths returns where b's daemons would listen for a command.
func (b Binding) DaemonPaths(e environ.Env) []string { return pathsIn(e, b.Daemons) }

// BindingFor returns the built-in binding of a name.
func BindingFor(name string) (Binding, bool) {
	for _, b := range Bindings {
		if b.Name == name {
			return b, true
		}
	}
	return Binding{}, false
}
