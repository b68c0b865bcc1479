package catalog

import "github.com/contain/contain/internal/environ"

// A Site is where a command runs.
type Site struct {
	Env  environ.Env
	Root string // resolved
}

// A Need is one path that a tool or a provider has to write.
type Need struct {
	Path      string
	IfMissing IfMissing
	Reason    string
}

// IfMissing says what a run does about a needed path that does not exist.
type IfMissing int

// The ways to treat a missing path.
const (
	Refuse     IfMissing = iota // the run is refused
	Skip                        // the run goes without the grant
	CreateDir                   // it is created as a private directory
	CreateFile                  // it is created as a private, empty file
)

// A Variable is set in the command's environment.
type Variable struct {
	Name, Value string
	Reason      string
}
