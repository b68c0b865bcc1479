// Package conformance proves from the outside that a backend contains a
// process. It holds only tests.
//
// The test binary runs itself as the contained probe, so a static build needs
// nothing but a shell and its common tools. Every proof first runs unwrapped,
// and judges by the files that are left, not only by what the calls return.
//
// To cover another kind of change, add a row to a table of ways. To cover
// another backend, give its OS a table of launchers.
//
// A way is one method of changing a file, such as a syscall with certain flags. Outside, it
// must fail and leave the file's whole state alone. In a grant, it must give the unwrapped
// result. Each is varied by the route to the file, by who makes the change, by the launcher
// and, as root, by the user. To count them:
//
//	go test -v -run TestWays ./tools/workshop/conformance | grep ways
//
// x32 calls, fs-verity and encryption work on none of the kernels that were tried, so only
// the filter's own test covers those. Random calls are compared with the bare kernel's; see
// the flags -seed and -seeds.
package conformance
