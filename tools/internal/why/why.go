// Package why says whether a run may change a path or connect to a socket, and what to do if it may not.
package why

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/ralphint"
	"github.com/contain/contain/tools/internal/allow"
)

// An Answer is about one resolved path.
type Answer struct {
	Path    string
	Allowed bool
	Reason  string

	isSocket bool // the question is whether it may be connected to
	isHidden bool

	// For a path that may not change:
	instead []string // where the command can write
	fix     advice.Fix
	root    string
}

const (
	inCheckout    = "it is in the checkout"
	inPrivateTemp = "it is in the run's private /tmp or /dev/shm, so programs outside the run do not see the change"
	isOutside     = "it is outside the checkout and every other writable path"
	isProtected   = "it is protected"
)

var protectedFix = advice.Fix{Note: "make this change outside contain, or drop the protection"}

// ForPlan answers for a run that has not started, on a machine with this support.
func ForPlan(path string, plan ralphint.Plan, support core.Support) Answer {
	for _, p := range plan.Policy.Restrictions().Hidden {
		if fspath.Holds(p.Path, path) && slices.Contains(support.Enforced, core.FeatureHide) {
			return hidden(path, " ("+p.Reason+")")
		}
	}
	if catalog.IsSocket(path) {
		return socketForPlan(path, plan, support)
	}
	a := Answer{Path: path}
	holds := func(dir string) bool { return fspath.Holds(dir, path) }
	if slices.Contains(support.Enforced, core.FeatureProtect) {
		for _, p := range plan.Policy.Restrictions().Protected {
			if holds(p.Path) {
				return a.refused(isProtected+" ("+p.Reason+")", protectedFix, plan.Policy.Root(), "")
			}
		}
	}
	if holds(plan.Policy.Root()) {
		return a.allowed(inCheckout)
	}
	grants := slices.Concat(plan.Policy.Grants(), plan.Missing, support.Grants)
	i := slices.IndexFunc(grants, func(g core.Grant) bool { return holds(g.Path) && g.Origin != core.OriginOutput })
	isPrivate := slices.Contains(support.Enforced, core.FeaturePrivateTemp) && (holds("/tmp") || holds("/dev/shm"))
	if isPrivate && (i < 0 || grants[i].Path == "/dev/shm") {
		return a.allowed(inPrivateTemp)
	}
	if i >= 0 {
		return a.allowed(fmt.Sprintf("%s is granted; %s", term.Quote(grants[i].Path), grants[i].Reason))
	}
	return a.refused(isOutside, advice.New(plan.Env, plan.Policy).Fix(changeOf(path)), plan.Policy.Root(), "")
}

func hidden(path, detail string) Answer {
	fix := advice.Fix{Note: "only the user can stop hiding it, for a later run"}
	return Answer{Path: path, Reason: "it is hidden" + detail, isHidden: true, fix: fix}
}

func (a Answer) allowed(reason string) Answer {
	a.Allowed, a.Reason = true, reason
	return a
}

// refused takes the run's temp directory if it is known.
func (a Answer) refused(reason string, fix advice.Fix, root, temp string) Answer {
	a.Reason, a.fix, a.root = reason, fix, root
	a.instead = []string{"the checkout, " + term.Quote(root), "$TMPDIR, for files that may go after three days"}
	if temp != "" {
		a.instead[1] += ": " + term.Quote(temp)
	}
	return a
}

// changeOf returns the change that someone who asks about path most likely means.
func changeOf(path string) core.Refusal {
	switch {
	case fspath.IsDir(path):
		return core.Refusal{Op: core.OpChmod, Path: path} // it needs the same grant as the directory's contents
	case !fspath.IsMissing(path):
		return core.Refusal{Op: core.OpWrite, Path: path}
	case fspath.IsMissing(filepath.Dir(path)):
		return core.Refusal{Op: core.OpMkdir, Path: filepath.Dir(path)}
	}
	return core.Refusal{Op: core.OpCreate, Path: path}
}

// Print writes the answer for a person or an agent.
func (a Answer) Print(w io.Writer) error {
	verb := "change"
	if a.isSocket {
		verb = "be connected to"
	} else if a.isHidden {
		verb = "be read or changed"
	}
	if a.Allowed {
		_, err := fmt.Fprintf(w, "yes: %s may %s: %s\n", term.Quote(a.Path), verb, term.Escape(a.Reason))
		return err
	}
	lines := []string{fmt.Sprintf("no: %s may not %s: %s", term.Quote(a.Path), verb, a.Reason)}
	if a.fix.Variable != "" {
		lines = append(lines, "  to move it: set "+a.fix.Variable+" to a directory that may change")
	}
	for _, place := range a.instead {
		lines = append(lines, "  write instead to "+place)
	}
	remedy := "  no flag can allow it"
	if flag := a.fix.Flag(); flag != "" {
		remedy = "  to allow it, the user has to start contain with " + flag
	}
	if a.fix.Note != "" {
		remedy += " (" + a.fix.Note + ")"
	}
	lines = append(lines, remedy)
	if command := allow.CommandFor(a.root, a.fix); command != "" {
		lines = append(lines, "  or, for all later runs in this project, to run: "+command)
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(term.Escape(line) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
