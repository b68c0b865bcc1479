package setup

import "strings"

// The marker ends the line in an rc file. A remark after it says what else was
// done to the file, so that removal needs no record.
const (
	marker       = "# contain setup"
	madeFile     = " (made this file)"
	addedNewline = " (ended the line above)"
)

// splitLine returns the command and the remark of a marked line.
func splitLine(line string) (command, remark string, isMarked bool) {
	command, remark, isMarked = strings.Cut(strings.TrimRight(line, "\r\n"), " "+marker)
	isOurs := strings.Contains(command, "/contain/shims/init.") && (remark == "" || remark == madeFile || remark == addedNewline)
	return command, remark, isMarked && isOurs
}

// withLine returns an rc file's text with the command in it. A marked line stays where the user has moved it.
func withLine(text string, exists bool, command string) string {
	for line := range strings.Lines(text) {
		if old, _, isMarked := splitLine(line); isMarked {
			return strings.Replace(text, line, strings.Replace(line, strings.TrimSpace(old), command, 1), 1)
		}
	}
	line := command + " " + marker
	switch {
	case !exists:
		return line + madeFile + "\n"
	case text != "" && !strings.HasSuffix(text, "\n"):
		return text + "\n" + line + addedNewline + "\n"
	}
	return text + line + "\n"
}

// withoutLine undoes withLine. isOurs says that the file holds nothing else, and did not exist before.
func withoutLine(text string) (rest string, isOurs bool) {
	var last string // the remark, if the last line so far is marked
	for line := range strings.Lines(text) {
		last = ""
		if _, remark, isMarked := splitLine(line); isMarked {
			last = remark
		} else {
			rest += line
		}
	}
	if last == addedNewline {
		rest = strings.TrimSuffix(rest, "\n")
	}
	return rest, last == madeFile && rest == ""
}
