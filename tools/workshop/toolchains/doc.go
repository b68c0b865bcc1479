// Package toolchains runs a developer's everyday jobs with real tools, bare and
// under `contain dev`, and compares the results.
//
// The tests need the build tag "toolchains", Linux, root, the tools mounted at
// /mnt, and a network namespace with only loopback. The script .ci/toolchains
// supplies the last two.
package toolchains
