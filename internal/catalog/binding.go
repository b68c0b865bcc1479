package catalog

import (
	"slices"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A Binding is what is known of one provider.
type Binding struct {
	Name     string  // the command's base name
	Package  string  // on npm
	Measured string  // the version that it was tried with; empty if it was not tried
	Write    []Place // its own state, which is created and granted
	Create   []Place // directories that must exist, but need no grant
	Daemons  []Place // where its daemons listen; never granted or proposed
	Files    []FirstFile

	// worktrees is a directory of its state with checkouts two levels down, of any project.
	worktrees Place

	valueFlags  string        // the flags whose value may be the next argument, with spaces between
	promptFlags []string      // after one of these, a word is a prompt and no subcommand
	outside     []outsideMode // the modes to refuse
	editorModes []string      // the flags and subcommands with which an editor drives it

	// adminFiles are an administrator's settings, which it obeys only if they belong to root.
	adminFiles []Place

	// Each of these may be nil.
	switches func(Call) []Variable // turn its daemon off, even if a script or a shell starts it
	inspect  func(Call) Verdict    // for a command line that starts it
	inShell  func(Call) []string   // notices for a shell, in which someone may start it
}

// A FirstFile is one that a provider writes at its first start, in a directory of
// its binding's Create. It can do without the file if the write is denied, but not if
// the mount is read-only, so a run with namespaces writes the file for it.
type FirstFile struct {
	At   Place
	Text string
}

// An outsideMode is a flag, or a subcommand's words, with which a provider's work
// would run outside the boundary.
type outsideMode struct {
	mode string
	does string // completes "codex queue ..."
}

// A Verdict is what a binding has to say about a [Call].
type Verdict struct {
	Refusal   string      // why this mode cannot be contained, and what to do instead
	Insert    []Insertion // arguments that keep the provider inside the boundary
	Variables []Variable
	Notices   []string
	Offer     *Offer

	// Once holds those of the notices, and the offer's question, that a user is to hear only once.
	Once []string
}

// An Insertion is an argument to add.
type Insertion struct {
	Before int // an index into the command line, or its length
	Arg    string
	Reason string
}

// An Offer is a set-up step that needs the user's consent. The CLI makes it at a
// terminal, and then inspects the call again.
type Offer struct {
	Question string
	Apply    func() (args []string, err error) // takes the step, and returns the command line to run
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

// hasState reports whether the provider has been used in a command's home.
func (b Binding) hasState(e environ.Env) bool {
	return slices.ContainsFunc(pathsIn(e, b.Write), fspath.IsDir)
}

// BindingFor returns the built-in binding of a name.
func BindingFor(name string) (Binding, bool) {
	for _, b := range Bindings {
		if b.Name == name {
			return b, true
		}
	}
	return Binding{}, false
}
