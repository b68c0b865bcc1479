package core

// A Backend enforces policies on one operating system. Where it cannot, both
// methods return an error that matches [ErrContainmentUnavailable].
type Backend interface {
	// Probe tries the mechanism and reports what it enforces under p. It fails
	// if a launch would be refused, and still fills in what it has learned.
	Probe(p Policy) (Support, error)

	// Wrap returns a command line that runs name with args inside p. It changes
	// no argument, and never returns a command line that runs unconfined.
	Wrap(p Policy, name string, args []string) (string, []string, error)
}

// Support describes how a backend enforces one policy on this machine.
type Support struct {
	Mechanism string  // "landlock" or "seatbelt"; empty where there is none
	ABI       int     // the Landlock ABI version; 0 for other mechanisms
	Guard     bool    // whether the seccomp guard runs
	Gaps      []Gap   // the gaps that are open, accepted or not
	Grants    []Grant // what the backend adds: devices, and this process's output files

	// Enforced lists those of the policy's features that hold here. Skipped lists
	// the others that the run goes without, being optional or an accepted gap.
	Enforced []Feature
	Skipped  []Skip

	// GuardCause says why the guard runs although namespaces are enforced.
	GuardCause string
}

// A Skip is a feature that a machine cannot give, and why.
type Skip struct {
	Feature Feature
	Cause   string // for people
}
