//go:build providers && linux

package providers

import (
	"regexp"
	"strings"
	"testing"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/environ"
)

// valueFlag matches a line of help such as "  -m, --model <name>" or "  --model  The model  [string]".
var valueFlag = regexp.MustCompile(`(?m)^ {2,6}((?:--?[\w-]+(?:, )?)+)(?: [<\[]|.*\[(?:string|array|number)\])`)

// A flag that a binding does not know would have its value taken for a subcommand.
func TestBindingsKnowEachFlagThatTakesAValue(t *testing.T) {
	// Each of these words changes the verdict if it is the subcommand.
	subcommands := map[string]string{
		"claude": "agents", "cline": "hub", "codex": "queue", "copilot": "app", "gemini": "mcp", "opencode": "attach", "qwen": "mcp",
	}
	each(t, []cli{claude, cline, codex, copilot, gemini, opencode, qwen}, func(u *turn) {
		binding, _ := catalog.BindingFor(u.cli.name)
		e := environ.Env{Home: u.home, Dir: u.root, Vars: []string{"GEMINI_SANDBOX=docker", "QWEN_SANDBOX=docker"}}
		refusal := func(args ...string) string {
			site := catalog.Site{Env: e, Root: u.root}
			return binding.Inspect(catalog.Call{Site: site, Args: append([]string{u.cli.name}, args...), Writable: func(string) bool { return true }}).Refusal
		}
		subcommand := subcommands[u.cli.name]
		if refusal(subcommand) == refusal("word") {
			u.Fatalf("%s makes no difference as a subcommand", subcommand)
		}
		help := u.execute(u.cli.name, "--help")
		lines := valueFlag.FindAllStringSubmatch(help.stdout+help.stderr, -1)
		if len(lines) < 5 {
			u.Fatalf("cannot read the help: %v", help)
		}
		for _, line := range lines {
			for flag := range strings.SplitSeq(line[1], ", ") {
				if refusal(flag, subcommand) != refusal(flag, "word") {
					u.Errorf("the value of %s is taken for a subcommand", flag)
				}
			}
		}
	})
}
