// Package safetoml decodes TOML that may be of any shape, in bounded time and memory.
package safetoml

import (
	"errors"
	"fmt"

	"github.com/BurntSushi/toml"
	"github.com/contain/contain/internal/term"
)

// Decode returns the tables of text as maps. Its errors name the line, and are
// safe to print.
func Decode(text string) (map[string]any, error) {
	if err := checkCost(text); err != nil {
		return nil, err
	}
	var file map[string]any
	_, err := toml.Decode(text, &file)
	var syntax toml.ParseError
	if errors.As(err, &syntax) {
		return nil, fmt.Errorf("line %d is not valid TOML: %s", syntax.Position.Line, term.Escape(term.Cut(syntax.Message)))
	}
	return file, err
}
