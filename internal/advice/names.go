package advice

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/contain/contain/internal/fspath"
)

// isOneTimeName reports whether a name is that of a lock or a temp file. Such a
// name is never a grant: the next run picks another, and a lock that is created
// beforehand stops its program for good, outside the boundary too.
func isOneTimeName(name string) bool {
	lower := strings.ToLower(name)
	words := strings.FieldsFunc(lower, func(r rune) bool { return strings.ContainsRune("._-#", r) })
	if len(words) == 0 || strings.HasSuffix(name, "~") || strings.HasPrefix(name, ".#") {
		return true
	}
	marks := []string{"lock", "lck", "tmp", "temp", "new", "swp", "swx", "part", "pid"}
	if slices.ContainsFunc(words[1:], func(word string) bool { return slices.Contains(marks, word) }) {
		return true
	}
	return strings.HasPrefix(words[0], "tmp") && len(lower) > len("tmp.") || slices.ContainsFunc(strings.Split(name, "."), looksRandom)
}

// looksRandom recognises a process id, a number or the letters of mkstemp.
func looksRandom(word string) bool {
	const manyDigits, manyChanges = 4, 4
	class := func(r rune) int {
		return slices.IndexFunc([]func(rune) bool{unicode.IsDigit, unicode.IsUpper, unicode.IsLower}, func(is func(rune) bool) bool { return is(r) })
	}
	digits, changes, previous := 0, 0, -1
	for _, r := range word {
		if unicode.IsDigit(r) {
			digits++
		}
		if previous >= 0 && class(r) >= 0 && class(r) != previous {
			changes++
		}
		previous = class(r)
	}
	return digits >= manyDigits || changes >= manyChanges
}

func isSharedTemp(dir string) bool {
	return dir == fspath.Resolve("/tmp") || dir == fspath.Resolve("/var/tmp")
}

// sharedTempFix is for a program that ignores TMPDIR.
func sharedTempFix(dir string) Fix {
	fix := Fix{Note: "the temp directory is shared with other programs; write to $TMPDIR instead"}
	if dir == filepath.Clean("/tmp") { // on macOS it resolves elsewhere, and cannot be made private
		fix.Preset = "tmp"
	}
	return fix
}
