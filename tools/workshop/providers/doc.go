// Package providers tests contain against real provider CLIs and a mock model.
//
// The tests need the build tag "providers", the CLIs, and a network namespace
// with only loopback. The script .ci/providers supplies all three.
//
// Each test gets a fresh home and checkout and a dummy key. The model asks for a shell
// command that writes one file outside the checkout and one inside. Without contain both
// must appear, and with it only the second.
//
// To try another version of a CLI, change testdata/package.json, and run this there:
//
//	npm install --package-lock-only --omit-lockfile-registry-resolved --legacy-peer-deps
package providers
