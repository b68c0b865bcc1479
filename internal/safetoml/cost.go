package safetoml

import (
	"fmt"
	"strings"
)

// The TOML library keeps the full dotted name of every value and table. So its
// time and memory grow with their number times the length of those names.
const (
	maxNesting   = 16
	maxNameBytes = 16 << 20 // of all full names together
)

// A meter follows the structure of TOML text just closely enough to add up that cost.
type meter struct {
	header    int   // the length of the last [table] line
	enclosing []int // for each open bracket, the length of the key that it belongs to
	key       int   // the length of the last key
	start     int   // where the present key or header began
	dots      int   // in the present key or header
	inValue   bool  // the present statement has had its "="
	total     int
}

// checkCost refuses text on which the TOML library would spend quadratic time or memory.
func checkCost(text string) error {
	var m meter
	for i := 0; i < len(text); i = next(text, i) {
		m.read(text[i], i)
		problem := ""
		if len(m.enclosing) > maxNesting || m.dots > maxNesting {
			problem = fmt.Sprintf("nests deeper than the limit of %d levels", maxNesting)
		} else if m.total > maxNameBytes {
			problem = fmt.Sprintf("takes the keys' full names past the limit of %d MiB in all; shorten its table's name", maxNameBytes>>20)
		}
		if problem != "" {
			return fmt.Errorf("line %d %s", 1+strings.Count(text[:i], "\n"), problem)
		}
	}
	return nil
}

func (m *meter) read(c byte, at int) {
	switch c {
	case '.':
		m.dots++
	case '=':
		m.key, m.inValue = at-m.start, true
		m.countName()
		m.dots = 0
	case '[', '{':
		m.enclosing = append(m.enclosing, m.key)
		m.key, m.start = 0, at
		m.countName()
	case ']', '}':
		if !m.inValue {
			m.header = at - m.start
		}
		m.countName()
		m.enclosing = m.enclosing[:max(len(m.enclosing)-1, 0)]
	case ',':
		m.countName()
		m.key, m.start, m.dots = 0, at, 0
	case '\n':
		m.key, m.start, m.dots = 0, at, 0
		m.inValue = m.inValue && len(m.enclosing) > 0
	}
}

// countName adds one name. Each dot in it makes a table of its own.
func (m *meter) countName() {
	length := m.header + m.key
	for _, key := range m.enclosing {
		length += key
	}
	m.total += length * (1 + m.dots)
}

// next returns the index after the byte, string or comment that starts at i.
func next(text string, i int) int {
	rest := text[i:]
	switch {
	case rest[0] == '#':
		comment, _, _ := strings.Cut(rest, "\n")
		return i + len(comment)
	case strings.HasPrefix(rest, `"""`), strings.HasPrefix(rest, "'''"):
		return i + stringLength(rest, rest[:3])
	case rest[0] == '"', rest[0] == '\'':
		return i + stringLength(rest, rest[:1])
	}
	return i + 1
}

// stringLength measures the string that opens text, quotes included.
func stringLength(text, quote string) int {
	hasEscapes, multiLine := quote[0] == '"', len(quote) == 3
	for i := len(quote); i < len(text); i++ {
		// A multi-line string may hold quotes just before its closing three.
		closes := strings.HasPrefix(text[i:], quote) && (!multiLine || !strings.HasPrefix(text[i+1:], quote))
		if closes {
			return i + len(quote)
		}
		if hasEscapes && text[i] == '\\' {
			i++
		}
	}
	return len(text)
}
