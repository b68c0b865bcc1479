// Package conformance proves from the outside that a backend contains a
// process. It holds only tests.
//
// The test binary runs itself as the contained probe, so a static build needs
// nothing but a shell and its common tools. Every proof first runs unwrapped,
// and judges by the files that are left, not only by what the calls return.
//
// To cover another kind of change, add a row to a table of ways. To cover
// another backend, give its OS a table of launchers.
package conformance
