package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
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

// IsIntactIndex reports whether an index ends with the hash of the rest, or with the zeros
// of index.skipHash; see gitformat-index(5). Of git's commands, only fsck checks that.
func (f Format) IsIntactIndex(index []byte) bool {
	hash := sha1.New()
	if f.SHA256 {
		hash = sha256.New()
	}
	end := len(index) - hash.Size()
	if end < 0 {
		return false
	}
	hash.Write(index[:end])
	return bytes.Equal(index[end:], hash.Sum(nil)) || bytes.Equal(index[end:], make([]byte, hash.Size()))
}
