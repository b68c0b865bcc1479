package doctor

import (
	"fmt"
	"slices"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/ralphint"
)

const (
	maxSocketPath = 103 // on macOS; Linux takes 107
	socketName    = 30  // room for a program's own directory and socket
)

// ExamineRoot checks a planned run, and changes nothing.
func (r *Report) ExamineRoot(plan ralphint.Plan, progress func(string)) {
	r.Root, r.Warnings = plan.Policy.Root(), append(r.Warnings, plan.Notices...)
	if plan.Profile == ralphint.ProfileDev {
		r.command = "contain dev"
	}
	var unavailable error
	r.run, unavailable = plan.Probe()
	r.namespaces, r.GuardCause = plan.Policy.Restrictions().Namespaces.On(), r.run.GuardCause
	r.Daemons = findDaemons(catalog.Bindings, plan.Env, plan.Policy, r.run.Enforced)
	if err := plan.Admit(unavailable); err != nil {
		r.Refusal = err.Error()
	}
	if plan.Outside.Bus != "" && plan.Outside.BusProxy == "" {
		r.Warnings = append(r.Warnings, "a run cannot reach the keyring or send notifications; install xdg-dbus-proxy")
	}
	scratch := plan.TempDir
	created := slices.Concat([]string{scratch}, plan.Directories)
	for _, g := range plan.Missing {
		created = append(created, g.Path)
	}
	for _, path := range created {
		if dir := fspath.NearestExisting(path); r.Refusal == "" && dir != path && !writable(dir) {
			r.Refusal = fmt.Sprintf("it has to create a directory in %q; make that writable", dir)
		}
	}
	if room := maxSocketPath - len(scratch); room < socketName {
		r.Warnings = append(r.Warnings, fmt.Sprintf("TMPDIR will be %d bytes long, and a socket's path is limited to about %d; "+
			"if a program cannot bind one, pass --scratch outside", len(scratch), maxSocketPath))
	}
	if warning := fileSystemWarning(r.Root); warning != "" {
		r.Warnings = append(r.Warnings, warning)
	}
	r.scanLinks(progress)
}
