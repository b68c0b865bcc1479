package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	subcommandPattern = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*)  +[A-Z]`)
	flagPattern       = regexp.MustCompile(`(?m)^(?:  (-\w), |      |  )(--[a-z-]+)`)
)

// commandNames builds the commands, and reads their subcommands and flags from --help.
func commandNames() ([]entry, error) {
	bin, err := os.MkdirTemp("", "apicheck")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(bin)
	if out, err := exec.Command("go", "build", "-o", bin, "./tools/cmd/contain", "./helper/cmd/contain-helper").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the commands: %w\n%s", err, out)
	}

	var entries []entry
	for commands := []string{"contain", "contain-helper"}; len(commands) > 0; commands = commands[1:] {
		command := commands[0]
		words := strings.Fields(command + " --help")
		cmd := exec.Command(filepath.Join(bin, words[0]), words[1:]...)
		cmd.Dir, cmd.Env = bin, []string{"HOME=" + bin}
		help, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("%s --help: %w", command, err)
		}
		entries = append(entries, entry{command, "command"})
		entries = append(entries, flagNames(command, string(help))...)
		if command == "contain" {
			for _, match := range subcommandPattern.FindAllSubmatch(help, -1) {
				commands = append(commands, "contain "+string(match[1]))
			}
		}
	}
	return entries, nil
}

// flagNames lists the flags in a help text.
func flagNames(command, help string) (entries []entry) {
	for _, match := range flagPattern.FindAllStringSubmatch(help, -1) {
		for _, name := range match[1:] {
			if name != "" {
				entries = append(entries, entry{command + " " + name, "flag"})
			}
		}
	}
	return entries
}
