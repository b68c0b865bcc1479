package catalog

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A Call is one command line that is about to run inside a boundary.
type Call struct {
	Site
	Args            []string // with the command's name; empty if there is no command, as for doctor
	Provider        string   // the binding that was chosen for it, if any
	OS              string   // as runtime.GOOS
	Writable        func(resolved string) bool
	SocketsIsolated bool

	// HasReadOnlyMounts reports whether a program can tell that a write would be refused. Only [HooksFor] asks.
	HasReadOnlyMounts func() bool

	line providerLine // set by Inspect
}

// Inspect says what a call needs to keep b's provider inside the boundary. It
// changes nothing. Every binding inspects every call, because a provider hands
// its work to a daemon whichever binding gave it its paths.
func (b Binding) Inspect(c Call) Verdict {
	start, found := b.find(c)
	if !found {
		return b.inspectOther(c)
	}
	for _, assignment := range start.assignments {
		name, value, _ := strings.Cut(assignment, "=")
		c.Env.Set(name, value)
	}
	c.line = b.parseLine(c.Args, start)

	var v Verdict
	if !c.line.surelyHas("--help", "-h") {
		v = b.judge(c)
	}
	if b.switches != nil {
		v.Variables = append(v.Variables, b.switches(c)...)
	}
	if !start.isCertain {
		for _, insertion := range v.Insert {
			v.Notices = append(v.Notices, fmt.Sprintf("cannot tell which arguments of %q go to %s; pass it %s, which %s",
				c.Args[0], b.Name, insertion.Arg, insertion.Reason))
		}
		v.Insert = nil
	}
	return v
}

func (b Binding) judge(c Call) Verdict {
	for _, m := range b.outside {
		if c.line.has(m.mode) || c.line.runs(m.mode) {
			return refuse(b.Name+" "+m.mode, m.does)
		}
	}
	var v Verdict
	if b.inspect != nil {
		v = b.inspect(c)
	}
	if c.line.has(b.editorModes...) || c.line.runs(b.editorModes...) {
		v.Notices = append(v.Notices, "in this mode "+b.Name+" may ask the editor to write files and run commands for it, "+
			"and what the editor does is outside the boundary; start the editor under contain to cover that too")
	}
	return v
}

// inspectOther is for a command that is not the provider, but may start it. Only a
// variable reaches that far. A home in which the provider was never used gets none.
func (b Binding) inspectOther(c Call) Verdict {
	if b.switches == nil || c.Provider != b.Name && !b.hasState(c.Env) {
		return Verdict{}
	}
	v := Verdict{Variables: b.switches(c)}
	if c.isShell() && b.inShell != nil {
		v.Notices = b.inShell(c)
	}
	return v
}

// NeedsOwners says why the call's provider has to see files' true owners, or returns
// "". In a user namespace, root's files seem to belong to nobody.
func NeedsOwners(c Call) string {
	for _, b := range Bindings {
		if b.adminFiles == nil || c.OS != "linux" {
			continue
		}
		if _, found := b.find(c); !found && c.Provider != b.Name && (!c.isShell() || findProgram(c.Env, b.Name) == "") {
			continue
		}
		for _, path := range pathsIn(c.Env, b.adminFiles) {
			if !fspath.IsMissing(path) {
				return fmt.Sprintf("%s obeys %q only if it can see that root owns it", b.Name, path)
			}
		}
	}
	return ""
}

// BindingsInShell returns the bindings of the installed providers, if args start a
// shell for a person, who may then type any of their names.
func BindingsInShell(e environ.Env, args []string) (bindings []Binding) {
	runsScript := func(arg string) bool {
		return !slices.Contains([]string{"-i", "-l", "-il", "-li", "--login", "--interactive"}, arg)
	}
	if !(Call{Args: args}).isShell() || slices.ContainsFunc(args[1:], runsScript) {
		return nil
	}
	for _, b := range Bindings {
		if findProgram(e, b.Name) != "" {
			bindings = append(bindings, b)
		}
	}
	return bindings
}

func (c Call) isShell() bool {
	return len(c.Args) > 0 && slices.Contains(shells, filepath.Base(c.Args[0]))
}

var shells = []string{"bash", "csh", "dash", "fish", "ksh", "nu", "sh", "tcsh", "zsh"}

// setting returns a switch that is the same for every call.
func setting(name, value, reason string) func(Call) []Variable {
	return func(Call) []Variable { return []Variable{{Name: name, Value: value, Reason: reason}} }
}

// servesOthers completes the refusal of a mode that would make the provider a daemon.
const servesOthers = "would take sessions from later runs and other clients"

func refuse(mode, does string) Verdict {
	return Verdict{Refusal: mode + " " + does + ", outside the boundary; use another mode, or run this one without contain"}
}

// ownSandbox is a notice, because the provider hides this failure and exits 0.
func ownSandbox(provider, fix string) string {
	return provider + "'s own sandbox cannot start inside this one, so its commands will not run; " + fix
}

// keychainNotices is for a provider that keeps its login in the macOS keychain.
// A refresh that cannot be saved may cost the login, since the old token is spent.
func keychainNotices(c Call, provider string) []string {
	if c.OS != "darwin" || c.canWrite(c.Env.Expand("~/Library/Keychains")) {
		return nil
	}
	return []string{provider + " cannot save a refreshed login to the keychain, so you may have to log in again; " +
		"add --with keychain, which lets the command change all your keychains"}
}
