package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	subcommandPattern = regexp.MustCompile(`(?m)^  ([a-z-]+)  +[A-Z]`)
	flagPattern       = regexp.MustCompile(`(?m)^(?:  (-\w), |      |  )(--[a-z-]+)( \S+)?  `)
)

// launches are the ways a run can end, as arguments that follow --root.
var launches = map[string][]string{
	"a command that exits with 0":       {"--", "true"},
	"a command that exits with 7":       {"--", "sh", "-c", "exit 7"},
	"a command that SIGTERM ends":       {"--", "sh", "-c", "kill -TERM $$"},
	"a command that is not found":       {"--", "./absent"},
	"a command that cannot be executed": {"--", "./"},
	"a refused policy":                  {"--write", "/", "--", "true"},
}

// programs holds both commands, built in a scratch directory.
type programs struct{ bin, root, home string }

// commandLines builds the commands and records what they do when run.
func commandLines() ([]string, error) {
	dir, err := os.MkdirTemp("", "apicheck")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	p := programs{dir, filepath.Join(dir, "root"), filepath.Join(dir, "home")}
	build := exec.Command("go", "build", "-o", p.bin, "./tools/cmd/contain", "./helper/cmd/contain-helper")
	build.Stderr = os.Stderr
	if err := errors.Join(os.Mkdir(p.root, 0o700), os.Mkdir(p.home, 0o700), build.Run()); err != nil {
		return nil, fmt.Errorf("building the commands: %w", err)
	}

	var lines []string
	ending := func(command, what string, args ...string) string {
		out, end := p.run(command, args...)
		lines = append(lines, fmt.Sprintf("cmd %s: %s gives %s", command, what, end))
		return out
	}
	ending("contain", "--version", "--version")
	ending("contain", "an unknown subcommand", "absent")
	commands := []string{"contain-helper"}
	for _, match := range subcommandPattern.FindAllStringSubmatch(ending("contain", "--help", "--help"), -1) {
		commands = append(commands, "contain "+match[1])
	}
	for _, command := range commands {
		ending(command, "an unknown flag", "--absent")
		lines = append(lines, flagLines(command, ending(command, "--help", "--help"))...)
	}
	for what, args := range launches {
		for _, command := range []string{"contain run", "contain-helper"} {
			ending(command, what, slices.Concat([]string{"--root", p.root}, args)...)
		}
	}
	for _, command := range []string{"contain policy", "contain doctor"} {
		ending(command, "a usable policy")
		ending(command, "a refused policy", "--write", "/")
	}
	ending("contain learn", "a command that succeeds", "--yes", "--", "true")
	ending("contain learn", "a command that never succeeds", "--yes", "--", "false")
	return lines, nil
}

// run returns a command's output and how it ended.
func (p programs) run(command string, args ...string) (out, end string) {
	words := strings.Fields(command)
	cmd := exec.Command(filepath.Join(p.bin, words[0]), append(words[1:], args...)...)
	cmd.Dir, cmd.Env = p.root, []string{"HOME=" + p.home, "PATH=" + os.Getenv("PATH")}
	text, err := cmd.Output()
	if err != nil {
		return string(text), err.Error()
	}
	return string(text), cmd.ProcessState.String()
}

// flagLines lists the flags in a help text.
func flagLines(command, help string) (lines []string) {
	for _, match := range flagPattern.FindAllStringSubmatch(help, -1) {
		for _, name := range match[1:3] {
			if name == "" {
				continue
			}
			if match[3] != "" {
				name += " VALUE"
			}
			lines = append(lines, fmt.Sprintf("cmd %s: flag %s", command, name))
		}
	}
	return lines
}
