//go:build !linux && !darwin

package scratch

// anyProcessHas cannot tell here, so nothing may be removed.
func anyProcessHas(string) bool { return true }
