package shim

import (
	"context"
	"os/exec"
	"regexp"
	"slices"
	"time"

	"github.com/contain/contain/internal/catalog"
)

// IsQuestion reports whether the arguments only ask an agent for its version or its help.
func IsQuestion(args []string) bool {
	return len(args) == 1 && slices.Contains([]string{"--version", "--help", "-h"}, args[0])
}

// IsUpkeep reports whether the arguments have an agent update itself or log in, for which
// it must write outside any checkout. An agent that lacks the subcommand would take the
// word for a prompt, so its help, asked for in dir, has to list it.
func IsUpkeep(name, program, dir string, args []string) bool {
	if len(args) == 0 || !slices.Contains(catalog.UpkeepSubcommands(name), args[0]) {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--help")
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	help, _ := cmd.CombinedOutput()
	// As in "  update|upgrade  Check for updates", or "  opencode providers  Log in  [aliases: auth]".
	row := `(?m)^ {1,4}(` + name + ` )?([\w-]+\|)*` + args[0] + `(\||  | [\[<]|$)`
	return regexp.MustCompile(row + `|\[aliases: ` + args[0] + `\]`).Match(help)
}
