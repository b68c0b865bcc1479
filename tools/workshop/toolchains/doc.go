// Package toolchains runs a developer's everyday jobs with real tools, bare and
// under `contain dev`, and compares the results.
//
// The tests need the build tag "toolchains", Linux, root, the tools mounted at
// /mnt, and a network namespace with only loopback. The script .ci/toolchains
// supplies the last two.
//
// Each job runs with namespaces and without, in a fresh home and a used one, against
// registries that the test serves. Its result and the names in the checkout must be those
// of the bare run. The tool's usual store must gain the download, and the tool must work
// bare afterwards. Jobs that write /tmp by name need namespaces.
package toolchains
