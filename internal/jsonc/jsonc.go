// Package jsonc reads JSON as people write it in settings files: perhaps with a
// byte order mark, comments and trailing commas.
package jsonc

import (
	"bytes"
	"encoding/json"
	"regexp"
)

// Each pattern matches a whole string first, so that nothing in a string is
// mistaken for what the pattern is after.
const quoted = `"(?:[^"\\]|\\.)*"`

// Decode returns the object that data holds.
func Decode(data []byte) (map[string]any, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if !json.Valid(data) {
		// Compiled here, because few runs need them and every run would pay at start-up.
		data = regexp.MustCompile(`(`+quoted+`)|//.*|/\*(?s:.*?)(?:\*/|$)`).ReplaceAll(data, []byte("$1 "))
		data = regexp.MustCompile(`(`+quoted+`)|,(\s*[}\]])`).ReplaceAll(data, []byte("$1$2"))
	}
	var object map[string]any
	err := json.Unmarshal(data, &object)
	return object, err
}
