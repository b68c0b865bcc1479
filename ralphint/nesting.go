package ralphint

import (
	"fmt"
	"strings"
)

const maxNesting = 16

// checkNesting refuses deep brackets and long dotted keys, on which the TOML
// library spends quadratic time and memory.
func checkNesting(text string) error {
	depth, dots, quote := 0, 0, ""
	for i := 0; i < len(text); i++ {
		switch c, rest := text[i], text[i:]; {
		case quote != "" && strings.HasPrefix(rest, quote):
			// A long string may end in up to two more quotes.
			if len(quote) < 3 || !strings.HasPrefix(rest[1:], quote) {
				i, quote = i+len(quote)-1, ""
			}
		case quote != "":
			if c == '\\' && quote[0] == '"' {
				i++
			}
		case c == '#':
			quote, dots = "\n", 0
		case strings.HasPrefix(rest, `"""`), strings.HasPrefix(rest, "'''"):
			i, quote = i+2, rest[:3]
		case c == '"', c == '\'':
			quote = rest[:1]
		case c == '[', c == '{':
			depth++
		case c == ']', c == '}':
			depth--
		case c == '.':
			dots++
		case c == '\n', c == ',', c == '=':
			dots = 0
		}
		if depth > maxNesting || dots > maxNesting {
			return fmt.Errorf("line %d nests deeper than the limit of %d levels", 1+strings.Count(text[:i], "\n"), maxNesting)
		}
	}
	return nil
}
