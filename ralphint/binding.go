package ralphint

// A Binding says what one provider needs in order to run contained. Paths may
// start with ~/, and a missing one is created as a private directory, unless it
// looks like a file or a pattern, which is refused.
type Binding struct {
	// Name selects built-in knowledge, as for claude or codex, and names the
	// provider in events. docs/providers.md lists the built-in names.
	Name string

	// SupportsContainment set to false refuses the provider wherever
	// containment is requested. Unset means that it is capable.
	SupportsContainment *bool

	// WritePaths are granted. Nil means the built-in paths of Name; any other
	// value, even an empty one, replaces them.
	WritePaths []string

	// CreatePaths are directories that must exist but need no grant.
	CreatePaths []string
}
