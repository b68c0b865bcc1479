package core

// A Refusal is one change that the boundary stopped. Path and Process come
// from the contained program, so quote them before they reach a terminal.
type Refusal struct {
	Op      Op
	Path    string // resolved; empty if the target could not be inspected
	PID     int
	Process string
}

// Op is a kind of change.
type Op string

// The kinds of change.
const (
	OpWrite    Op = "write"  // open a file that exists for writing
	OpCreate   Op = "create" // make a name other than a directory: a file, link, socket or node
	OpMkdir    Op = "mkdir"
	OpRemove   Op = "remove"
	OpRename   Op = "rename" // Path is the end that may not change
	OpLink     Op = "link"   // Path is the file that may not gain a name
	OpTruncate Op = "truncate"
	OpChmod    Op = "chmod"
	OpChown    Op = "chown"
	OpTimes    Op = "times"
	OpXattr    Op = "xattr"
	OpFlags    Op = "flags"
	OpMount    Op = "mount"   // refused everywhere
	OpConnect  Op = "connect" // Path is a socket outside the run
)
