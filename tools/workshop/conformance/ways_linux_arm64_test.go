package conformance

const arch32 = "arm"

// The 32-bit calls that i386 and Arm number differently.
const sys32Fchownat, sys32Fchmodat, sys32Utimensat, sys32Openat = 325, 333, 348, 322

// arm64 has only the calls that every architecture has.
func archWays() []way                { return nil }
func archCalls(*dice) []func() error { return nil }
