package why

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/scratch"
)

// InsideRun answers for the run that this process belongs to, whose checkout is
// root. It asks the kernel, so the answer holds whatever flags the run was given.
func InsideRun(path, root string, e environ.Env) (Answer, error) {
	a, temp := Answer{Path: path}, e.Get("TMPDIR")
	if isPipe, _ := filepath.Match("/proc/*/fd/*:*", path); isPipe { // where /dev/stdout may lead
		return a.allowed("it is a descriptor that the process has open"), nil
	}
	if slices.ContainsFunc(e.Hidden(), func(dir string) bool { return fspath.Within(dir, path) }) {
		return hidden(path, ""), nil
	}
	policy, err := core.NewPolicy(root)
	if err != nil {
		return Answer{}, fmt.Errorf("CONTAIN_ROOT does not name this run's checkout: %w", err)
	}
	if answer, isSocket := socketInsideRun(path, policy, beforeRun(e, root)); isSocket {
		return answer, nil
	}
	existing := fspath.NearestExisting(path)
	if mayChange(existing) {
		switch {
		case fspath.Holds(root, path):
			return a.allowed(inCheckout), nil
		case filepath.IsAbs(temp) && fspath.Holds(temp, path):
			return a.allowed("it is in the run's temp directory, whose files are kept for three days"), nil
		case isInPrivateTemp(existing):
			return a.allowed(inPrivateTemp), nil
		}
		return a.allowed("the run was granted it"), nil
	}
	for dir := range fspath.Upward(filepath.Dir(existing)) {
		// Only a protection takes a path out of a grant above it.
		if mayChange(dir) {
			return a.refused(isProtected, protectedFix, root, temp), nil
		}
	}
	return a.refused(isOutside, advice.New(beforeRun(e, root), policy).Fix(changeOf(path)), root, temp), nil
}

// IsInsideRun reports whether this process belongs to a run. The variable alone proves
// nothing, since a server may hand it on, so the kernel must also refuse a change to home.
func IsInsideRun(e environ.Env) bool {
	root := e.Get(scratch.RootVariable)
	return root != "" && mayChange(root) && fspath.IsDir(e.Home) && !mayChange(e.Home)
}

// beforeRun drops the variables by which the run has moved caches into its own
// space. The next run starts without them, so its flags must fit the usual places.
func beforeRun(e environ.Env, root string) environ.Env {
	state, temp := filepath.Join(root, scratch.StateDir), e.Get("TMPDIR")
	e.Vars = slices.DeleteFunc(slices.Clone(e.Vars), func(entry string) bool {
		_, value, _ := strings.Cut(entry, "=")
		return fspath.Within(state, value) || temp != "" && fspath.Within(temp, value)
	})
	return e
}
