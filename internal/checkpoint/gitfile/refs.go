package gitfile

import (
	"encoding/hex"
	"strings"
)

// Refs maps the name of each ref, HEAD among them, to its value. That is an
// object's id in hex, or "ref: " and the name of another ref.
type Refs map[string]string

const symbolicPrefix = "ref: "

// Branch returns the ref that HEAD names, or "" if HEAD is detached.
func (r Refs) Branch() string {
	branch, symbolic := strings.CutPrefix(r["HEAD"], symbolicPrefix)
	if !symbolic {
		return ""
	}
	return branch
}

// IsRefName reports whether name can be a ref, and is safe to use as a path.
func IsRefName(name string) bool {
	if name != "HEAD" && !strings.HasPrefix(name, "refs/") {
		return false
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' })
}

func isID(text string) bool {
	raw, err := hex.DecodeString(text)
	return err == nil && (len(raw) == sha1Size || len(raw) == sha256Size)
}

// ParseLooseRef returns the value in a ref's own file, or "" if it has none.
func ParseLooseRef(data []byte) string {
	text := strings.TrimSpace(string(data))
	target, symbolic := strings.CutPrefix(text, "ref:")
	target = strings.TrimSpace(target)
	switch {
	case symbolic && strings.HasPrefix(target, "refs/"):
		return symbolicPrefix + target
	case isID(text):
		return text
	}
	return ""
}

// AddPacked adds the refs of a packed-refs file. It adds what it can even when
// it returns an error.
func (r Refs) AddPacked(data []byte) (err error) {
	for line := range strings.Lines(string(data)) {
		if line[0] == '#' || line[0] == '^' {
			continue
		}
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if isID(id) && IsRefName(name) {
			r[name] = id
		} else {
			err = ErrMalformed
		}
	}
	return err
}

// WithoutPacked returns a packed-refs file without one ref.
func WithoutPacked(data []byte, name string) []byte {
	var out []byte
	dropping := false
	for line := range strings.Lines(string(data)) {
		// A line that starts with ^ belongs to the tag above it.
		if line[0] != '^' {
			dropping = line[0] != '#' && strings.HasSuffix(line, " "+name+"\n")
		}
		if !dropping {
			out = append(out, line...)
		}
	}
	return out
}
