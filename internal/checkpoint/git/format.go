package git

import (
	"bytes"
	"strings"
)

// FormatOf returns the format that a repository's config file names. Git cannot be
// asked without first trusting that file, and always writes these two keys alike.
func FormatOf(config []byte) (f Format) {
	for line := range bytes.Lines(config) {
		setting := strings.ToLower(strings.Join(strings.Fields(string(line)), ""))
		f.SHA256 = f.SHA256 || setting == "objectformat=sha256"
		f.Reftable = f.Reftable || setting == "refstorage=reftable"
	}
	return f
}

// IsIndexFile reports whether an entry of a git directory is needed to read its index.
func IsIndexFile(name string) bool { return name == "index" || strings.HasPrefix(name, "sharedindex.") }
