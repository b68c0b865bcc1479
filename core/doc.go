// Package core describes a write boundary, apart from any kernel that enforces it.
//
// Build a [Policy] with [NewPolicy] and hand it to a [Backend], which rewrites
// a command line so that the kernel refuses changes outside the policy.
// [SecureProjectPath] catches a wrongly declared path earlier and with a better
// message, but constrains no process.
//
// The package needs only the standard library and can be copied into another tree.
package core
