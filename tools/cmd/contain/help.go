package main

import (
	"fmt"

	"github.com/spf13/pflag"
)

const (
	runExamples = `  contain run -- make test
  contain run --with git --with go -- claude -p 'fix the build'
  contain run --write ~/datasets/out -- python3 train.py
  contain run --explain -- npm ci
`
	devExamples = `  contain dev
  contain dev -- claude
  contain dev --protect .github --with docker -- codex
`
	whyExamples = `  contain why ~/.npmrc
  contain why --profile dev ~/.cache/pip
`
	policyExamples = `  contain policy
  contain policy --with git --json -- codex
`
	doctorExamples = `  contain doctor
  contain doctor --root ~/src/app --json
`
	learnExamples = `  contain learn -- mytool --prompt 'say hello'
  contain learn --yes --timeout 30s -- mytool --prompt 'say hello' > block.toml
`
	completionExamples = `  eval "$(contain completion bash)"
  source <(contain completion zsh)
  contain completion fish | source
`
)

func overview() string {
	text := `contain runs a program so that the kernel refuses every change outside one
checkout. It does not limit the network, or reads of what you do not hide.

Usage: contain SUBCOMMAND [flags]

`
	for _, c := range commands() {
		text += fmt.Sprintf("  %-12s%s\n", c.name, c.summary)
	}
	return text + "\n" + agentsHelp() + "\nExamples:\n  contain setup\n  contain claude\n" + runExamples + `
Exit status is the command's own, or 124 if it timed out, 125 if contain refuses
or fails, 126 if the command cannot be executed, and 127 if it is not found.

See also contain SUBCOMMAND --help, and contain --version.
`
}

func (c command) help(flags *pflag.FlagSet) string {
	spellOutChoices(flags)
	return fmt.Sprintf("%s.\n\nUsage: contain %s %s\n\nFlags:\n%s\nExamples:\n%s",
		c.summary, c.name, c.usage, flags.FlagUsagesWrapped(80), c.examples)
}
