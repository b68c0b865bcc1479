// Package ignore matches paths against the rules of .gitignore files.
//
// It does not know character classes such as [[:digit:]], or core.ignoreCase.
// A rule that needs them matches nothing.
package ignore

import (
	"path"
	"slices"
	"strings"
)

// Rules is the ignore files that apply in one directory. A nil *Rules ignores
// nothing.
type Rules struct {
	outer    *Rules // files of lower rank
	depth    int    // of the directory that holds this file
	patterns []pattern
}

type pattern struct {
	parts         []string
	negated       bool
	directoryOnly bool
}

// With adds the text of a file that outranks all earlier ones. Its directory
// lies depth levels below the top of the repository.
func (r *Rules) With(text []byte, depth int) *Rules {
	inner := &Rules{outer: r, depth: depth}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = trimSpaces(strings.TrimRight(line, "\r\n"))
		if line != "" && line[0] != '#' {
			inner.patterns = append(inner.patterns, parse(line))
		}
	}
	return inner
}

// trimSpaces drops trailing spaces, except one that follows a backslash.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

func parse(line string) pattern {
	var p pattern
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.directoryOnly = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	if strings.HasSuffix(line, "/**") {
		line += "/*" // everything inside a directory, but not the directory
	}
	// path.Match spells a negated class with ^ only.
	line = strings.NewReplacer(`\[`, `\[`, "[!", "[^").Replace(line)
	p.parts = strings.Split(strings.TrimPrefix(line, "/"), "/")
	return p
}

// Match reports whether the rules ignore an entry, given as the names that lead
// to it from the top of the repository. It does not look at the entry's parents.
func (r *Rules) Match(names []string, isDir bool) bool {
	for file := r; file != nil; file = file.outer {
		for _, p := range slices.Backward(file.patterns) {
			if (isDir || !p.directoryOnly) && matches(p.parts, names[file.depth:]) {
				return !p.negated
			}
		}
	}
	return false
}

// matches lets each ** stand for any number of names. On a mismatch it goes back
// to the last ** only, which is enough and keeps the time polynomial.
func matches(parts, names []string) bool {
	part, name := 0, 0
	retryPart, retryName := -1, 0
	for name < len(names) {
		switch {
		case part < len(parts) && parts[part] == "**":
			part++
			retryPart, retryName = part, name
		case part < len(parts) && matchesName(parts[part], names[name]):
			part++
			name++
		case retryPart >= 0:
			retryName++
			part, name = retryPart, retryName
		default:
			return false
		}
	}
	return part == len(parts)
}

func matchesName(part, name string) bool {
	if !strings.ContainsAny(part, `*?[\`) {
		return part == name
	}
	matched, _ := path.Match(part, name) // a malformed pattern matches nothing, as in git
	return matched
}
