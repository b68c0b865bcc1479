// Command contain-helper runs a command so that the kernel refuses every change
// outside one directory. It is static, and any language can start it.
package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux"
)

const usage = `Usage: contain-helper --root DIR [FLAG]... -- COMMAND [ARG]...

Runs COMMAND so that it, and all it spawns, can change files only beneath DIR.

  --root DIR         the checkout, as an absolute path
  --write PATH       another directory or file that may change (repeatable)
  --accept-gap NAME  run with a gap open: metadata, truncate, protect, hide,
                     signals or sockets (repeatable)
  --program PATH     the file to execute; COMMAND is then only its argv[0]
  --home DIR         the home directory that no grant may open (default $HOME)
  --tmpdir DIR       the temp directory that no grant may be (default $TMPDIR)

Restrictions. A MODE is off (the default), auto (where it works) or require.

  --namespaces MODE        hold metadata with read-only mounts
  --protect PATH           keep PATH read-only inside a grant (repeatable)
  --try-protect PATH       the same, if PATH exists and namespaces work
  --hide PATH              keep PATH from being read or changed (repeatable)
  --try-hide PATH          the same, if PATH exists and namespaces work
  --private-tmp MODE       give COMMAND its own /tmp and /dev/shm
  --private-tmp-dir DIR    keep its /tmp in DIR/tmp; DIR must be empty
  --private-tmp-hide PATH  let no socket at or beneath PATH connect through it
  --isolate-signals MODE   refuse signals to processes outside the run
  --isolate-sockets MODE   refuse connections to Unix sockets outside the run
  --socket PATH            but allow this socket or directory (repeatable)
  --known-socket PATH      where the kernel cannot, cover this one (repeatable)

The exit status is the command's, or 125 if the helper refuses or fails,
126 if the command cannot be executed, and 127 if it is not found.

Example:
  contain-helper --root "$PWD" --write ~/.codex -- codex exec "fix the tests"
`

func main() {
	argv := os.Args
	if len(argv) == 2 && (argv[1] == "--help" || argv[1] == "-h") {
		fmt.Print(usage)
		return
	}
	handled, err := linux.MaybeRunHelper(argv)
	if !handled { // here the sentinel is optional
		_, err = linux.MaybeRunHelper(slices.Concat(argv[:1], []string{linux.Sentinel}, argv[1:]))
	}
	fmt.Fprintln(os.Stderr, "contain:", err)
	os.Exit(core.ExitCode(err))
}
