package catalog

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// A lineStart says where in a command line a provider is started.
type lineStart struct {
	index       int      // of the word that names it
	assignments []string // the NAME=value words before it, as env takes them
	isCertain   bool     // that the words after it are its arguments, so that one may be added
	isFetched   bool     // by a package runner, so that the program on PATH says nothing of it
}

// A launcher is a program that runs the rest of its command line.
type launcher struct {
	verbs      []string // its subcommands that do so
	valueFlags []string
	fetches    bool
}

var launchers = map[string]launcher{
	"bun":        {verbs: []string{"x", "run"}, fetches: true},
	"bunx":       {valueFlags: []string{"-p", "--package"}, fetches: true},
	"caffeinate": {},
	"env":        {valueFlags: []string{"-u", "--unset", "-C", "--chdir"}},
	"nice":       {},
	"node":       {},
	"nohup":      {},
	"npm":        {verbs: []string{"exec", "x"}, valueFlags: []string{"--package", "--prefix"}, fetches: true},
	"npx":        {valueFlags: []string{"-p", "--package", "--prefix"}, fetches: true},
	"pnpm":       {verbs: []string{"dlx", "exec"}, valueFlags: []string{"--package"}, fetches: true},
	"pnpx":       {fetches: true},
	"setsid":     {},
	"stdbuf":     {},
	"time":       {},
	"timeout":    {valueFlags: []string{"-s", "--signal"}},
	"yarn":       {verbs: []string{"dlx", "exec", "run"}, valueFlags: []string{"-p", "--package"}, fetches: true},
}

// find looks for b's provider in a call. If b was chosen by name, the provider
// may also be renamed, or stand behind a program that is not known here.
func (b Binding) find(c Call) (lineStart, bool) {
	start := skipLaunchers(c.Args)
	if start.index >= len(c.Args) {
		return lineStart{}, false
	}
	word := c.Args[start.index]
	if b.isNamedBy(word) {
		return start, true
	}
	if c.Provider != b.Name {
		return lineStart{}, false
	}
	if i := slices.IndexFunc(c.Args[start.index:], b.isNamedBy); i >= 0 {
		return lineStart{index: start.index + i}, true
	}
	isRenamed := strings.Contains(filepath.Base(word), b.Name) // as in codex-x86_64-unknown-linux-musl
	return start, isRenamed
}

// skipLaunchers finds the first word that belongs to no launcher.
func skipLaunchers(args []string) lineStart {
	start := lineStart{isCertain: true}
	var current launcher
	for ; start.index < len(args); start.index++ {
		word := args[start.index]
		next, isLauncher := launchers[filepath.Base(word)]
		isOption := strings.HasPrefix(word, "-") || word != "" && unicode.IsDigit(rune(word[0]))
		switch {
		case isLauncher:
			current = next
			start.isFetched = start.isFetched || next.fetches
			start.isCertain = filepath.Base(word) != "npm" // it takes all flags for its own, up to a "--"
		case start.index == 0:
			return start
		case word == "--":
			start.isCertain = true
		case slices.Contains(current.valueFlags, word):
			start.index++
		case isOption || slices.Contains(current.verbs, word):
			continue
		case strings.Contains(word, "="):
			start.assignments = append(start.assignments, word)
		default:
			return start
		}
	}
	return start
}

// isNamedBy reports whether a word is the provider's program, or its package.
func (b Binding) isNamedBy(word string) bool {
	program := strings.TrimSuffix(filepath.Base(word), ".js")
	isPackage := b.Package != "" && (word == b.Package || strings.HasPrefix(word, b.Package+"@"))
	return program == b.Name || isPackage
}
