// Package compat checks the release promise with the last release's own code,
// which it takes from git history. It needs Linux, and the tools that the
// command's scripts use.
//
//	go test -tags compat ./tools/workshop/compat
package compat
