// Package safetoml decodes TOML that may be of any shape, in bounded time and memory.
package safetoml

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/contain/contain/internal/term"
)

// maxEntries bounds the library's time, which grows with the square of their number.
const maxEntries = 8000

// Decode returns the tables of text as maps. Its errors name the line, and are
// safe to print.
func Decode(text string) (file map[string]any, err error) {
	if strings.Count(text, "=")+strings.Count(text, "[") > maxEntries {
		return nil, fmt.Errorf("it is over the limit of %d keys, tables and lists", maxEntries)
	}
	err = toml.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &file)
	if err == nil {
		return file, nil
	}
	where, message := "it", term.Escape(term.Cut(strings.TrimPrefix(err.Error(), "toml: ")))
	if syntax := new(toml.DecodeError); errors.As(err, &syntax) {
		line, _ := syntax.Position()
		where = fmt.Sprint("line ", line)
	}
	return nil, fmt.Errorf("%s is not valid TOML: %s", where, message)
}

// Key spells one part of a dotted key.
func Key(name string) string {
	const bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	if name != "" && strings.Trim(name, bare) == "" {
		return name
	}
	return Quote(name)
}

// Quote spells a string.
func Quote(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&quoted, `\u%04x`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
