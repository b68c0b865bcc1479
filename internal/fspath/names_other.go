//go:build !unix

package fspath

// HasHardLinks is false where no command is ever contained.
func HasHardLinks(string) bool { return false }
